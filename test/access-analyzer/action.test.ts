// The action's lint step runs without blocking here, so that the server in this process can answer it.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { BIN, folderWith, PACKAGE, repositoryWith, writeFiles } from "../support/command.ts";
import { allow, role, service, stack } from "../support/stacks.ts";
import { analyzer, failure } from "./server.ts";

vi.setConfig({ testTimeout: 60_000 });

const action = parse(readFileSync(join(PACKAGE, "action.yml"), "utf8"));
const step: { run: string; env: Record<string, string> } = action.runs.steps.find(
  ({ id }: { id?: string }) => id === "lint",
);
const reading = (bucket: string) =>
  stack({ a: role(service("lambda"), [allow("s3:GetObject", `arn:aws:s3:::${bucket}/*`)]) });

async function lintStep(inputs: Record<string, string>, answer?: Parameters<typeof analyzer>[0]) {
  const { seen, settings } = await analyzer(answer);
  const [cwd, temp] = [repositoryWith(reading("old")), folderWith()];
  writeFiles(cwd, reading("new"));
  const outputs: Record<string, string> = {
    node: process.execPath,
    cli: BIN,
    since: inputs["only-new"] ? "HEAD" : "",
  };
  const expand = (text: string) =>
    text.replace(/\$\{\{ (\w+)\S*\.([\w-]+) \}\}/, (_, kind, name) =>
      kind === "inputs" ? (inputs[name] ?? action.inputs[name].default) : (outputs[name] ?? ""),
    );
  const env = {
    ...settings,
    ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, expand(value)])),
    GITHUB_ACTION_PATH: PACKAGE,
    GITHUB_WORKSPACE: cwd,
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    RUNNER_TEMP: temp,
  };
  await promisify(execFile)("bash", ["-c", step.run], { cwd, env });
  const status = /^status=(\d)$/m.exec(readFileSync(env.GITHUB_OUTPUT, "utf8"))?.[1];
  return {
    status,
    calls: seen.calls,
    operations: [...new Set(seen.calls.map(({ operation }) => operation))],
  };
}

const ON = { "access-analyzer": "true" };

test.for<[Record<string, string>, string, string[]]>([
  [{}, "0", []],
  [ON, "0", ["validation"]],
  [{ ...ON, "check-no-public-access": "true" }, "0", ["validation", "check-no-public-access"]],
  [{ ...ON, "check-no-new-access": "true", "only-new": "true" }, "0", ["validation", "check-no-new-access"]],
  [{ "check-no-public-access": "true" }, "2", []],
])("%j", async ([inputs, status, operations]) => {
  expect(await lintStep(inputs)).toMatchObject({ status, operations });
});

test("check-access-not-granted takes one action a line", async () => {
  const { calls } = await lintStep({ ...ON, "check-access-not-granted": "s3:DeleteBucket\niam:PassRole\n" });
  expect(calls.at(-1)?.body.access).toEqual([{ actions: ["s3:DeleteBucket", "iam:PassRole"] }]);
});

test("a denial fails the step, whatever fail-on says", async () => {
  const { status } = await lintStep({ ...ON, "fail-on": "never" }, () =>
    failure(403, "AccessDeniedException"),
  );
  expect(status).toBe("2");
});
