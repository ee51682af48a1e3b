import type { Command } from "./command.ts";
import { graphCommand } from "./graph.ts";
import { explainCommand, rulesCommand } from "./rules.ts";

/** By the first argument. Any other first argument is an option or a path to lint. */
export const commands: ReadonlyMap<string, Command> = new Map([
  ["graph", graphCommand],
  ["rules", rulesCommand],
  ["explain", explainCommand],
]);
