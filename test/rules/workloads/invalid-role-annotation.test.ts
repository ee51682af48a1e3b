import { expect, test } from "vitest";
import type { Files } from "../../support/index.ts";
import { account, arn, deployment, findingsOf, KEY, object } from "../../support/manifests.ts";

const findings = (files: Files) => findingsOf("invalid-role-annotation", files);
const one = (words: string) => [expect.stringContaining(words)];
const api = account("api", "shop", arn("api"));

test.for([
  "api",
  "aws_iam_role.api.arn",
  "api-${STAGE}",
  "arn:aws:iam:111122223333:role/api",
  "arn:aws:iam::11112222333:role/api",
  "arn:aws:iam:eu-west-1:111122223333:role/api",
  "arn:aws:iam::111122223333:policy/api",
  "arn:aws:iam::111122223333:api",
  "arn:aws:sts::111122223333:assumed-role/api/session",
  `'"${arn("api")}"'`,
  arn(""),
])("%s is no role's ARN", (value) => {
  expect(findings({ "a.yaml": account("api", "shop", value) })).toEqual(one("is no role's ARN"));
});

test.for([
  arn("team/api"),
  "arn:aws-cn:iam::111122223333:role/api",
  "arn:aws:iam::ACCOUNT_ID:role/<NAME>",
  "arn:${PARTITION}:iam::${ACCOUNT}:${ROLE}",
  "${ROLE_ARN}",
  "$(ROLE_ARN)",
  "IAM_ROLE_ARN",
  '"{{ .Values.role }}"',
  '""',
])("%s may be one", (value) => {
  expect(findings({ "a.yaml": account("api", "shop", value) })).toEqual([]);
});

test.for([
  "eks.amazonaws.com/role_arn",
  "eks.amazonaws.com/roleArn",
  "eks.amazon.com/role-arn",
  "eks.amazonaws.com/role",
  "EKS.amazonaws.com/Role-ARN",
])("%s is misspelt", (key) => {
  expect(findings({ "a.yaml": api.replace(KEY, key) })).toEqual(one("is misspelt"));
});

test("another webhook's prefix is left alone", () => {
  expect(findings({ "a.yaml": api.replace(KEY, "identity.example.com/role-arn") })).toEqual([]);
});

test("a label, or a wrong indentation, is no annotation", () => {
  expect(findings({ "a.yaml": api.replace("annotations", "labels") })).toEqual(one("as a label"));
  expect(findings({ "a.yaml": api.replace(`  ${KEY}`, KEY) })).toEqual(one("in the wrong place"));
});

test("on a pod it matters only where the account is known to lack it", () => {
  const pod = deployment({}, { annotations: { [KEY]: arn("api") } });
  expect(findings({ "pod.yaml": pod, "sa.yaml": account("api", "shop") })).toEqual(one("has no effect"));
  expect(findings({ "pod.yaml": pod, "sa.yaml": account("api", "shop", arn("other")) })).toEqual(
    one("has no effect"),
  );
  expect(findings({ "pod.yaml": pod, "sa.yaml": api })).toEqual([]);
  expect(findings({ "pod.yaml": pod })).toEqual([]);
});

test("on a Service it has no effect", () => {
  const service = object("v1", "Service", { name: "api", annotations: { [KEY]: arn("api") } });
  expect(findings({ "a.yaml": service })).toEqual(one("has no effect"));
});

test.for([
  "serviceAccount.annotations.eks.amazonaws.com/role-arn",
  String.raw`serviceAccount.annotations\.eks\.amazonaws\.com/role-arn`,
  String.raw`serviceAccount.annotations."eks\.amazonaws\.com/role-arn"`,
  'serviceAccount.annotations."eks.amazonaws.com/role-arn"',
  String.raw`serviceAccount.annotations.eks\\.amazonaws\\.com/role-arn`,
  String.raw`serviceAccount.annotations.eks\.amazonaws.com/role-arn`,
])("--set %s is wrongly escaped", (name) => {
  const main = `resource "helm_release" "a" {\n set = [{ name = ${JSON.stringify(name)}, value = "${arn("api")}" }]\n}`;
  expect(findings({ "main.tf": main })).toEqual(one("wrongly escaped"));
});

test("in values, podAnnotations and the account's own level are wrong places", () => {
  const pair = `\n  ${KEY}: ${arn("api")}`;
  expect(findings({ "values.yaml": `podAnnotations:${pair}` })).toEqual(one("has no effect"));
  expect(findings({ "values.yaml": `serviceAccount:${pair}` })).toEqual(one("in the wrong place"));
});
