import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, folderWith, iamLint, reportOf, repositoryWith } from "../support/command.ts";
import { brief } from "../support/index.ts";
import {
  BROKEN,
  BROKEN_FINDING,
  HOLDING,
  irsaRole,
  policyTemplate,
  serviceAccount,
} from "../support/samples.ts";

test("the exit status follows --fail-on", () => {
  const warned = folderWith({ "t.yaml": policyTemplate("sqs:*") });
  const statuses = ["error", "warning", "note", "never"].map(
    (level) => iamLint(warned, ["--fail-on", level]).status,
  );
  expect(statuses).toEqual([0, 1, 1, 0]);
  expect([iamLint(folderWith(HOLDING)).status, iamLint(folderWith(BROKEN)).status]).toEqual([0, 1]);
});

test.for([
  ["missing", "missing: no such file or folder"],
  ["--fromat json", 'unknown option --fromat; did you mean "--format"?'],
  ["--format yaml", 'unknown format "yaml"'],
  ["--since --verbose", "--since needs a value"],
  ["--fail-on high", "--fail-on must be one of error, warning, note, never"],
  ["--output out.sarif", "--output takes FORMAT=FILE"],
  ["--update-baseline", "--update-baseline needs --baseline FILE"],
  ["--baseline none.json", "none.json: no such baseline"],
  ["explain unknown-rol", 'did you mean "unknown-role"?'],
  ["-", "standard input is empty"],
  ["docs", "found no CloudFormation, Terraform or Kubernetes file"],
])("`%s` exits 2 with one line", ([args = "", message = ""]) => {
  const { status, stdout, stderr } = iamLint(
    folderWith({ ...HOLDING, "docs/a.yaml": "a: 1" }),
    args.split(" "),
  );
  expect([status, stdout, stderr.split("\n").length]).toEqual([2, "", 2]);
  expect(stderr).toContain(message);
});

test("reads standard input beside a folder", () => {
  const run = iamLint(folderWith({ "main.tf": irsaRole("other") }), ["-", "."], {
    input: serviceAccount("apps"),
  });
  expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining("┌─ <stdin>:7:33") });
});

test("writes several formats in one run", () => {
  const folder = folderWith(BROKEN);
  const { stdout } = iamLint(folder, ["--output", "json=out/a.json", "--output", "junit=out/b.xml"]);
  expect(stdout).toContain("1 error in 2 files");
  expect(JSON.parse(readFileSync(join(folder, "out/a.json"), "utf8")).findings.map(brief)).toEqual([
    BROKEN_FINDING,
  ]);
  expect(readFileSync(join(folder, "out/b.xml"), "utf8")).toContain('failures="1"');
});

test("only paths depend on the working directory", () => {
  const folder = repositoryWith({
    ...BROKEN,
    "k8s/t.yaml": policyTemplate(),
    "iam/t.yaml": policyTemplate(),
  });
  const below = join(folder, "k8s");
  const prints = (report: { findings: { fingerprint: string; rule: string }[] }) =>
    report.findings.map(({ fingerprint }) => fingerprint);
  expect(prints(reportOf(below, ".."))).toEqual(prints(reportOf(folder)));
  expect(iamLint(below, ["..", "--format", "sarif"]).stdout).toBe(
    iamLint(folder, ["--format", "sarif"]).stdout,
  );
});

test("colours a pipe only when asked, and NO_COLOR wins", () => {
  const folder = folderWith(BROKEN);
  const coloured = [{}, { FORCE_COLOR: "1" }, { FORCE_COLOR: "1", NO_COLOR: "1" }].map((env) =>
    iamLint(folder, [], { env }).stdout.includes("\u001B["),
  );
  expect(coloured).toEqual([false, true, false]);
});

test("a closed pipe is no crash", async () => {
  const child = spawn(process.execPath, [BIN], { cwd: folderWith(BROKEN) });
  child.stdout.destroy();
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  expect([status, stderr]).toEqual([1, []]);
});

test("lists and explains rules, and tells its version", () => {
  const folder = folderWith();
  expect(iamLint(folder, ["rules"]).stdout).toMatch(/^unused-suppression +note +A suppression/m);
  expect(iamLint(folder, ["explain", "unreadable-file"]).stdout).toMatch(/^# unreadable-file\n[^]*## Fix/);
  expect(iamLint(folder, ["--version"]).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});
