import type { Options } from "./arguments.ts";
import type { Command } from "./command.ts";

function table(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

export function help(commands: readonly Command[], options: Options): string {
  const usage = table(commands.map((command) => [`iam-lint ${command.usage}`, command.summary]));
  const flags = Object.entries(options).map(([name, { value, short, help: words }]): [string, string] => [
    `${short === undefined ? "   " : `-${short},`} --${name}${value === undefined ? "" : ` ${value}`}`,
    words,
  ]);
  return `Usage\n${usage}\n\nOptions\n${table(flags)}\n`;
}

export function overview(commands: readonly Command[], options: Options): string {
  return `iam-lint reads CloudFormation, Terraform and Kubernetes into one IAM graph. It shows, offline,
whether each identity can assume the role it is given, and whether anyone gets too much.

${help(commands, options)}
A folder is read as given. For a file, its whole repository is read, and findings with an end
in the file are shown.

Examples
${table([
  ["iam-lint --since origin/main", "What this branch breaks"],
  ["iam-lint . plan.json", "With a plan from `terraform show -json`"],
  ["helm template chart | iam-lint - .", "With a rendered chart"],
])}

Exit status: 0 nothing at or above --fail-on, 1 findings, 2 it could not do its job.
`;
}
