import type { Platform } from "../platform.ts";
import { readEntry, readPolicyAssociation } from "./access.ts";
import { readAddOn } from "./add-on.ts";
import { readConfigMap } from "./aws-auth.ts";
import { CLOUDFORMATION, readCluster, readNodes, TERRAFORM } from "./cluster.ts";
import { readClusterConfig } from "./eksctl.ts";
import { readAssociation } from "./pod-identity.ts";

export const eks: Platform = {
  aws_eks_cluster: (resource, around) => readCluster(resource, around, TERRAFORM),
  "AWS::EKS::Cluster": (resource, around) => readCluster(resource, around, CLOUDFORMATION),
  "eksctl.io/ClusterConfig": readClusterConfig,
  aws_eks_node_group: (resource) => readNodes(resource, "Node group"),
  "AWS::EKS::Nodegroup": (resource) => readNodes(resource, "Node group"),
  aws_eks_fargate_profile: (resource) => readNodes(resource, "Fargate profile"),
  "AWS::EKS::FargateProfile": (resource) => readNodes(resource, "Fargate profile"),
  aws_eks_access_entry: readEntry,
  "AWS::EKS::AccessEntry": readEntry,
  aws_eks_access_policy_association: readPolicyAssociation,
  aws_eks_pod_identity_association: readAssociation,
  "AWS::EKS::PodIdentityAssociation": readAssociation,
  aws_eks_addon: readAddOn,
  "AWS::EKS::Addon": readAddOn,
  ConfigMap: readConfigMap,
};
