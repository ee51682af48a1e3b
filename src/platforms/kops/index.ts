import { asText, get, stringAt } from "../../value/access.ts";
import { noFacts } from "../platform.ts";
import type { Platform, Reader } from "../platform.ts";
import { INSTANCE_GROUP_TYPES, instanceRoleFacts } from "./instance-roles.ts";
import { serviceAccountFacts } from "./service-accounts.ts";

const readCluster: Reader = function* read(cluster, around) {
  const spec = get(cluster.attributes, "spec");
  const cloud = get(spec, "cloudProvider");
  const isAws =
    cloud?.kind === "dict"
      ? cloud.entries.some(({ key }) => key.literal === "aws")
      : (stringAt(cloud) ?? "aws") === "aws";
  if (!isAws) return;
  yield { kind: "kops-cluster", site: cluster, version: asText(get(spec, "kubernetesVersion")) };
  yield* instanceRoleFacts(cluster, around);
  yield* serviceAccountFacts(cluster);
};

export const kops: Platform = {
  "kops.k8s.io/Cluster": readCluster,
  "kops/Cluster": readCluster,
  ...Object.fromEntries(INSTANCE_GROUP_TYPES.map((type) => [type, noFacts])),
};
