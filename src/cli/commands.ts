import type { Command } from "./command.ts";
import { graphCommand } from "./graph.ts";
import { canCommand, diffCommand, whoCanCommand } from "./queries.ts";
import { explainCommand, rulesCommand } from "./rules.ts";

/** By the first argument. Any other first argument is an option or a path to lint. */
export const commands: ReadonlyMap<string, Command> = new Map([
  ["graph", graphCommand],
  ["can", canCommand],
  ["who-can", whoCanCommand],
  ["diff", diffCommand],
  ["rules", rulesCommand],
  ["explain", explainCommand],
]);
