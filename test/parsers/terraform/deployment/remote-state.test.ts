import { expect, test } from "vitest";
import { evaluated, probe } from "../evaluated.ts";

const WRITER =
  'resource "aws_iam_role" "ci" { name = "ci" }\noutput "role" { value = aws_iam_role.ci.name }\n';
const S3 = 'terraform {\nbackend "s3" {\nbucket = "state"\nkey = "iam"\n}\n}';

const read = (backend: string, settings: string) =>
  evaluated({
    "iam/main.tf": WRITER + backend,
    "app/main.tf": `data "terraform_remote_state" "iam" {\n${settings}\n}${probe("data.terraform_remote_state.iam.outputs.role")}`,
  }).value("probe.it", "value");

test.each([
  [S3, 'backend = "s3"\nconfig = { bucket = "state", key = "iam" }'],
  ["", 'backend = "local"\nconfig = { path = "../iam/terraform.tfstate" }'],
  [
    'terraform {\ncloud {\nworkspaces { name = "iam" }\n}\n}',
    'backend = "remote"\nconfig = { workspaces = { name = "iam" } }',
  ],
])("reads the outputs of the root with the backend %j", (backend, settings) => {
  expect(read(backend, settings)).toMatchObject({
    literal: "ci",
    ref: { address: "aws_iam_role.ci" },
  });
  expect(read(backend, settings)?.assumes).toBeUndefined();
});

test("another bucket is another state, and an unstated one only suggests", () => {
  expect(read(S3, 'backend = "s3"\nconfig = { bucket = "other", key = "iam" }')?.kind).toBe("unknown");
  expect(read(S3, 'backend = "s3"\nconfig = { key = "iam" }')?.assumes).toHaveLength(1);
});
