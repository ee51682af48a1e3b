import { UsageError } from "../source/errors.ts";
import type { Arguments } from "./arguments.ts";

/** Each `--output FORMAT=FILE`. */
export function outputsOf<Format>(
  args: Arguments,
  formatNamed: (name: string) => Format,
  example: string,
): { format: Format; file: string }[] {
  return args.all("output").map((given) => {
    const [, name, file] = /^([^=]+)=(.+)$/s.exec(given) ?? [];
    if (name === undefined || file === undefined)
      throw new UsageError(`--output takes FORMAT=FILE, such as ${example}, not "${given}"`);
    return { format: formatNamed(name), file };
  });
}
