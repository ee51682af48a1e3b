import { IDENTITY_KINDS } from "../../graph/facts/tenancy.ts";
import { noFacts } from "../platform.ts";
import type { Platform, Reader } from "../platform.ts";
import { readBootstrapConfiguration } from "./bootstrap.ts";
import { readEksCluster } from "./control-plane.ts";
import { readIdentity, readUse } from "./identities.ts";
import { readMachine } from "./machines.ts";
import { readManagedRole } from "./managed-roles.ts";

const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";
const CONTROL_PLANE = "controlplane.cluster.x-k8s.io";

const readControlPlane: Reader = (resource, around) => [
  ...readUse(resource, around),
  ...readManagedRole(resource, "eks-controlplane", "eks"),
];

export const clusterApi: Platform = {
  ...Object.fromEntries(IDENTITY_KINDS.map((kind) => [`${INFRASTRUCTURE}/${kind}`, readIdentity])),
  ...Object.fromEntries(
    ["AWSCluster", "AWSClusterTemplate", "ROSANetwork", "ROSARoleConfig"].map((kind) => [
      `${INFRASTRUCTURE}/${kind}`,
      readUse,
    ]),
  ),
  ...Object.fromEntries(
    ["AWSMachine", "AWSMachineTemplate", "AWSMachinePool"].map((kind) => [
      `${INFRASTRUCTURE}/${kind}`,
      readMachine,
    ]),
  ),
  [`${CONTROL_PLANE}/ROSAControlPlane`]: readUse,
  [`${CONTROL_PLANE}/AWSManagedControlPlane`]: (resource, around) => [
    ...readControlPlane(resource, around),
    ...readEksCluster(resource, around),
  ],
  [`${CONTROL_PLANE}/AWSManagedControlPlaneTemplate`]: readControlPlane,
  // The controller overwrites the trust policy of a Fargate profile's role, so that one cannot be wrong.
  [`${INFRASTRUCTURE}/AWSManagedMachinePool`]: (resource) =>
    readManagedRole(resource, "eks-nodegroup", "ec2"),
  "bootstrap.aws.infrastructure.cluster.x-k8s.io/AWSIAMConfiguration": readBootstrapConfiguration,
  Namespace: noFacts,
};
