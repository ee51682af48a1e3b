import { causeOf, UsageError } from "../source/errors.ts";
import { version } from "../version.ts";
import { Arguments } from "./arguments.ts";
import type { Options } from "./arguments.ts";
import { EXIT } from "./command.ts";
import { commands } from "./commands.ts";
import { help, overview } from "./help.ts";
import { lintCommand } from "./lint.ts";
import { complain, isTerminal, print } from "./terminal.ts";

const COMMON_OPTIONS: Options = {
  help: { short: "h", help: "Print this help" },
  version: { short: "V", help: "Print the version" },
};

async function dispatch(argv: readonly string[]): Promise<number> {
  const named = commands.get(argv[0] ?? "");
  const command = named ?? lintCommand;
  const options = { ...command.options, ...COMMON_OPTIONS };
  const args = new Arguments(argv.slice(named === undefined ? 0 : 1), options);
  if (args.has("help"))
    print(
      named === undefined ? overview([lintCommand, ...commands.values()], options) : help([named], options),
    );
  else if (args.has("version")) print(`${version()}\n`);
  else return command.run(args);
  return EXIT.clean;
}

async function main(): Promise<void> {
  try {
    process.exitCode = await dispatch(process.argv.slice(2));
  } catch (error) {
    complain(error instanceof UsageError ? error.message : `internal failure: ${causeOf(error)}`);
    process.exitCode = EXIT.trouble;
  }
  // All else has been written by now, and an orderly end would wait for the optimiser and take the heap apart.
  if (!isTerminal("stdout") && !isTerminal("stderr")) process.exit();
}

void main();
