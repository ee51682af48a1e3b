import { expect, test } from "vitest";
import { brief, lintFiles } from "../../support/index.ts";

const ISSUER = "oidc.eks.eu-west-1.amazonaws.com/id/5B1C9E7A40D24F6B8E3A7C0D9F12E4A6";
const Statement = {
  Effect: "Allow",
  Action: "sts:AssumeRoleWithWebIdentity",
  Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
  Condition: { StringEquals: { [`${ISSUER}:sub`]: "system:serviceaccount:prod:app" } },
};
const Properties = { RoleName: "app", AssumeRolePolicyDocument: { Statement } };
const account = (namespace: string, id: string) =>
  JSON.stringify({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: {
      name: "app",
      namespace,
      annotations: { "eks.amazonaws.com/role-arn": `arn:aws:iam::${id}:role/app` },
    },
  });

test.for([
  ["111122223333", "error"],
  ["444455556666", "warning"],
] as const)("beside a reference that holds, a broken one in account %s is at level %s", ([id, level]) => {
  const { findings } = lintFiles({
    "stack.json": JSON.stringify({ Resources: { Role: { Type: "AWS::IAM::Role", Properties } } }),
    "prod/account.json": account("prod", "111122223333"),
    "dev/account.json": account("dev", id),
  });
  expect(findings.map(brief)).toEqual([`${level} service-account-not-trusted dev/account.json:1`]);
});
