import { expect, test } from "vitest";
import { evaluated, probe } from "../evaluated.ts";

test.each(["[value]", '["value"]', "all"])(
  "a reference to an argument under ignore_changes = %s is unknown",
  (ignored) => {
    const { read } = evaluated(`resource "aws_ssm_parameter" "x" {
  name  = "account"
  value = "to be set"
  lifecycle { ignore_changes = ${ignored} }
}${probe("[aws_ssm_parameter.x.name, aws_ssm_parameter.x.value]")}`);
    expect(read("probe.it", "value")).toEqual(["account", "‹aws_ssm_parameter.x.value›"]);
  },
);

test("a policy whose changes are ignored is only suggested", () => {
  const { value } = evaluated(`resource "aws_iam_role" "x" {
  name               = "ci"
  assume_role_policy = "{}"
  lifecycle { ignore_changes = [assume_role_policy] }
}`);
  expect(value("aws_iam_role.x", "assume_role_policy")?.assumes).toHaveLength(1);
  expect(value("aws_iam_role.x", "name")?.assumes).toBeUndefined();
});

test("a nested block may have attributes that only an apply tells", () => {
  const { value } = evaluated(
    `resource "a" "x" {\n  config { n = 1 }\n}${probe('try(a.x.config[0].id, "none")')}`,
  );
  expect(value("probe.it", "value")).not.toMatchObject({ literal: "none" });
});
