import { unknownAccount, unknownRegion } from "../../iam/arn.ts";
import { fileText } from "../../source/flat-text.ts";
import { TAKES_SHORTCUTS } from "../../source/shortcuts.ts";
import type { Deployment } from "../../source/site.ts";
import type { Workspace } from "../../source/workspace.ts";
import { parseYaml } from "../../source/yaml.ts";
import { collect, elements, entriesOf, get, record } from "../../value/access.ts";
import { limits } from "../../value/limits.ts";
import type { SourceFile } from "../../value/span.ts";
import { show } from "../../value/text.ts";
import { list } from "../../value/value.ts";
import type { Entry, Value } from "../../value/value.ts";
import type { Parser, Resource } from "../resource.ts";
import { expand } from "./expressions.ts";
import type { Contexts } from "./expressions.ts";

/** One job, once for each combination of its matrix. Its attributes are the job's own, with `on` and `permissions` from the workflow. */
export const WORKFLOW_JOB = "github/Job";

const WORKFLOW = /\/\.github\/workflows\/[^/]+\.ya?ml$/i;

/** The combinations of a matrix. One that is computed, large or edited by `exclude` gives a single unknown one. */
function combinationsOf(matrix: Value | undefined): (Value | undefined)[] {
  const axes = entriesOf(matrix).map(({ value }) => value);
  if (axes.length === 0 || axes.some(({ value }) => value.kind !== "list")) return [undefined];
  const included = collect(matrix, "include").map(({ value }) => value);
  if (axes.some(({ key }) => key.literal === "include" || key.literal === "exclude")) {
    return axes.length === 1 && included.length > 0 && included.length <= limits.choices
      ? included
      : [undefined];
  }
  let rows: Record<string, Value>[] = [{}];
  for (const { key, value } of axes) {
    rows = rows.flatMap((row) => elements(value).map((item) => ({ ...row, [show(key)]: item.value })));
    if (rows.length > limits.choices) return [undefined];
  }
  return rows.map((row) => record(row));
}

/** Adds the variables of an `env`, whose values may use the outer contexts. */
function withEnv(outer: Contexts, env: Value | undefined): Contexts {
  return {
    scope: outer.scope,
    lookUp(expression) {
      const own = expression.startsWith("env.") ? get(env, expression.slice("env.".length)) : undefined;
      return own === undefined ? outer.lookUp(expression) : expand(own, outer);
    },
  };
}

function evaluateJob(workflow: Value, job: Value, matrix: Value | undefined, scope: string): Value {
  const lookUp = (expression: string): Value | undefined => {
    const found = /^matrix\.[\w.-]+$/.test(expression)
      ? get(matrix, ...expression.split(".").slice(1))
      : undefined;
    return found && expand(found, { scope, lookUp: () => undefined });
  };
  const plain: Contexts = { scope, lookUp };
  const inJob = withEnv(withEnv(plain, get(workflow, "env")), get(job, "env"));
  let contexts = inJob;
  const steps = collect(job, "steps").map(({ value: step }) => {
    const evaluated = expand(step, withEnv(contexts, get(step, "env")));
    // A script may set any variable for the steps after it.
    const run = get(step, "run");
    if (run?.kind === "text" && show(run).includes("GITHUB_ENV")) {
      const [script, before] = [show(run), contexts];
      contexts = {
        scope,
        lookUp: (name) =>
          name.startsWith("env.") && script.includes(`${name.slice("env.".length)}=`)
            ? undefined
            : before.lookUp(name),
      };
    }
    return evaluated;
  });
  const own = expand(job, inJob);
  return record(
    {
      on: get(workflow, "on"),
      permissions: get(job, "permissions") ?? get(workflow, "permissions"),
      defaults: get(own, "defaults") ?? get(workflow, "defaults"),
      environment: get(own, "environment"),
      if: get(job, "if"),
      needs: get(job, "needs"),
      steps: list(steps),
    },
    job.span,
  );
}

function jobsOf(
  workspace: Workspace,
  file: SourceFile,
  workflow: Value,
  { key, value: job }: Entry,
): Resource[] {
  const span = { file, start: key.span?.start ?? 0, end: job.span?.end ?? 0 };
  return combinationsOf(get(job, "strategy", "matrix")).map((matrix, index) => {
    const title = `Job ${show(key)}`;
    const id = `workflow:${file.path}:${title}:${index}`;
    const deployment: Deployment = { id, root: file.path, variant: title, kind: "workflow" };
    return {
      type: WORKFLOW_JOB,
      address: title,
      span,
      guard: true,
      deployment,
      account: workspace.settings(file.path).account ?? unknownAccount(id),
      region: unknownRegion(id),
      attributes: evaluateJob(workflow, job, matrix, id),
    };
  });
}

export const parseWorkflows: Parser = (workspace) =>
  workspace.files.flatMap((path) => {
    const file = WORKFLOW.test(path) ? workspace.read(path) : undefined;
    if (file === undefined || (TAKES_SHORTCUTS && !/configure-aws-credentials/i.test(file.text))) return [];
    workspace.used(file);
    const { documents, problems } = parseYaml(fileText(file), { placeholders: "tokens" });
    for (const { span, message } of problems) workspace.fail(span ?? { file, start: 0, end: 0 }, message);
    return documents.flatMap((workflow) =>
      entriesOf(get(workflow, "jobs")).flatMap(({ value }) => jobsOf(workspace, file, workflow, value)),
    );
  });
