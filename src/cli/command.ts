import type { Arguments, Options } from "./arguments.ts";

export const EXIT = { clean: 0, findings: 1, trouble: 2 } as const;

export interface Command {
  /** What follows `iam-lint` in the help: `explain RULE`. */
  readonly usage: string;
  readonly summary: string;
  readonly options: Options;
  /** Gives the exit status. A `UsageError` becomes a message and status 2. */
  run(args: Arguments): number | Promise<number>;
}
