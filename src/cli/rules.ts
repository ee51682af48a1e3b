import { suggestion } from "../config/parse.ts";
import { rulesOf, sourcesOf } from "../engine/run.ts";
import { printable, safeJson } from "../report/escape.ts";
import { rulePage } from "../report/rule-page.ts";
import type { Rule } from "../rules/rule.ts";
import { UsageError } from "../source/errors.ts";
import type { Arguments } from "./arguments.ts";
import { EXIT } from "./command.ts";
import type { Command } from "./command.ts";
import { RULES_OPTION } from "./input.ts";
import { outputStyle, print } from "./terminal.ts";

/** The rules that a lint of the working directory would run. */
const rulesHere = (args: Arguments): readonly Rule[] => rulesOf(sourcesOf({}), { rules: args.all("rules") });

export const rulesCommand: Command = {
  usage: "rules",
  summary: "List the rules",
  options: { format: { value: "FORMAT", short: "f", help: "text, json" }, ...RULES_OPTION },
  async run(args) {
    if (args.positionals.length > 0)
      throw new UsageError("rules takes no argument; to lint a folder of that name, write ./rules");
    const rules = rulesHere(args);
    if (args.choice("format", ["text", "json"]) === "json") {
      print(safeJson(rules.map(({ name, level, concern, summary }) => ({ name, level, concern, summary }))));
      return EXIT.clean;
    }
    const style = await outputStyle();
    const width = Math.max(...rules.map(({ name }) => name.length));
    const lines = rules.map(
      ({ name, level, summary }) =>
        `${style.strong(printable(name).padEnd(width))}  ${style[level](level.padEnd(7))}  ${printable(summary)}\n`,
    );
    print(
      `${lines.join("")}\nThe level is the highest that a rule reports. \`iam-lint explain RULE\` says more.\n`,
    );
    return EXIT.clean;
  },
};

export const explainCommand: Command = {
  usage: "explain RULE",
  summary: "Print a rule's page",
  options: RULES_OPTION,
  async run(args) {
    const { positionals } = args;
    const [name] = positionals;
    if (name === undefined || positionals.length > 1)
      throw new UsageError("explain takes one rule; `iam-lint rules` lists them");
    const rules = rulesHere(args);
    const rule = rules.find((candidate) => candidate.name === name.toLowerCase());
    if (rule === undefined) {
      const names = rules.map((candidate) => candidate.name);
      throw new UsageError(
        `unknown rule "${name}"; ${suggestion(name, names, "`iam-lint rules` lists the names")}`,
      );
    }
    const style = await outputStyle();
    const lines = rulePage(rule).split("\n").map(printable);
    print(lines.map((line) => (/^#+ [A-Za-z]/.test(line) ? style.strong(line) : line)).join("\n"));
    return EXIT.clean;
  },
};
