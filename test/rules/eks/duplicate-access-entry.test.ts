import { expect, it } from "vitest";
import { cluster, eksctl, eksModule, entry, findingsOf, IAM } from "./cluster.ts";

const lint = findingsOf("duplicate-access-entry");
const levels = (main) => lint({ "main.tf": main }).map((finding) => finding.split(":")[0]);
const NODES = `${IAM}:role/nodes`;
const group = (more = "") => `
resource "aws_eks_node_group" "general" {
  cluster_name  = aws_eks_cluster.main.name
  node_role_arn = "${NODES}"
  ${more}
}`;

it("reports each further entry once", () => {
  expect(levels(cluster() + ["a", "b", "c"].map((name) => entry(name, NODES)).join(""))).toEqual([
    "error",
    "error",
  ]);
});

it("tells a role from a user of its name", () => {
  expect(levels(cluster() + entry("a", NODES) + entry("b", `${IAM}:user/nodes`))).toEqual([]);
});

it("lets entries exclude each other", () => {
  const both = entry("a", NODES, "count = var.on ? 1 : 0") + entry("b", NODES, "count = var.on ? 0 : 1");
  expect(levels(`variable "on" {}${cluster()}${both}`)).toEqual([]);
});

it("keeps apart the roots of two environments", () => {
  const root = cluster() + entry("a", NODES);
  expect(lint({ "dev/main.tf": root, "prod/main.tf": root })).toEqual([]);
});

it("only warns of an entry in another root", () => {
  const other = entry("a", NODES).replace("aws_eks_cluster.main.name", '"main"');
  const files = { "cluster/main.tf": cluster() + entry("a", NODES), "access/main.tf": other };
  expect(lint(files)).toEqual([expect.stringMatching(/^warning/)]);
});

it("goes by the order of an entry and a managed node group", () => {
  expect(
    levels(cluster() + group() + entry("a", NODES, "depends_on = [aws_eks_node_group.general]")),
  ).toEqual(["error"]);
  expect(levels(cluster() + group() + entry("a", NODES))).toEqual(["warning"]);
  expect(levels(cluster() + group("depends_on = [aws_eks_access_entry.a]") + entry("a", NODES))).toEqual([]);
});

it("counts the entry of Auto Mode's built-in pools", () => {
  const auto = (pools) =>
    cluster("API", true, `compute_config {\n node_pools = ${pools}\n node_role_arn = "${NODES}"\n}`);
  expect(levels(auto('["system"]') + entry("a", NODES, 'type = "EC2"'))).toEqual(["error"]);
  expect(levels(auto("[]") + entry("a", NODES, 'type = "EC2"'))).toEqual([]);
});

it("counts the entries of self-managed groups that share a role", () => {
  const shared = `{ create_iam_instance_profile = false, iam_role_arn = "${NODES}" }`;
  expect(levels(eksModule(`self_managed_node_groups = { a = ${shared}, b = ${shared} }`))).toEqual(["error"]);
  expect(levels(eksModule("self_managed_node_groups = { a = {}, b = {} }"))).toEqual([]);
});

it("counts Karpenter's entry for the role of a managed group", () => {
  const karpenter = (more) => `${eksModule("eks_managed_node_groups = { general = {} }")}
module "karpenter" {
  source               = "terraform-aws-modules/eks/aws//modules/karpenter"
  cluster_name         = module.eks.cluster_name
  create_node_iam_role = false
  node_iam_role_arn    = module.eks.eks_managed_node_groups["general"].iam_role_arn
  ${more}
}`;
  expect(levels(karpenter(""))).toEqual(["error"]);
  expect(levels(karpenter("create_access_entry = false"))).toEqual([]);
});

it("finds a principal listed twice for eksctl", () => {
  const config = eksctl(
    `accessConfig:\n  accessEntries:\n    - principalARN: ${NODES}\n    - principalARN: ${NODES}`,
  );
  expect(lint({ "cluster.yaml": config })).toEqual([
    "error: There are two access entries for role nodes on cluster main",
  ]);
});
