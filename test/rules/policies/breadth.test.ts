import { describe, expect, test } from "vitest";
import { lintFiles } from "../../support/index.ts";
import {
  ACCOUNT,
  document,
  inBucketPolicy,
  inIdentityPolicy,
  lintStack,
  managed,
  verdict,
} from "../../support/policies.ts";

const TAGGED = { StringEquals: { "aws:ResourceTag/team": "search" } };
const WITH_MFA = { Bool: { "aws:MultiFactorAuthPresent": true } };

describe("over-broad-action", () => {
  test.each([
    ["error", { Action: "*", Resource: "*" }],
    ["error", { Action: ["s3:GetObject", "*:*"], Resource: ["arn:aws:s3:::a", "*"] }],
    ["error", { Action: "*", Resource: "*", Condition: WITH_MFA }],
    ["error", { Action: "*", Resource: undefined, NotResource: "arn:aws:s3:::a" }],
    ["error", { Action: undefined, NotAction: "iam:*", Resource: "*" }],
    ["warning", { Action: "*" }],
    ["error", { Action: "*", Resource: "*", Condition: TAGGED }],
    ["warning", { Action: "s3:PutObject*" }],
    ["warning", { Action: ["s3:*", "sqs:*", "iam:PassRole"], Resource: "*" }],
    ["warning", { Action: "iam:Create*", Resource: "*" }],
  ])("%s: %j", (level, change) => {
    expect(verdict(inIdentityPolicy(change))).toBe(`${level} over-broad-action`);
  });

  test.each([
    { Effect: "Deny", Action: "*", Resource: "*" },
    { Action: ["s3:Get*", "s3:DeleteObject*"] },
    { Action: ["ssmmessages:*", "iam:List*"], Resource: "*" },
  ])("passes %j", (change) => {
    expect(inIdentityPolicy(change)).toEqual([]);
  });

  test("names only actions that apply to the resources", () => {
    const [{ message }] = inIdentityPolicy({ Action: "s3:*" });
    expect(message).toContain("s3:PutObjectAcl");
    expect(message).not.toContain("Bucket");
  });

  test("a resource policy's grant counts only for outsiders", () => {
    expect(verdict(inBucketPolicy({ Action: "s3:*" }))).toBe("warning over-broad-action");
    expect(inBucketPolicy({ Action: "s3:*", Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` } })).toEqual(
      [],
    );
  });

  test("a default gives a warning, and an unknown value nothing", () => {
    const resources = {
      Policy: managed(document({ Effect: "Allow", Action: { Ref: "Action" }, Resource: "*" })),
    };
    const given = (Action) => verdict(lintStack(resources, { Parameters: { Action } }));
    expect(given({ Type: "String", Default: "*" })).toBe("warning over-broad-action");
    expect(given({ Type: "String" })).toBe("");
  });

  test("a document that two policies share is reported once", () => {
    const policy = (name) =>
      `resource "aws_iam_policy" "${name}" { policy = data.aws_iam_policy_document.all.json }\n`;
    const shared =
      'data "aws_iam_policy_document" "all" {\n statement {\n actions = ["*"]\n resources = ["*"]\n }\n}\n';
    expect(verdict(lintFiles({ "main.tf": shared + policy("a") + policy("b") }).findings)).toBe(
      "error over-broad-action",
    );
    expect(lintFiles({ "main.tf": shared }).findings).toEqual([]);
  });
});

describe("over-broad-resource", () => {
  test.each([
    { Action: "iam:PassRole", Resource: "*" },
    { Action: "iam:PassRole", Resource: `arn:aws:iam::${ACCOUNT}:role/*` },
    { Action: "iam:PassRole", Resource: undefined, NotResource: `arn:aws:iam::${ACCOUNT}:role/admin` },
    { Action: "iam:PassRole", Resource: "*", Condition: { StringLike: { "iam:PassedToService": "*" } } },
    { Action: ["s3:Get*", "kms:Decrypt"], Resource: "*", Condition: WITH_MFA },
    { Resource: "arn:aws:s3:::*/*" },
  ])("reports %j", (change) => {
    expect(verdict(inIdentityPolicy(change))).toBe("warning over-broad-resource");
  });

  test.each([
    {
      Action: "iam:PassRole",
      Resource: "*",
      Condition: { StringEquals: { "iam:PassedToService": "ecs-tasks.amazonaws.com" } },
    },
    { Action: "iam:PassRole", Resource: `arn:aws:iam::${ACCOUNT}:role/apps/*` },
    { Action: "secretsmanager:GetSecretValue", Resource: "*", Condition: TAGGED },
    { Action: ["logs:PutLogEvents", "ec2:CreateNetworkInterfacePermission"], Resource: "*" },
  ])("passes %j", (change) => {
    expect(inIdentityPolicy(change)).toEqual([]);
  });
});

describe("public-resource-policy", () => {
  test.each([
    {},
    { Principal: undefined, NotPrincipal: { AWS: "444455556666" } },
    { Condition: { Bool: { "aws:SecureTransport": true } } },
    { Condition: { IpAddress: { "aws:SourceIp": "0.0.0.0/0" } } },
    { Condition: { StringNotEquals: { "aws:PrincipalAccount": "444455556666" } } },
    { Condition: { StringEqualsIfExists: { "aws:PrincipalOrgID": "o-a1b2c3d4e5" } } },
    { Condition: { ArnLike: { "aws:SourceArn": "arn:aws:sns:*:*:orders" } } },
  ])("reports %j", (change) => {
    expect(verdict(inBucketPolicy({ Principal: "*", ...change }))).toBe("warning public-resource-policy");
  });

  test.each([
    { IpAddress: { "aws:SourceIp": "203.0.113.0/24" } },
    { ArnLike: { "aws:SourceArn": "arn:aws:s3:*:*:uploads" } },
    { StringEquals: { "s3:DataAccessPointAccount": ACCOUNT } },
  ])("passes %j", (Condition) => {
    expect(inBucketPolicy({ Principal: "*", Condition })).toEqual([]);
  });

  test("a deny closes it only if a stranger cannot get round it", () => {
    const beside = (Condition) =>
      verdict(
        inBucketPolicy({ Principal: "*" }, { Effect: "Deny", Principal: "*", Action: "s3:*", Condition }),
      );
    expect(beside({ StringNotEquals: { "aws:SourceVpce": "vpce-0a1b2c3d" } })).toBe("");
    expect(beside({ Bool: { "aws:SecureTransport": false } })).toBe("warning public-resource-policy");
  });

  test("a search domain in a VPC is not public", () => {
    const AccessPolicies = document({
      Effect: "Allow",
      Principal: { AWS: "*" },
      Action: "es:ESHttp*",
      Resource: "*",
    });
    const domain = (rest) =>
      verdict(
        lintStack({
          Search: { Type: "AWS::OpenSearchService::Domain", Properties: { AccessPolicies, ...rest } },
        }),
      );
    expect(domain({})).toBe("warning public-resource-policy");
    expect(domain({ VPCOptions: { SubnetIds: ["subnet-0a1b2c3d"] } })).toBe("");
  });
});
