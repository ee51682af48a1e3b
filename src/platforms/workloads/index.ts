import { POD_PATHS } from "../../parsers/kubernetes/pod-paths.ts";
import { noFacts } from "../platform.ts";
import type { Platform, Reader } from "../platform.ts";
import { readReleases } from "./helm/accounts.ts";
import { RELEASE_READERS } from "./helm/releases.ts";
import { inItsCluster } from "./issuer.ts";
import { readControllerConfig, readRuntimeConfig, readSecretStore } from "./operators.ts";
import { readServiceAccount } from "./service-account.ts";
import { onWrongObject, readWorkload } from "./workload.ts";

const readingAll = (types: Iterable<string>, reader: Reader): Platform =>
  Object.fromEntries(Array.from(types, (type) => [type, reader]));

export const workloads: Platform = {
  ServiceAccount: inItsCluster(readServiceAccount),
  ...readingAll(POD_PATHS.keys(), inItsCluster(readWorkload)),
  ...readingAll(Object.keys(RELEASE_READERS), inItsCluster(readReleases)),
  ...readingAll(["Service", "Namespace"], (resource) => onWrongObject(resource)),
  ...readingAll(
    ["external-secrets.io/SecretStore", "external-secrets.io/ClusterSecretStore"],
    readSecretStore,
  ),
  "pkg.crossplane.io/ControllerConfig": readControllerConfig,
  "pkg.crossplane.io/DeploymentRuntimeConfig": readRuntimeConfig,
  ConfigMap: noFacts,
};
