import { requireInfrastructure } from "../engine/lint.ts";
import { openRun } from "../engine/run.ts";
import { pictureOf } from "../picture/assemble.ts";
import { formatPicture, PICTURE_FORMATS, pictureFormat } from "../picture/formats.ts";
import { gapsOf } from "../picture/legend.ts";
import { isTooBigForMermaid } from "../picture/mermaid.ts";
import { UsageError } from "../source/errors.ts";
import type { Arguments } from "./arguments.ts";
import { EXIT } from "./command.ts";
import type { Command } from "./command.ts";
import { INPUT_OPTIONS, inputOptions } from "./input.ts";
import { outputsOf } from "./outputs.ts";
import { complain, isTerminal, print, writeOutput } from "./terminal.ts";

async function run(args: Arguments): Promise<number> {
  const outputs = outputsOf(args, pictureFormat, "html=graph.html");
  const printed =
    outputs.length === 0 || args.has("format") ? pictureFormat(args.one("format") ?? "mermaid") : undefined;
  if (printed === "html" && isTerminal("stdout"))
    throw new UsageError("the page belongs in a file: use --output html=graph.html");
  const opened = openRun(await inputOptions(args, args.positionals));
  requireInfrastructure(opened);
  const picture = pictureOf(opened, args.one("focus"));
  for (const { format, file } of [
    ...(printed === undefined ? [] : [{ format: printed, file: undefined }]),
    ...outputs,
  ]) {
    const text = formatPicture(picture, format);
    if (file === undefined) print(text);
    else writeOutput(file, text);
    if (format === "mermaid" && isTooBigForMermaid(text))
      complain("this is more than Mermaid draws by default; narrow it with --focus, or use html or dot");
  }
  for (const gap of gapsOf(picture)) complain(gap);
  return picture.failures.length > 0 ? EXIT.trouble : EXIT.clean;
}

export const graphCommand: Command = {
  usage: "graph [PATH…]",
  summary: "Draw who may assume which role",
  options: {
    format: { value: "FORMAT", short: "f", help: PICTURE_FORMATS.join(", ") },
    output: { value: "FORMAT=FILE", short: "o", help: "Write this format to a file (repeatable)" },
    focus: { value: "WHO", help: "Draw only the paths to and from this role, user or service account" },
    ...INPUT_OPTIONS,
  },
  run,
};
