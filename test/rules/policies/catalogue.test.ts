import { describe, expect, test } from "vitest";
import { managedPolicy, managedPolicyNames } from "../../../src/iam/catalogue.ts";
import { lintFiles } from "../../support/index.ts";
import {
  ACCOUNT,
  document,
  inBucketPolicy,
  inIdentityPolicy,
  lintStack,
  managed,
  role,
  verdict,
} from "../../support/policies.ts";

describe("unknown-action", () => {
  test.each([
    ["glue:GetDatbase", "glue:GetDatabase"],
    ["ec2:ReadTags", "ec2:DescribeTags"],
    ["ec2:Descibe*", "ec2:Describe*"],
    ["s3:ListObjectsV2", "s3:ListBucket"],
    ["s3:PutBucketLifecycleConfiguration", "s3:PutLifecycleConfiguration"],
    ["sqs:SendMessageBatch", "sqs:SendMessage"],
    ["efs:ClientWrite", "elasticfilesystem:ClientWrite"],
    ["cloudwatch:PutLogEvents", "logs:PutLogEvents"],
    ["secretmanager:ListSecrets", "secretsmanager:ListSecrets"],
    ["sns: Publish", "sns:Publish"],
  ])("%s suggests %s", (Action, meant) => {
    expect(inIdentityPolicy({ Action, Resource: "*" })).toMatchObject([
      { rule: "unknown-action", help: expect.stringContaining(meant) },
    ]);
  });

  test.each(["SNS:Receive", "eks:Get*", "budgets:DescribeBudgets"])("passes %s", (Action) => {
    expect(inIdentityPolicy({ Action, Resource: "*" })).toEqual([]);
  });

  test("gives one finding for each typo, and one for a wrong prefix", () => {
    expect(inIdentityPolicy({ Action: ["s3:GetObjekt", "s3:PutObjekt"] })).toHaveLength(2);
    expect(inIdentityPolicy({ Action: ["efs:ClientMount", "efs:ClientWrite"] })).toHaveLength(1);
  });

  test.each([
    ["ec2:SetDesiredCapacity", "did you mean autoscaling:SetDesiredCapacity?"],
    ["glue:BatchGetTable", "correct or remove it"],
  ])("for %s, says: %s", (Action, help) => {
    expect(inIdentityPolicy({ Action, Resource: "*" })[0].help).toContain(help);
  });
});

describe("unknown-managed-policy", () => {
  const trust = document({
    Effect: "Allow",
    Action: "sts:AssumeRole",
    Principal: { Service: "ec2.amazonaws.com" },
  });
  const attaching = (name) =>
    lintStack({
      Role: role(trust, {
        ManagedPolicyArns: [{ "Fn::Sub": `arn:\${AWS::Partition}:iam::aws:policy/${name}` }],
      }),
    });

  test.each([
    ["AWSLambda_FullAccesss", "policy/AWSLambda_FullAccess?"],
    ["AWSLambdaFullAccess", "policy/AWSLambda_FullAccess"],
    ["service-role/AmazonS3ReadOnlyAccess", "policy/AmazonS3ReadOnlyAccess"],
    ["team-reports", "your account"],
  ])("%s", (name, help) => {
    expect(attaching(name)).toMatchObject([
      { rule: "unknown-managed-policy", help: expect.stringContaining(help) },
    ]);
  });
});

describe("resource-mismatch", () => {
  test.each([
    { Resource: "arn:aws:s3:::reports" },
    { Action: ["s3:GetObject", "s3:ListBucket"] },
    { Resource: "arn:aws:s3:::arn:aws:s3:::reports/*" },
    { Action: "ec2:DescribeInstances", Resource: "arn:aws:ec2:*:*:instance/*" },
    { Action: "cloudfront:CreateInvalidation" },
    { Effect: "Deny", Resource: "arn:aws:s3:::reports" },
    { Action: "kms:Decrypt", Resource: `arn:aws:kms:eu-west-1:${ACCOUNT}:alias/app` },
    { Action: "sqs:SendMessage", Resource: `arn:aws:sqs::${ACCOUNT}:jobs` },
    { Action: "ecr:GetAuthorizationToken", Resource: `arn:aws:ecr:eu-west-1:${ACCOUNT}:repository/app` },
    { Action: "dynamodb:GetRecords", Resource: `arn:aws:sqs:eu-west-1:${ACCOUNT}:jobs` },
  ])("warns of %j", (change) => {
    expect(verdict(inIdentityPolicy(change))).toBe("warning resource-mismatch");
  });

  test.each([
    { Action: ["s3:GetObject", "s3:ListBucket"], Resource: "arn:aws:s3:::reports*" },
    { Action: "s3:ListAllMyBuckets", Resource: "arn:aws:s3:::*" },
    { Action: "logs:PutLogEvents", Resource: `arn:aws:logs:eu-west-1:${ACCOUNT}:log-group:app:*` },
    { Action: "eks:CreateCluster", Resource: `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/dev` },
    { Resource: "_S3_BUCKET_ARN_/*" },
    { Action: "logs:PutLogEvents", Resource: "arn:aws:logs:*:*:/aws-glue/*" },
  ])("passes %j", (change) => {
    expect(inIdentityPolicy(change)).toEqual([]);
  });

  test("passes a surplus action that another statement grants", () => {
    expect(
      inIdentityPolicy(
        { Action: ["s3:GetObject", "s3:ListBucket"] },
        { Action: "s3:ListBucket", Resource: "arn:aws:s3:::reports" },
      ),
    ).toEqual([]);
  });

  test.each([{ Resource: "arn:aws:s3:::reports" }, { Resource: "arn:aws:s3:::invoices/*" }])(
    "S3 rejects %j",
    (change) => {
      expect(verdict(inBucketPolicy(change))).toBe("error resource-mismatch");
    },
  );

  test("a bucket's ARN is still one when it rests on a default", () => {
    const source = `variable "more" { default = [] }
    resource "aws_s3_bucket" "logs" { bucket = "logs" }
    resource "aws_iam_policy" "list" {
      policy = jsonencode({ Version = "2012-10-17", Statement = { Effect = "Allow", Action = "s3:ListBucket", Resource = sort(concat([aws_s3_bucket.logs.arn], var.more)) } })
    }`;
    expect(lintFiles({ "main.tf": source }).findings).toEqual([]);
  });

  test("a bucket is itself in any partition", () => {
    expect(inBucketPolicy({ Resource: "arn:aws-test:s3:::reports/*" })).toEqual([]);
  });

  test("a bucket's ARN is not an object's, whatever its name; a parameter may be either", () => {
    const reading = (Resource) =>
      verdict(
        lintStack(
          {
            Bucket: { Type: "AWS::S3::Bucket", Properties: { BucketName: { "Fn::Sub": "app-${Path}" } } },
            Policy: managed(document({ Effect: "Allow", Action: "s3:GetObject", Resource })),
          },
          { Parameters: { Path: { Type: "String" } } },
        ),
      );
    expect(reading({ "Fn::GetAtt": "Bucket.Arn" })).toBe("warning resource-mismatch");
    expect(reading({ "Fn::Sub": "arn:aws:s3:::${Path}" })).toBe("");
  });
});

test("none of AWS's managed policies is invalid or names an unknown action", { timeout: 120_000 }, () => {
  const documents = managedPolicyNames().flatMap((name) => managedPolicy(name).document ?? []);
  const findings = lintStack(
    Object.fromEntries(documents.map((policy, index) => [`Policy${index}`, managed(policy)])),
  );
  const rulesAt = (level) =>
    new Set(findings.filter((finding) => finding.level === level).map(({ rule }) => rule));
  expect(documents.length).toBeGreaterThan(1500);
  // AWS is not held to the quota of its customers' policies.
  expect(rulesAt("error")).toEqual(new Set(["over-broad-action", "policy-too-large"]));
  expect([...rulesAt("warning")].filter((rule) => /^(?:invalid|unknown|duplicate)-/.test(rule))).toEqual([]);
});
