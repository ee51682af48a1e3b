import { describe, expect, it } from "vitest";
import { cluster, eksctl, IAM } from "../../rules/eks/cluster.ts";
import { lintFiles } from "../../support/index.ts";

const errors = (files) =>
  lintFiles(files)
    .findings.filter(({ level }) => level === "error")
    .map(({ rule }) => rule);
const role = (name, statement) => `
resource "aws_iam_role" "${name}" {
  name               = "${name}"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", ${statement} }] })
}`;
const TAGGED = 'Action = ["sts:AssumeRole", "sts:TagSession"]';
const PODS = 'Principal = { Service = "pods.eks.amazonaws.com" }';

describe("Pod Identity", () => {
  const association = (more = "") => `
resource "aws_eks_pod_identity_association" "app" {
  cluster_name    = "main"
  namespace       = "shop"
  service_account = "cart"
  role_arn        = aws_iam_role.app.arn
  ${more}
}`;

  it("evaluates conditions on its session tags", () => {
    const inNamespace = (name) =>
      role(
        "app",
        `${TAGGED}, ${PODS}, Condition = { StringEquals = { "aws:RequestTag/kubernetes-namespace" = "${name}" } }`,
      );
    expect(errors({ "main.tf": inNamespace("shop") + association() })).toEqual([]);
    expect(errors({ "main.tf": inNamespace("blog") + association() })).toEqual(["service-not-trusted"]);
  });

  it("needs sts:TagSession only while it sends tags", () => {
    const untagged = role("app", `Action = "sts:AssumeRole", ${PODS}`);
    expect(errors({ "main.tf": untagged + association() })).toEqual(["missing-session-action"]);
    expect(errors({ "main.tf": untagged + association("disable_session_tags = true") })).toEqual([]);
  });

  it("follows the hop to a target role", () => {
    const chain = (actions) =>
      role("app", `${TAGGED}, ${PODS}`) +
      role("data", `${actions}, Principal = { AWS = aws_iam_role.app.arn }`) +
      association("target_role_arn = aws_iam_role.data.arn");
    expect(errors({ "main.tf": chain(TAGGED) })).toEqual([]);
    expect(errors({ "main.tf": chain('Action = "sts:AssumeRole"') })).toEqual(["missing-session-action"]);
  });
});

describe("add-ons", () => {
  const addOn = (name, account, more = "") => ({
    "main.tf": `${cluster()}
resource "aws_iam_openid_connect_provider" "main" {
  url            = aws_eks_cluster.main.identity[0].oidc[0].issuer
  client_id_list = ["sts.amazonaws.com"]
}
module "role" {
  source         = "terraform-aws-modules/iam/aws//modules/iam-role-for-service-accounts"
  name           = "add-on"
  oidc_providers = { main = { provider_arn = aws_iam_openid_connect_provider.main.arn, namespace_service_accounts = ["${account}"] } }
}
resource "aws_eks_addon" "this" {
  cluster_name             = aws_eks_cluster.main.name
  addon_name               = "${name}"
  service_account_role_arn = module.role.arn
  ${more}
}`,
  });

  it("run as their own service account", () => {
    const right = lintFiles(addOn("aws-ebs-csi-driver", "kube-system:ebs-csi-controller-sa"));
    expect(right.summary.relationships).toMatchObject({ hold: 1, broken: 0, undecided: 0 });
    expect(errors(addOn("aws-ebs-csi-driver", "kube-system:aws-node"))).toEqual([
      "service-account-not-trusted",
    ]);
  });

  it("may be moved or renamed", () => {
    expect(
      errors(addOn("external-dns", "dns:external-dns", 'namespace_config { namespace = "dns" }')),
    ).toEqual([]);
    const renamed =
      'configuration_values = jsonencode({ controller = { serviceAccount = { name = "efs" } } })';
    expect(errors(addOn("aws-efs-csi-driver", "kube-system:efs", renamed))).toEqual([]);
  });

  it("may run as anything when they are not known", () => {
    expect(errors(addOn("vendor_agent", "vendor:agent"))).toEqual([]);
  });
});

describe("eksctl", () => {
  const lambdaRole = role(
    "given",
    'Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" }',
  );
  const GIVEN = `"${IAM}:role/given"`;

  it.each([
    [`iam: { serviceRoleARN: ${GIVEN} }`, "service-not-trusted"],
    [`managedNodeGroups: [{ name: a, iam: { instanceRoleARN: ${GIVEN} } }]`, "service-not-trusted"],
    [
      `iam: { podIdentityAssociations: [{ namespace: a, serviceAccountName: b, roleARN: ${GIVEN} }] }`,
      "service-not-trusted",
    ],
    [
      `iam: { serviceAccounts: [{ metadata: { name: a }, attachRoleARN: ${GIVEN} }] }`,
      "service-account-not-trusted",
    ],
    [`addons: [{ name: vpc-cni, serviceAccountRoleARN: ${GIVEN} }]`, "service-account-not-trusted"],
  ])("checks the role in %s", (body, rule) => {
    expect(errors({ "iam.tf": lambdaRole, "cluster.yaml": eksctl(body) })).toEqual([rule]);
  });

  it("creates roles that trust only their service account", () => {
    const config = eksctl(
      "iam: { serviceAccounts: [{ metadata: { name: cart, namespace: shop }, roleName: cart, roleOnly: true }] }",
    );
    const account = (namespace) => `
apiVersion: v1
kind: ServiceAccount
metadata: { name: cart, namespace: ${namespace}, annotations: { eks.amazonaws.com/role-arn: "${IAM}:role/cart" } }`;
    expect(
      lintFiles({ "cluster.yaml": config, "k8s/sa.yaml": account("shop") }).summary.relationships.hold,
    ).toBe(1);
    expect(errors({ "cluster.yaml": config, "k8s/sa.yaml": account("blog") })).toEqual([
      "service-account-not-trusted",
    ]);
  });

  it("has its policies checked", () => {
    const policy = '{ Version: "2012-10-17", Statement: [{ Effect: Allow, Action: "*", Resource: "*" }] }';
    const config = eksctl(`nodeGroups: [{ name: a, iam: { attachPolicy: ${policy} } }]`);
    expect(errors({ "cluster.yaml": config })).toEqual(["over-broad-action"]);
  });
});
