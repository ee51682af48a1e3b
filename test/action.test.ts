import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { commit, ENVIRONMENT, folderWith, git, PACKAGE, repositoryWith } from "./support/command.ts";
import { BROKEN, HOLDING, policyTemplate } from "./support/samples.ts";
import { allow, stack, user } from "./support/stacks.ts";

interface Step {
  id?: string;
  run?: string;
  uses?: string;
  if?: string;
  "working-directory"?: string;
  env?: Record<string, string>;
  with?: Record<string, string>;
}

const action: {
  inputs: Record<string, { default: string }>;
  outputs: Record<string, { value: string }>;
  runs: { steps: Step[] };
} = parse(readFileSync(join(PACKAGE, "action.yml"), "utf8"));

/** Runs the action's steps as a runner would. A step that uses another action is recorded instead. */
function runAction(
  workspace: string,
  inputs: Record<string, string> = {},
  event: Record<string, string> = {},
) {
  const temp = folderWith({ summary: "" });
  const known = new Map(Object.entries(event));
  const expand = (text: string) => text.replaceAll(/\$\{\{ (\S+) \}\}/g, (_, name) => known.get(name) ?? "");
  const holds = (condition = "") =>
    [...condition.matchAll(/(\S+) ([!=])= '(.*?)'/g)].every(
      ([, name = "", sign, value]) => (known.get(name) === value) === (sign === "="),
    );
  for (const [name, input] of Object.entries(action.inputs))
    known.set(`inputs.${name}`, inputs[name] ?? expand(input.default));

  const uploads: string[] = [];
  let log = "";
  let status: number | null = 0;
  for (const step of action.runs.steps) {
    if (status !== 0 || !holds(step.if)) continue;
    if (step.run === undefined) {
      uploads.push(readFileSync(expand(step.with?.sarif_file ?? ""), "utf8"));
      continue;
    }
    writeFileSync(join(temp, "output"), "");
    const env = {
      ...ENVIRONMENT,
      GITHUB_ACTION_PATH: PACKAGE,
      GITHUB_EVENT_NAME: event["github.event_name"],
      GITHUB_SHA: event["github.sha"],
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      GITHUB_WORKSPACE: workspace,
      RUNNER_TEMP: temp,
      ...Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, expand(value)])),
    };
    const run = spawnSync("bash", ["-eo", "pipefail", "-c", step.run], {
      cwd: join(workspace, expand(step["working-directory"] ?? ".")),
      env,
      encoding: "utf8",
    });
    log += run.stdout + run.stderr;
    status = run.status;
    for (const [, name, value = ""] of readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(.*?)=(.*)$/gm)) {
      known.set(`steps.${step.id}.outputs.${name}`, value);
    }
  }
  const outputs = Object.fromEntries(
    Object.entries(action.outputs).map(([name, { value }]) => [name, expand(value)]),
  );
  return { status, log, outputs, uploads, summary: readFileSync(join(temp, "summary"), "utf8") };
}

function shallowCloneOf(origin: string) {
  const clone = folderWith();
  git(clone, "clone", "--depth=1", `file://${origin}`, ".");
  return clone;
}

test("annotates, summarises and uploads, and then fails", () => {
  const workspace = repositoryWith(BROKEN);
  const { status, log, outputs, uploads, summary } = runAction(workspace, { "upload-sarif": "true" });
  expect(status).toBe(1);
  expect(log).toMatch(/^::error file=k8s\/app.yaml,line=7/m);
  expect(summary).toContain("**1 error in 2 files.**");
  expect(outputs).toMatchObject({ errors: "1", warnings: "0", notes: "0", findings: "1" });
  expect(uploads.map((sarif) => JSON.parse(sarif).runs[0].results.length)).toEqual([1]);
  expect(git(workspace, "status", "--porcelain", "--ignored")).toBe("");
});

test("passes under fail-on never, and writes SARIF where it is told", () => {
  const workspace = repositoryWith(BROKEN);
  const run = runAction(workspace, { "fail-on": "never", "sarif-file": "out/a b.sarif", paths: "iam k8s" });
  expect(run).toMatchObject({
    status: 0,
    uploads: [],
    outputs: { errors: "1", "sarif-file": "out/a b.sarif" },
  });
  expect(existsSync(join(workspace, "out/a b.sarif"))).toBe(true);
});

test("only-new fetches the base of a shallow checkout, and leaves the checkout as it was", () => {
  const origin = repositoryWith({ ...HOLDING, "old.yaml": policyTemplate() });
  const base = git(origin, "rev-parse", "HEAD");
  commit(origin, BROKEN);
  const workspace = shallowCloneOf(origin);
  const state = () => [
    git(workspace, "count-objects", "-v"),
    readFileSync(join(workspace, ".git/shallow"), "utf8"),
  ];
  const before = state();
  const event = { "github.event.pull_request.base.sha": base };
  const { status, outputs, uploads } = runAction(
    workspace,
    { "only-new": "true", "upload-sarif": "true" },
    event,
  );
  expect([status, outputs.errors, JSON.parse(uploads[0] ?? "").runs[0].results.length]).toEqual([1, "1", 2]);
  expect(state()).toEqual(before);
});

test("only-new does not blame a pull request for what its base gained meanwhile", () => {
  const origin = repositoryWith(HOLDING);
  const stale = git(origin, "rev-parse", "HEAD");
  git(origin, "switch", "--create", "topic");
  commit(origin, { "README.md": "" });
  git(origin, "switch", "main");
  commit(origin, BROKEN);
  git(origin, "merge", "--no-ff", "--no-edit", "topic");
  const event = {
    "github.event_name": "pull_request",
    "github.sha": git(origin, "rev-parse", "HEAD"),
    "github.event.pull_request.base.sha": stale,
  };
  expect(runAction(shallowCloneOf(origin), { "only-new": "true" }, event)).toMatchObject({
    status: 0,
    outputs: { errors: "0" },
  });
});

test("the summary tells the access that changed since the base, while every finding still counts", () => {
  const origin = repositoryWith({ ...HOLDING, "old.yaml": policyTemplate() });
  const event = { "github.event.pull_request.base.sha": git(origin, "rev-parse", "HEAD") };
  commit(origin, stack({ reader: user([allow("s3:GetObject")]) }));
  const run = runAction(shallowCloneOf(origin), {}, event);
  expect(run.summary).toContain("| **user reader** | is new, and gains s3:GetObject on any resource |");
  expect(run.outputs.errors).toBe("1");
  expect(runAction(shallowCloneOf(origin), { diff: "false" }, event).summary).not.toContain("Access");
});

test("a base that cannot be fetched costs only the diff, unless only-new needs it", () => {
  const workspace = shallowCloneOf(repositoryWith(HOLDING));
  const event = { "github.event.pull_request.base.sha": "1".repeat(40) };
  expect(runAction(workspace, {}, event)).toMatchObject({
    status: 0,
    log: expect.stringContaining("::warning::The base commit could not be fetched"),
  });
  expect(runAction(workspace, { "only-new": "true" }, event).status).toBe(2);
});

test("inputs reach the shell only as data", () => {
  expect(action.runs.steps.filter((step) => step.run?.includes("${{"))).toEqual([]);
  const odd = "a $(touch made) *";
  const workspace = repositoryWith({ [`${odd}/t.yaml`]: policyTemplate() });
  expect(runAction(workspace, { paths: `${odd}\n` }).outputs.errors).toBe("1");
  expect(existsSync(join(workspace, "made"))).toBe(false);
});

test("a run that cannot start fails, and uploads nothing", () => {
  const run = runAction(repositoryWith(HOLDING), {
    paths: "missing",
    "upload-sarif": "true",
    "fail-on": "never",
  });
  expect(run).toMatchObject({ status: 2, uploads: [], summary: expect.stringContaining("could not run") });
});

test("lints one of two checkouts that stand side by side", () => {
  const origin = repositoryWith({ "old.yaml": policyTemplate() });
  const event = { "github.event.pull_request.base.sha": git(origin, "rev-parse", "HEAD") };
  commit(origin, { "k8s/app.yaml": BROKEN["k8s/app.yaml"] });
  const workspace = folderWith({ "infra/main.tf": BROKEN["iam/main.tf"] });
  git(workspace, "clone", "--depth=1", `file://${origin}`, "apps");
  const inputs = {
    "working-directory": "apps",
    context: "../infra",
    "only-new": "true",
    "sarif-file": "a.sarif",
  };
  const { status, log, outputs } = runAction(workspace, inputs, event);
  expect([status, outputs.errors, outputs["sarif-file"]]).toEqual([1, "1", join(workspace, "apps/a.sarif")]);
  expect(log).toMatch(/^::error file=k8s\/app.yaml,line=7/m);
});
