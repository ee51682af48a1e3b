import { expect, it } from "vitest";
import { association, cluster, entry, findingsOf, IAM, POLICY } from "./cluster.ts";

const lint = (main) => findingsOf("invalid-access-entry")({ "main.tf": main });
const OPS = `${IAM}:role/ops`;
const VIEW = `${POLICY}/AmazonEKSViewPolicy`;
const role = `\nresource "aws_iam_role" "ops" {\n name = "ops"\n path = "/team/"\n}`;

it.each([
  [entry("a", `${IAM}:instance-profile/ops`), "is an instance profile"],
  [entry("a", `${IAM}:group/ops`), "is a group"],
  [entry("a", `${IAM}:role/ops-*`), "holds a wildcard"],
  [entry("a", "ops"), "is not the ARN of a role or user"],
  [role + entry("a", "${aws_iam_role.ops.name}"), "is not the ARN of a role or user"],
  [entry("a", `${IAM}:role/aws-service-role/eks.amazonaws.com/AWSServiceRoleForAmazonEKS`), "service-linked"],
  [entry("a", `${IAM}:role/AWSReservedSSO_Admin_0123456789abcdef`), "lacks the path"],
  [
    `\ndata "aws_caller_identity" "me" {}${role}${entry("a", "arn:aws:iam::${data.aws_caller_identity.me.account_id}:role/ops")}`,
    "path, /team/",
  ],
  [entry("a", OPS, 'type = "LINUX"'), "no access entry type LINUX"],
  [entry("a", `${IAM}:user/ops`, 'type = "EC2_LINUX"'), "takes a role"],
  [entry("a", OPS, 'type = "EC2_LINUX"\nkubernetes_groups = ["nodes"]'), "takes no Kubernetes groups"],
  [entry("a", OPS, 'type = "FARGATE_LINUX"\nuser_name = "node"'), "takes no username"],
  [entry("a", OPS, 'kubernetes_groups = ["system:masters"]'), "group system:masters"],
  [entry("a", OPS, 'user_name = "eks:ops"'), "reserved prefix"],
  [entry("a", OPS, 'user_name = "ops-{{SessionName}}"'), "no colon"],
  [entry("a", OPS, 'type = "EC2_LINUX"') + association(VIEW), "takes no access policy"],
  [association("arn:aws:iam::aws:policy/AmazonEKSClusterPolicy"), "is not an EKS access policy"],
  [association(`${POLICY}/AmazonEKSClusterAdmin`), "no access policy AmazonEKSClusterAdmin"],
  [association(VIEW, 'type = "namespace"'), "lists none"],
  [association(VIEW, 'type = "namespaces"'), "no access scope"],
])("rejects case %#", (resources, message) => {
  const findings = lint(cluster() + resources);
  expect(findings).toEqual([expect.stringContaining(message)]);
  expect(findings[0]).toMatch(/^error/);
});

it.each([
  entry("a", `${IAM}:root`),
  entry("a", `${IAM}:role/aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_Admin_0123456789abcdef`),
  entry(
    "a",
    "${var.unknown}",
    "type = var.unknown\nkubernetes_groups = var.unknown\nuser_name = var.unknown",
  ),
  entry("a", "<CALLER_ARN>"),
  role + entry("a", "${aws_iam_role.ops.arn}"),
  entry("a", OPS, 'user_name = "ops:{{SessionName}}"'),
  entry("a", OPS, 'type = "EC2_LINUX"\nkubernetes_groups = []'),
  association("${var.unknown}", 'type = "namespace"\nnamespaces = var.unknown'),
  association(VIEW, 'type = "cluster"\nnamespaces = var.unknown'),
  association(`${POLICY}/AmazonEKSAdminViewPolicy`),
  association(`${POLICY}/AmazonEMRJobPolicy`),
])("accepts case %#", (resources) => {
  expect(lint(`variable "unknown" {}${cluster()}${resources}`)).toEqual([]);
});

it("reports mode CONFIG_MAP once, however many entries there are", () => {
  expect(lint(cluster("CONFIG_MAP", false) + entry("a", OPS) + entry("b", `${IAM}:role/b`))).toEqual([
    expect.stringMatching(/^error.*takes no access entries/),
  ]);
});

it("only warns when the mode is omitted", () => {
  expect(lint(`resource "aws_eks_cluster" "main" { name = "main" }${entry("a", OPS)}`)).toEqual([
    expect.stringMatching(/^warning.*keeps the default authentication mode/),
  ]);
});

it("rejects a cluster that nobody could enter, and an unknown mode", () => {
  expect(lint(cluster("CONFIG_MAP", false))).toEqual([expect.stringMatching(/^error.*cannot be created/)]);
  expect(lint(cluster("CONFIGMAP"))).toEqual([expect.stringMatching(/^error.*no such authentication mode/)]);
});

it("accepts what EKS filled in for a node entry in state", () => {
  const attributes = {
    cluster_name: "main",
    principal_arn: OPS,
    type: "EC2_LINUX",
    kubernetes_groups: ["system:nodes"],
    user_name: "system:node:{{EC2PrivateDNSName}}",
    created_at: "2025-01-01T00:00:00Z",
  };
  const resources = [
    { mode: "managed", type: "aws_eks_access_entry", name: "a", instances: [{ attributes }] },
  ];
  const state = JSON.stringify({
    version: 4,
    terraform_version: "1.9.0",
    lineage: "a",
    serial: 1,
    resources,
  });
  expect(findingsOf("invalid-access-entry")({ "terraform.tfstate": state })).toEqual([]);
});
