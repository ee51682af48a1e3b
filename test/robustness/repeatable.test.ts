import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "../../src/value/limits.ts";
import { git, folderWith, iamLint, PACKAGE } from "../support/command.ts";
import { filesIn } from "../support/index.ts";

test("output is the same from run to run, from any folder, in any locale and whichever file was written first", () => {
  const files = Object.entries(filesIn(join(PACKAGE, "fixtures"))).filter(
    ([path]) => path.includes("/bad/") && !/\.iam-lint|rules\.d/.test(path),
  );
  const [first = "", second = ""] = [files, files.toReversed()].map((each) =>
    folderWith(Object.fromEntries(each)),
  );
  for (const folder of [first, second]) git(folder, "init");
  const report = (folder: string, env = {}) => iamLint(folder, ["--verbose"], { env });
  const expected = report(first);
  expect([expected.status, expected.stderr]).toEqual([1, ""]);
  expect(report(second, { LC_ALL: "tr_TR.UTF-8", TZ: "Pacific/Auckland" })).toEqual(expected);
  // This format gives paths from the repository's root.
  const sarif = (cwd: string, path: string) => iamLint(cwd, ["--format", "sarif", path]).stdout;
  expect(sarif(join(first, "eks"), "..")).toBe(sarif(first, "."));
});

test("the docs state every limit", () => {
  const page = readFileSync(join(PACKAGE, "docs/limits.md"), "utf8");
  const stated = [...page.matchAll(/\| ([\d,]+)( MiB)? \|$/gm)].map(
    ([, digits = "", unit]) => Number(digits.replaceAll(",", "")) * (unit === undefined ? 1 : 2 ** 20),
  );
  expect(stated).toEqual(Object.values(limits));
});
