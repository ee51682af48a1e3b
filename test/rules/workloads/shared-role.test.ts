import { expect, test } from "vitest";
import { account, arn, findingsOf } from "../../support/manifests.ts";

function sharing(...names: string[]) {
  const accounts = names
    .map((name) => name.split("/"))
    .map(([namespace, name = ""]) => account(name, namespace, arn("all")));
  return findingsOf("shared-role", { "a.yaml": accounts.join("---\n") });
}

test("unrelated accounts get one finding for their role", () => {
  expect(sharing("shop/storefront", "ci/runner", "dns/sync")).toEqual([
    "warning: Role all serves ServiceAccount shop/storefront, ServiceAccount ci/runner and 1 more",
  ]);
  expect(sharing("kube-system/external-dns", "kube-system/cluster-autoscaler")).toHaveLength(1);
});

test.for([
  ["argocd/server", "argocd/repo"],
  ["staging/api", "prod/api"],
  ["kube-system/ebs-csi-controller-sa", "kube-system/ebs-csi-node-sa"],
  ["airflow/scheduler", "jobs/airflow-worker"],
])("%s and %s belong together", (names) => {
  expect(sharing(...names)).toEqual([]);
});

test.for([
  ["arn:aws:iam::111122223333:user/ana", 1],
  ["arn:aws:iam::111122223333:role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Dev_0123456789abcdef", 1],
  [arn("deployer"), 0],
] as const)("a workload's role that also trusts %s", ([principal, count]) => {
  const main = `resource "aws_iam_role" "all" {
    name = "all"
    assume_role_policy = jsonencode({ Statement = [
      { Effect = "Allow", Action = "sts:AssumeRoleWithWebIdentity", Principal = { Federated = "arn:aws:iam::111122223333:oidc-provider/oidc.example.com" } },
      { Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "${principal}" } },
    ] })
  }`;
  expect(
    findingsOf("shared-role", { "main.tf": main, "a.yaml": account("api", "shop", arn("all")) }),
  ).toHaveLength(count);
});
