import { expect, test } from "vitest";
import { evaluated, plain } from "../evaluated.ts";

const documentOf = (body: string, rest = "") =>
  plain(
    evaluated(`data "aws_iam_policy_document" "it" {\n${body}\n}\n${rest}`)
      .one("data.aws_iam_policy_document.it")
      .output?.("json"),
  );

const withStatements = (...Statement: unknown[]) => ({ Version: "2012-10-17", Statement });

test("spells a statement as IAM does, merging principals and conditions of one kind", () => {
  const body = `statement {
    sid           = ""
    actions       = ["s3:GetObject", "s3:GetObject"]
    not_resources = []
    resources     = ["arn:aws:s3:::home/&{aws:username}", "arn:aws:s3:::all"]
    principals {
      type        = "AWS"
      identifiers = ["111122223333"]
    }
    principals {
      type        = "AWS"
      identifiers = ["444455556666"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceVpc"
      values   = ["a"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceVpc"
      values   = ["b"]
    }
  }`;
  expect(documentOf(body)).toEqual(
    withStatements({
      Effect: "Allow",
      Action: "s3:GetObject",
      Resource: ["arn:aws:s3:::home/${aws:username}", "arn:aws:s3:::all"],
      Principal: { AWS: ["111122223333", "444455556666"] },
      Condition: { StringEquals: { "aws:SourceVpc": ["a", "b"] } },
    }),
  );
});

test("the principal type * is the bare wildcard", () => {
  const body = 'statement {\nprincipals {\ntype = "*"\nidentifiers = ["*"]\n}\n}';
  expect(documentOf(body)).toEqual(withStatements({ Effect: "Allow", Principal: "*" }));
});

test("a statement replaces a source's by Sid, and an override replaces both", () => {
  const body = `source_policy_documents = [jsonencode({ Statement = [{ Sid = "A", Action = "a:1" }, { Sid = "B", Action = "b:1" }, { Action = "c:1" }] })]
  override_policy_documents = ["{\\"Statement\\": {\\"Sid\\": \\"B\\", \\"Action\\": \\"b:3\\"}}"]
  statement {
    sid     = "A"
    actions = ["a:2"]
  }`;
  expect(documentOf(body)).toEqual(
    withStatements(
      { Action: "c:1" },
      { Sid: "A", Effect: "Allow", Action: "a:2" },
      { Sid: "B", Action: "b:3" },
    ),
  );
});

test("an unknown override may replace any statement that has a Sid", () => {
  const body = 'override_policy_documents = [var.extra]\nstatement { sid = "A" }\nstatement {}';
  expect(documentOf(body, 'variable "extra" {}')).toEqual(
    withStatements({ maybe: [{ Sid: "A", Effect: "Allow" }] }, { Effect: "Allow" }, "‹var.extra.Statement›"),
  );
});

test("reads Terraform 0.11's blocks written as attributes", () => {
  const body =
    'statement = [{ actions = ["sts:AssumeRole"], principals = { type = "Service", identifiers = ["ec2.amazonaws.com"] } }]';
  expect(documentOf(body)).toEqual(
    withStatements({
      Effect: "Allow",
      Action: "sts:AssumeRole",
      Principal: { Service: "ec2.amazonaws.com" },
    }),
  );
});

test("the type * with another identifier stays as it is written", () => {
  const body = 'statement {\nprincipals {\ntype = "*"\nidentifiers = ["111122223333"]\n}\n}';
  expect(documentOf(body)).toEqual(withStatements({ Effect: "Allow", Principal: { "*": "111122223333" } }));
});

test("brackets round an interpolated list mean its items", () => {
  const body = 'statement { actions = ["${local.reads}", "s3:PutObject"] }';
  expect(documentOf(body, 'locals { reads = ["s3:GetObject"] }')).toEqual(
    withStatements({ Effect: "Allow", Action: ["s3:GetObject", "s3:PutObject"] }),
  );
});
