import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesIn, lintFiles } from "../../support/index.ts";

const fixtures = join(import.meta.dirname, "../../../fixtures");

const pairs = readdirSync(fixtures, { withFileTypes: true })
  .filter((group) => group.isDirectory())
  .flatMap((group) => readdirSync(join(fixtures, group.name)).map((name) => `${group.name}/${name}`))
  .flatMap((name) => ["bad", "good"].map((side) => [name, side] as const))
  .filter(([name, side]) => existsSync(join(fixtures, name, "source", side)));

/** A plan records who made it, which the source leaves to the config. */
const DEPLOYER = `accounts: [{ id: "111122223333", paths: ["**"] }]
deployers: ["arn:aws:iam::111122223333:role/atlantis"]`;

const faultsIn = (files: Parameters<typeof lintFiles>[0]) =>
  [...new Set(lintFiles(files).findings.map(({ level, rule }) => `${level} ${rule}`))].toSorted();

test.each(pairs)("the source of %s/%s shows what its plan shows", (name, side) => {
  const config = name.includes("creator") ? { ".iam-lint.yaml": DEPLOYER } : {};
  const source = { ...filesIn(join(fixtures, name, "source", side)), ...config };
  expect(faultsIn(source)).toEqual(faultsIn(filesIn(join(fixtures, name, side))));
});
