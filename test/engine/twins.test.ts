import { expect, test } from "vitest";
import { rawState } from "../parsers/terraform-json/plans.ts";
import { lintFiles } from "../support/index.ts";

const policy = (Action: string) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });
const source = (action: string) => `variable "action" { default = "*" }
resource "aws_iam_policy" "ops" {
  policy = jsonencode(${policy("?").replace('"?"', action)})
}`;
const state = rawState({ "aws_iam_policy.ops": { name: "ops", policy: policy("*") } });
const found = (action: string, paths?: string[]) =>
  lintFiles({ "main.tf": source(action), "terraform.tfstate": state }, { paths }).findings.map(
    ({ level, file }) => `${level} ${file}`,
  );

test("a fault in both the source and its state is reported in the source", () => {
  expect(found('"*"')).toEqual(["error main.tf"]);
  expect(found('"*"', ["terraform.tfstate"])).toEqual(["error main.tf"]);
});

test("a fault that only the state proves, or has, is reported there", () => {
  expect(found("var.action")).toEqual(["error terraform.tfstate"]);
  expect(found('"s3:ListAllMyBuckets"')).toEqual(["error terraform.tfstate"]);
});
