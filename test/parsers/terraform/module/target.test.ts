import { expect, test } from "vitest";
import { evaluated } from "../evaluated.ts";

test.each([
  ['module.m.probe.it["a.b"]', [true, false]],
  ["module.m.probe.it[each.key]", [true, true]],
  ['module.other.probe.it["a.b"]', [false, false]],
])("an import to %s", (target, expected) => {
  const { resources } = evaluated({
    "main.tf": `module "m" { source = "./m" }\nimport { to = ${target} }`,
    "m/main.tf": 'resource "probe" "it" { for_each = toset(["a.b", "c"]) }',
  });
  expect(resources.map(({ imported }) => imported)).toEqual(expected);
});
