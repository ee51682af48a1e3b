import { describe, expect, test } from "vitest";
import { lintFiles } from "../../support/index.ts";
import {
  ACCOUNT,
  document,
  inIdentityPolicy,
  inTrustPolicy,
  lintStack,
  managed,
  role,
  verdict,
} from "../../support/policies.ts";

const TRUST = document({
  Effect: "Allow",
  Action: "sts:AssumeRole",
  Principal: { Service: "ec2.amazonaws.com" },
});
const allow = (Action, Resource, rest = {}) => document({ Effect: "Allow", Action, Resource, ...rest });
const inTerraform = (source) => verdict(lintFiles({ "main.tf": source }).findings);
const encoded = (action, resource, rest = "") =>
  `jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "${action}", Resource = ${resource}, ${rest} }] })`;

describe("a reference of the wrong kind", () => {
  test("a queue's URL is no resource", () => {
    const Policy = managed(allow("sqs:SendMessage", { Ref: "Queue" }));
    expect(verdict(lintStack({ Queue: { Type: "AWS::SQS::Queue" }, Policy }))).toBe("error invalid-policy");
  });

  test("a bucket's ARN needs Fn::Sub", () => {
    const Policy = managed(allow("s3:PutObject", "${Bucket.Arn}/*"));
    expect(verdict(lintStack({ Bucket: { Type: "AWS::S3::Bucket" }, Policy }))).toBe("error invalid-policy");
  });

  test("a role's generated name is no principal", () => {
    const Target = role(
      document({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: { Ref: "Caller" } } }),
    );
    expect(verdict(lintStack({ Caller: role(TRUST), Target }))).toBe("error invalid-trust-policy");
  });

  test("a bucket's name never matches an ARN operator", () => {
    const Condition = { ArnLike: { "aws:SourceArn": { Ref: "Bucket" } } };
    const Policy = managed(allow("ec2:DescribeTags", "*", { Condition }));
    expect(verdict(lintStack({ Bucket: { Type: "AWS::S3::Bucket" }, Policy }))).toBe(
      "warning invalid-condition",
    );
  });

  test.each([
    ["warning resource-mismatch", encoded("lambda:InvokeFunction", "aws_lambda_function.f.invoke_arn")],
    ["warning resource-mismatch", encoded("execute-api:Invoke", '"${aws_api_gateway_rest_api.a.arn}/*/*"')],
    ["", encoded("execute-api:Invoke", '"${aws_api_gateway_rest_api.a.execution_arn}/*/*"')],
    ["warning resource-mismatch", encoded("s3:PutObject", '"arn:aws:s3:::${var.bucket_arn}/*"')],
    ["", encoded("s3:PutObject", '"arn:aws:s3:::${var.bucket}/*"')],
    ["warning invalid-policy", encoded("s3:PutObject", '"arn:aws:s3:::{var.bucket}/*"')],
    ["error invalid-policy", "aws_lambda_function.f.arn"],
    ["error invalid-policy", `jsonencode(${encoded("ec2:DescribeTags", '"*"')})`],
  ])("%s: %s", (expected, policy) => {
    const source = `variable "bucket" {}
      variable "bucket_arn" {}
      resource "aws_lambda_function" "f" { function_name = "f" }
      resource "aws_api_gateway_rest_api" "a" { name = "a" }
      resource "aws_iam_policy" "p" {\n policy = ${policy}\n}`;
    expect(inTerraform(source)).toBe(expected);
  });
});

test.each([
  ["error invalid-policy", "arn:aws:s3:eu-west-1:111122223333:reports/*"],
  ["", "arn:aws:s3:eu-west-1:111122223333:accesspoint/reports/object/*"],
])("%s: the resource %s", (expected, Resource) => {
  expect(verdict(inIdentityPolicy({ Resource }))).toBe(expected);
});

test.each([
  ["error", { AWS: `arn:aws:iam::${ACCOUNT}:role/arn:aws:iam::${ACCOUNT}:role/ci` }],
  ["error", { "Fn::Sub": "AWS:${AWS::StackName}" }],
  ["error", [{ Service: "ec2.amazonaws.com" }]],
  ["error", { AWS: ACCOUNT, Condition: { Bool: { "aws:MultiFactorAuthPresent": true } } }],
  ["warning", { Service: "rds.monitoring.amazonaws.com" }],
])("%s: the principal %j", (level, Principal) => {
  expect(verdict(inTrustPolicy({ Principal }))).toBe(`${level} invalid-trust-policy`);
});

test.each([
  ["error invalid-trust-policy", { sub: "repo:acme/site.git:*" }],
  ["error invalid-trust-policy", { sub: "repo:acme/site:ref:refs/head/main" }],
  ["warning invalid-trust-policy", { sub: "repo:acme/site:pull_request:*" }],
  ["", { sub: "repo:acme/site:pull_request:job_workflow_ref:acme/ci/*" }],
  ["error invalid-trust-policy", { sub: "repo:acme/site:*", aud: "repo:acme/site:*" }],
])("%s: the claims %j", (expected, claims) => {
  const issuer = "token.actions.githubusercontent.com";
  const StringLike = Object.fromEntries(
    Object.entries(claims).map(([claim, value]) => [`${issuer}:${claim}`, value]),
  );
  const Principal = { Federated: `arn:aws:iam::${ACCOUNT}:oidc-provider/${issuer}` };
  expect(
    verdict(inTrustPolicy({ Action: "sts:AssumeRoleWithWebIdentity", Principal, Condition: { StringLike } })),
  ).toBe(expected);
});

test.each([
  ["warning unknown-managed-policy", "AmazonS3ReadOnlyAccess"],
  ["warning unknown-managed-policy", "arn:aws:iam:aws:policy/AmazonS3ReadOnlyAccess"],
  ["warning unknown-managed-policy", "arn:aws:iam::aws:service-role/AWSLambdaBasicExecutionRole"],
  [
    "warning unknown-managed-policy",
    `arn:aws:iam::${ACCOUNT}:policy/service-role/AWSLambdaBasicExecutionRole`,
  ],
  ["", `arn:aws:iam::${ACCOUNT}:policy/ReadOnlyAccess`],
])("%s: attaching %s", (expected, arn) => {
  expect(verdict(lintStack({ Role: role(TRUST, { ManagedPolicyArns: [arn] }) }))).toBe(expected);
});

describe("resource policies", () => {
  const PARTNER = 'Principal = { AWS = "444455556666" }';
  const bucketPolicy = (name, bucket) =>
    `resource "aws_s3_bucket_policy" "${name}" {\n bucket = "${bucket}"\n policy = ${encoded("s3:GetObject", `"arn:aws:s3:::${bucket}/${name}"`, PARTNER)}\n}\n`;

  test("two on one bucket replace each other", () => {
    expect(inTerraform(bucketPolicy("a", "logs") + bucketPolicy("b", "logs"))).toBe(
      "warning conflicting-attachment",
    );
    expect(inTerraform(bucketPolicy("a", "logs") + bucketPolicy("b", "site"))).toBe("");
  });

  test("a topic's cannot allow creating topics", () => {
    const source = `resource "aws_sns_topic" "t" {\n policy = ${encoded("sns:CreateTopic", '"*"', PARTNER)}\n}`;
    expect(inTerraform(source)).toBe("error invalid-policy");
  });
});

describe("sizes", () => {
  const buckets = (count) =>
    Array.from({ length: count }, (_, index) => `arn:aws:s3:::quarterly-reports-${index}/*`);

  test("an inline policy of a user that is declared elsewhere", () => {
    const Properties = { PolicyName: "p", Users: ["ci"], PolicyDocument: allow("s3:PutObject", buckets(80)) };
    expect(verdict(lintStack({ Policy: { Type: "AWS::IAM::Policy", Properties } }))).toBe(
      "error policy-too-large",
    );
  });

  test.each([
    ["error policy-too-large", "RESOURCE_CONTROL_POLICY", "*"],
    ["", "SERVICE_CONTROL_POLICY", undefined],
  ])("%s: 7,000 characters in a %s", (expected, Type, Principal) => {
    const Content = allow("s3:PutObject", buckets(185), { Effect: "Deny", Principal });
    expect(
      verdict(lintStack({ Policy: { Type: "AWS::Organizations::Policy", Properties: { Type, Content } } })),
    ).toBe(expected);
  });
});
