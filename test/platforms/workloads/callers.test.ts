import { expect, test } from "vitest";
import { POD_PATHS } from "../../../src/parsers/kubernetes/pod-paths.ts";
import { account, arn, findingsOf, KEY, object, tokenUses } from "../../support/manifests.ts";

const spec = {
  serviceAccountName: "api",
  containers: ["first", "second"].map((name) => ({
    name,
    env: [
      { name: "AWS_ROLE_ARN", value: arn("api") },
      { name: "AWS_WEB_IDENTITY_TOKEN_FILE", value: "/aws/token" },
    ],
    volumeMounts: [{ name: "aws", mountPath: "/aws" }],
  })),
  volumes: [
    {
      name: "aws",
      projected: { sources: [{ serviceAccountToken: { path: "token", audience: "sts.amazonaws.com" } }] },
    },
  ],
};

test.for([...POD_PATHS])("a hand-wired token in a %s is one relationship", ([type, path]) => {
  const [kind = "", group] = type.split("/").toReversed();
  const body = path.reduceRight<object>((inner, key) => ({ [key]: inner }), { spec });
  const manifest = object(
    group === undefined ? "v1" : `${group}/v1`,
    kind,
    { name: "api", namespace: "shop" },
    body,
  );
  expect(tokenUses({ "a.yaml": manifest })).toEqual(["shop:api api"]);
});

test("a Pod Identity association wins over the annotation of its own account", () => {
  const association = `resource "aws_eks_pod_identity_association" "api" {
    cluster_name = "main"
    namespace = "shop"
    service_account = "api"
    role_arn = "${arn("other")}"
  }`;
  const accounts = `${account("api", "shop", arn("api"))}---\n${account("api", "web", arn("api"))}`;
  expect(tokenUses({ "main.tf": association, "a.yaml": accounts })).toEqual(["web:api api"]);
});

test("Crossplane's configs describe a provider's account", () => {
  const metadata = { name: "aws", annotations: { [KEY]: arn("aws") } };
  expect(
    tokenUses({
      "a.yaml": object("pkg.crossplane.io/v1alpha1", "ControllerConfig", metadata),
      "b.yaml": object(
        "pkg.crossplane.io/v1beta1",
        "DeploymentRuntimeConfig",
        { name: "x" },
        { spec: { serviceAccountTemplate: { metadata } } },
      ),
    }),
  ).toEqual(["‹Crossplane's namespace›:‹the provider's revision› aws", "‹Crossplane's namespace›:aws aws"]);
});

test("a secret store's role must admit the role of its service account", () => {
  const aws = { role: arn("secrets"), auth: { jwt: { serviceAccountRef: { name: "api" } } } };
  const findings = (trusted: string) =>
    findingsOf("assumer-not-trusted", {
      "sa.yaml": account("api", "shop", arn("api")),
      "store.yaml": object(
        "external-secrets.io/v1",
        "SecretStore",
        { name: "aws", namespace: "shop" },
        { spec: { provider: { aws } } },
      ),
      "main.tf": `resource "aws_iam_role" "secrets" {
        name = "secrets"
        assume_role_policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "${arn(trusted)}" } }] })
      }`,
    });
  expect(findings("api")).toEqual([]);
  expect(findings("other")).toEqual([expect.stringMatching(/^error: SecretStore shop\/aws/)]);
});
