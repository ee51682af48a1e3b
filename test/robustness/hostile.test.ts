import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { BIN, ENVIRONMENT, folderWith } from "../support/command.ts";
import type { Files } from "../support/index.ts";
import { BROKEN } from "../support/samples.ts";
import { HOSTILE, HOSTILE_SETTINGS } from "./hostile-inputs.ts";

/** Without its limit, none of these inputs would fit in the memory, or end in a day. */
function lintUnderCaps(files: Files) {
  return spawnSync(process.execPath, ["--max-old-space-size=384", BIN, "--verbose"], {
    cwd: folderWith({ ...BROKEN, ...files }),
    env: ENVIRONMENT,
    encoding: "utf8",
    timeout: 55_000,
  });
}

test.for(Object.entries(HOSTILE))("%s", ([, [files, told]]) => {
  const { status, stdout, stderr } = lintUnderCaps(files);
  expect([status, stderr]).toEqual([1, ""]);
  expect(stdout).toMatch(told);
  expect(stdout).toContain("error[service-account-not-trusted]: ServiceAccount apps/app");
  expect(stdout.length).toBeLessThan(100_000);
});

test.for(Object.entries(HOSTILE_SETTINGS))("%s", ([, [files, told]]) => {
  const { status, stderr } = lintUnderCaps(files);
  expect(status).toBe(2);
  expect(stderr).toMatch(/^iam-lint: \S+\.yaml:\d+: .{1,300}\n$/);
  expect(stderr).toMatch(told);
});
