import { describe, expect, test } from "vitest";
import { areAlternatives } from "../../../src/source/site.ts";
import { lintFiles, loadFiles } from "../../support/index.ts";
import { existingRole, newFunction, newRole, plan, rawState } from "./plans.ts";

const broken = plan([newRole("aws_iam_role.r", "ec2"), newFunction("aws_iam_role.r.arn", "aws_iam_role.r")]);
const LOG = '{"@level":"info","@message":"Terraform 1.15.5","@module":"terraform.ui"}\n{"@level":"info"}\n';
const BINARY = "PK\u0003\u0004\u0014\0\b\0tfplan\0";

describe("what is not the JSON of a plan", () => {
  test.each([
    ["a log", LOG, /log of `terraform plan -json`/],
    ["a binary plan", BINARY, /binary Terraform plan/],
    ["nothing", "\n", /empty/],
    ["a part", broken.slice(0, 200), /cut off/],
    ["text for people", "\nTerraform will perform the following actions:\n", /for people/],
    ["a wrapper's output", `[command]/bin/terraform-bin show -json\n${broken}`, /wrapper/],
  ])("%s is named, and loses no other finding", (_, text, cause) => {
    const { findings } = lintFiles({ "plan.json": text, "other/plan.json": broken });
    expect(findings.map(({ rule }) => rule).toSorted()).toEqual(["service-not-trusted", "unreadable-file"]);
    const { message, help } = findings.find(({ rule }) => rule === "unreadable-file")!;
    expect(message).toMatch(cause);
    expect(help).toMatch(/terraform show -json|terraform_wrapper/);
  });

  test("leftovers of a working folder are skipped unless named", () => {
    const files = { tfplan: BINARY, "run.jsonl": LOG, "terraform.tfstate": "" };
    const { findings, summary } = lintFiles(files);
    expect([findings.length, summary.skipped.length]).toEqual([0, 3]);
    expect(lintFiles(files, { paths: ["tfplan"] }).findings.map(({ rule }) => rule)).toEqual([
      "unreadable-file",
    ]);
  });

  test("other JSON of Terraform's is ignored", () => {
    const { findings, summary } = lintFiles({
      "validate.json": '{"format_version":"1.0","valid":true}',
      "backend.tfstate": '{"version":3,"lineage":"0","backend":{},"modules":[]}',
      "plan.json": '{"name":"premium","price":3}',
    });
    expect([findings, summary.files, summary.skipped]).toEqual([[], 0, []]);
  });
});

test.each([
  [
    "indented, with CRLF and a byte-order mark",
    `\uFEFF${JSON.stringify(JSON.parse(broken), undefined, 2).replaceAll("\n", "\r\n")}`,
  ],
  ["as UTF-16", Buffer.from(`\uFEFF${broken}`, "utf16le")],
  [
    "with its keys in another order",
    JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(broken)).toReversed())),
  ],
])("a plan %s reads alike", (_, text) => {
  expect(lintFiles({ "out.json": text }).findings.map(({ rule }) => rule)).toEqual(["service-not-trusted"]);
});

test("a finding names the address and points at the attribute, and the file is concealed", () => {
  const [finding] = lintFiles({}, { paths: ["-"], stdin: broken }).findings;
  expect(finding?.message).toContain("aws_lambda_function.f");
  expect(broken.slice(0, finding!.column - 1)).toMatch(/"role":$/);
  const spans = loadFiles({ "plan.json": broken }).workspace.concealed.get("/repo/plan.json");
  expect(spans).toMatchObject([{ start: 0, end: broken.length }]);
});

test("a backup of state is read only when named", () => {
  const files = { "terraform.tfstate.backup": rawState({ "aws_iam_role.r": existingRole("r") }) };
  expect(loadFiles(files).deployments).toHaveLength(0);
  expect(loadFiles(files, { paths: Object.keys(files) }).deployments).toHaveLength(1);
});

describe("several pictures of one root", () => {
  const role = existingRole("app");
  const source = `provider "aws" { allowed_account_ids = ["111122223333"] }
resource "aws_iam_role" "app" {
  name               = "app"
  assume_role_policy = ${JSON.stringify(role.assume_role_policy)}
}`;

  test("never meet, wherever they are kept", () => {
    const files = {
      "envs/prod/main.tf": source,
      "envs/prod/terraform.tfstate.d/blue/terraform.tfstate": rawState({ "aws_iam_role.app": role }),
      "plans/prod.json": plan([
        { address: "aws_iam_role.app", actions: ["no-op"], before: role, after: role },
      ]),
    };
    const { deployments } = loadFiles(files);
    expect(deployments).toHaveLength(3);
    for (const first of deployments)
      for (const second of deployments) expect(areAlternatives(first, second)).toBe(first !== second);
    expect(lintFiles(files).findings).toEqual([]);
  });

  test("manifests in the same folder meet each of them", () => {
    const { findings } = lintFiles({
      "main.tf": source,
      "terraform.tfstate": rawState({ "aws_iam_role.app": role }),
      "account.yaml": `apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a, annotations: {eks.amazonaws.com/role-arn: "${role.arn}"}}`,
    });
    expect(findings.map(({ rule }) => rule)).toEqual(["service-account-not-trusted"]);
  });

  test("plans of different roots do meet, though in one folder", () => {
    const lambda = { address: "aws_lambda_function.f", after: { role: role.arn } };
    const { findings } = lintFiles({
      "plans/iam.json": plan([
        { address: "aws_iam_role.app", actions: ["no-op"], before: role, after: role },
      ]),
      "plans/app.json": plan([lambda]),
    });
    expect(findings.map(({ rule }) => rule)).toEqual(["service-not-trusted"]);
  });
});
