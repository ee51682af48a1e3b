import { expect, test } from "vitest";
import { stringAt } from "../../../../src/value/access.ts";
import { decide } from "../../../../src/value/decide.ts";
import { evaluated, probe } from "../evaluated.ts";

const role = (repeat: string, name = '"ci"') =>
  `\nresource "aws_iam_role" "x" {\n  ${repeat}\n  name = ${name}\n}\n`;

test("count and for_each give addressed instances", () => {
  expect(evaluated(role("count = 0")).addresses).toEqual([]);
  expect(evaluated(role("count = 2", '"n${count.index}"')).read("aws_iam_role.x[1]", "name")).toBe("n1");
  expect(evaluated(role('for_each = { a = "b" }', "each.value")).read('aws_iam_role.x["a"]', "name")).toBe(
    "b",
  );
});

test.each([
  "aws_iam_role.x[0].name",
  "one(aws_iam_role.x[*].name)",
  "try(aws_iam_role.x[0].name, null)",
  'join("", aws_iam_role.x.*.name)',
])("%s reaches an instance under the same undecided switch", (reference) => {
  const { value, one } = evaluated(`variable "on" {}${role("count = var.on ? 1 : 0")}
resource "probe" "it" {
  count = var.on ? 1 : 0
  value = ${reference}
}`);
  expect(value("probe.it[0]", "value")?.ref?.address).toBe("aws_iam_role.x[0]");
  expect(decide(one("aws_iam_role.x[0]").guard).answer).toBe("unknown");
});

test("an undecidable for_each gives one instance, which a loop over the same thing reaches", () => {
  const { addresses, value } = evaluated(`variable "teams" {}${role("for_each = var.teams", "each.key")}
resource "probe" "it" {
  for_each = var.teams
  value    = aws_iam_role.x[each.key].arn
}
resource "probe" "chained" {
  for_each = aws_iam_role.x
  value    = each.value.arn
}`);
  expect(addresses).toEqual(["aws_iam_role.x[*]", "probe.it[*]", "probe.chained[*]"]);
  expect(value("probe.it[*]", "value")?.ref?.address).toBe("aws_iam_role.x[*]");
  expect(value("probe.chained[*]", "value")?.ref?.address).toBe("aws_iam_role.x[*]");
});

test("what an empty default leaves out exists as switched off", () => {
  const { one } = evaluated(`variable "teams" { default = {} }${role("for_each = var.teams")}`);
  expect(decide(one("aws_iam_role.x[*]").guard)).toMatchObject({
    answer: "no",
    assumes: [{ message: "variable teams keeps its default" }],
  });
});

test("dynamic blocks nest, rename their iterator and mix with written ones", () => {
  const { read } = evaluated(`resource "probe" "it" {
  rule { n = "first" }
  dynamic "rule" {
    for_each = { a = [1, 2] }
    iterator = it
    content {
      n = it.key
      dynamic "port" {
        for_each = it.value
        content { n = port.value }
      }
    }
  }
}`);
  expect(read("probe.it", "rule")).toEqual([{ n: "first" }, { n: "a", port: [{ n: 1 }, { n: 2 }] }]);
});

test("an unknown workspace gives guarded choices", () => {
  const { read } = evaluated(probe('terraform.workspace == "prod" ? "a" : "b"'));
  expect(read("probe.it", "value")).toEqual({ either: ["a", "b"] });
});

test("too many instances are refused, and the rest is kept", () => {
  const { addresses, workspace } = evaluated(role("count = 1000000000") + probe("1"));
  expect(addresses).toEqual(["probe.it"]);
  expect(JSON.stringify([...workspace.unreadable.values()])).toContain("limit of 10000 instances");
});

test("a default that switches a block off settles nothing inside it", () => {
  const { value } =
    evaluated(`variable "addon" { default = { enabled = false, prefixed = false, irsa = true } }
locals { role = var.addon.enabled && var.addon.irsa && !var.addon.prefixed ? "ci" : "" }
resource "probe" "it" {
  count = var.addon.enabled ? 1 : 0
  value = local.role
}`);
  expect(stringAt(value("probe.it[0]", "value"))).toBe("ci");
});

test("the items of an unknown set are their own keys", () => {
  const { value } = evaluated(`variable "teams" { type = set(string) }${role("for_each = var.teams")}
resource "probe" "it" {
  for_each = var.teams
  value    = aws_iam_role.x[each.value].arn
}`);
  expect(value("probe.it[*]", "value")?.ref?.address).toBe("aws_iam_role.x[*]");
});

test("a deployment that grows past its limit keeps one instance of each block", () => {
  const { addresses, workspace } = evaluated({
    "main.tf": `module "m" {\n  source = "./m"\n  count = 10000\n}${probe("1")}`,
    "m/main.tf": 'resource "probe" "many" { count = 10000 }',
  });
  expect(addresses).toEqual(["probe.it", "module.m[0].probe.many[0]"]);
  expect(JSON.stringify([...workspace.unreadable.values()])).toContain("limit of 50000");
});
