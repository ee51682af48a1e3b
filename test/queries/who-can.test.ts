import fc from "fast-check";
import { expect, test } from "vitest";
import { answerCan } from "../../src/queries/can.ts";
import { answerWhoCan } from "../../src/queries/who-can.ts";
import type { Able } from "../../src/queries/who-can.ts";
import { loadFiles } from "../support/index.ts";
import { allow, deny, OWN_ACCOUNT, role, roleArn, stack, user } from "../support/stacks.ts";
import { SHOP } from "./shop.ts";

const paths = (rows: readonly Able[]) =>
  rows.map(({ who, path }) => [who, ...path.map((step) => step.role)].join(" > "));

test("lists every kind of caller with its shortest path, the certain apart from the possible", () => {
  const { certain, possible } = answerWhoCan(loadFiles(SHOP), {
    action: "s3:PutObject",
    resource: "shop-assets",
  });
  expect(paths(certain)).toEqual([
    "account 777788889999",
    "account 444455556666 > role publish",
    expect.stringMatching(/publish.* > role publish$/),
    "workflows of repo:example/shop:* > role publish",
    "ServiceAccount ci/runner > role ci-runner > role publish",
    "role prod-deploy",
    "role publish",
    "role ci-runner > role publish",
    "CodeBuild project Release > role prod-deploy",
  ]);
  expect(certain[0]?.resource).toBe("arn:aws:s3:::shop-assets/partner/*");
  expect(certain[1]?.assumes).toEqual(["it sends the expected sts:ExternalId"]);
  expect(possible).toMatchObject([{ who: "user editor", needs: ["the request's aws:SourceIp"] }]);
});

test("finds service accounts through Pod Identity", () => {
  const { certain } = answerWhoCan(loadFiles(SHOP), { action: "s3:ListBucket", resource: "shop-cache" });
  expect(paths(certain)).toContain("ServiceAccount finance/reports > role reports");
});

test("who can assume a role is decided by its trust policy too", () => {
  const { certain } = answerWhoCan(loadFiles(SHOP), { action: "sts:AssumeRole", resource: "prod-deploy" });
  expect(paths(certain)).toEqual(["CodeBuild project Release > role prod-deploy"]);
});

test("a service account that only a trust policy names is listed", () => {
  const { "k8s/accounts.yaml": _, ...files } = SHOP;
  const { certain } = answerWhoCan(loadFiles(files), { action: "s3:GetObject", resource: "shop-cache/a" });
  expect(paths(certain)).toContain("ServiceAccount ci/runner > role ci-runner");
});

const NAMES = ["one", "two", "three"];
const ISSUER = "oidc.eks.eu-west-1.amazonaws.com/id/X";
const statements = fc.array(
  fc
    .tuple(
      fc.constantFrom(allow, allow, allow, deny),
      fc.constantFrom("*", "s3:*", "s3:GetObject", "sts:AssumeRole"),
      fc.constantFrom<unknown>("*", "arn:aws:s3:::a/*", "arn:aws:s3:::a/x", { Ref: "Open" }, roleArn("two")),
      fc.constantFrom(undefined, undefined, { Bool: { "aws:MultiFactorAuthPresent": "true" } }),
    )
    .map(([effect, ...parts]) => effect(...parts)),
  { maxLength: 3 },
);
const roles = fc.tuple(
  fc.constantFrom<unknown>(OWN_ACCOUNT, ...NAMES.map((name) => ({ AWS: roleArn(name) }))),
  statements,
);
const questions = fc.constantFrom(
  { action: "s3:GetObject" },
  { action: "s3:GetObject", resource: "a" },
  { action: "s3:GetObject", resource: "a/y" },
  { action: "sts:AssumeRole" },
  { action: "sts:AssumeRole", resource: "two" },
);

test("lists an identity as direct exactly when can says yes", () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(
      roles,
      roles,
      statements,
      statements,
      fc.constantFrom("pod", "other"),
      questions,
      (one, two, three, four, trusted, question) => {
        const web = role({}, four);
        web.Properties.AssumeRolePolicyDocument.Statement = [
          {
            Effect: "Allow",
            Action: "sts:AssumeRoleWithWebIdentity",
            Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
            Condition: { StringEquals: { [`${ISSUER}:sub`]: `system:serviceaccount:ns:${trusted}` } },
          },
        ];
        const template = JSON.parse(
          stack({ one: role(...one), two: role(...two), three: user(three), web })["stack.json"],
        );
        const run = loadFiles({
          "stack.json": JSON.stringify({ Parameters: { Open: { Type: "String" } }, ...template }),
          "pod.yaml": `{ apiVersion: v1, kind: ServiceAccount, metadata: { name: pod, namespace: ns, annotations: { eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/web" } } }`,
        });
        const direct = answerWhoCan(run, question)
          .certain.filter((row) => row.direct)
          .map(({ name }) => name);
        for (const who of new Set([...NAMES, "web", "ns/pod", ...direct])) {
          const { answer } = answerCan(run, { who, ...question });
          seen.add(answer);
          expect(direct.includes(who), who).toBe(answer === "yes");
        }
      },
    ),
    { seed: 8, numRuns: 100 },
  );
  expect(seen.size).toBe(3);
});
