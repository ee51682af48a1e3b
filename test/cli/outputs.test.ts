import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, iamLint, repositoryWith } from "../support/command.ts";
import { HOLDING } from "../support/samples.ts";

test.for([
  ["--output", "sarif=report"],
  ["--output", "json=out/deep/report"],
  ["--baseline", "out/accepted.json", "--update-baseline"],
])("%s %s is not written through a link that leaves the repository", (args) => {
  const outside = folderWith();
  const folder = repositoryWith({
    ...HOLDING,
    report: { link: join(outside, "new") },
    out: { link: outside },
  });
  const { status, stderr } = iamLint(folder, args);
  expect([status, stderr, readdirSync(outside)]).toEqual([2, expect.stringContaining("leads outside"), []]);
});

test("a path outside the repository is written when it is named", () => {
  const outside = folderWith();
  iamLint(repositoryWith(HOLDING), ["--output", `json=${outside}/report`]);
  expect(readdirSync(outside)).toEqual(["report"]);
});

test.for<[string[], string]>([
  [["-o", "json=a", "-o", "sarif=./a"], "named twice"],
  [["-o", "json=a", "--baseline", "a"], "named twice"],
  [["-o", "json=-"], "use --format json"],
  [["--baseline", "k8s"], "k8s is not a file"],
  [["--baseline", "odd"], "findings.0.file is missing or malformed"],
  [["--baseline", "newer"], "upgrade iam-lint"],
])("%j is refused", ([args, words]) => {
  const { status, stderr } = iamLint(
    folderWith({ ...HOLDING, odd: '{"version": 1, "findings": [{}]}', newer: '{"version": 99}' }),
    args,
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
});
