import { UsageError } from "../source/errors.ts";
import { absolute } from "../source/paths.ts";
import type { Arguments } from "./arguments.ts";

/** Each `--output FORMAT=FILE`. */
export function outputsOf<Format>(
  args: Arguments,
  formatNamed: (name: string) => Format,
  example: string,
): { format: Format; file: string }[] {
  const taken = new Set(args.all("baseline").map((file) => absolute(file)));
  return args.all("output").map((given) => {
    const [, name, file] = /^([^=]+)=(.+)$/s.exec(given) ?? [];
    if (name === undefined || file === undefined)
      throw new UsageError(`--output takes FORMAT=FILE, such as ${example}, not "${given}"`);
    if (file === "-")
      throw new UsageError(`--output takes a file; for standard output, use --format ${name}`);
    if (taken.size === taken.add(absolute(file)).size)
      throw new UsageError(`${file} is named twice, and one use would overwrite the other`);
    return { format: formatNamed(name), file };
  });
}
