import { lintFiles } from "../../support/index.ts";
import type { Files } from "../../support/index.ts";

export const IAM = "arn:aws:iam::111122223333";
export const POLICY = "arn:aws:eks::aws:cluster-access-policy";

/** Each finding of the rule, as "level: message". */
export const findingsOf = (rule: string) => (files: Files) =>
  lintFiles(files)
    .findings.filter((finding) => finding.rule === rule)
    .map(({ level, message }) => `${level}: ${message}`);

export const cluster = (mode = "API", bootstrap = true, more = "") => `
resource "aws_eks_cluster" "main" {
  name = "main"
  access_config {
    authentication_mode = "${mode}"
    bootstrap_cluster_creator_admin_permissions = ${bootstrap}
  }
  ${more}
}`;

export const entry = (name: string, principal: string, more = "") => `
resource "aws_eks_access_entry" "${name}" {
  cluster_name  = aws_eks_cluster.main.name
  principal_arn = "${principal}"
  ${more}
}`;

export const association = (policy: string, scope = 'type = "cluster"') => `
resource "aws_eks_access_policy_association" "this" {
  cluster_name  = "main"
  principal_arn = "${IAM}:role/ops"
  policy_arn    = "${policy}"
  access_scope {
    ${scope}
  }
}`;

export const eksModule = (body: string, version = "21.3.0") => `
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "${version}"
  ${version.startsWith("21") ? "name" : "cluster_name"} = "main"
  ${body}
}`;

export const eksctl = (body: string) => `
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: { name: main, region: eu-west-1, version: "1.33" }
${body}
`;
