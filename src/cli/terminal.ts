import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { plural, printable } from "../report/escape.ts";
import { colourful, PLAIN } from "../report/style.ts";
import type { Style } from "../report/style.ts";
import { causeOf, UsageError } from "../source/errors.ts";
import type { Progress } from "../source/tree-workspace.ts";
import { EXIT } from "./command.ts";

const FIRST_PROGRESS_MS = 1000;
const PROGRESS_EVERY_MS = 100;
const CLEAR_LINE = "\r\u001B[K";

let nextProgress = FIRST_PROGRESS_MS;
let isProgressShown = false;

const isTerminal = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== "dumb";

export function showProgress({ stage, filesRead }: Progress): void {
  const now = process.uptime() * 1000;
  if (now < nextProgress) return;
  nextProgress = isTerminal(process.stderr) ? now + PROGRESS_EVERY_MS : Infinity;
  if (nextProgress === Infinity) return;
  isProgressShown = true;
  process.stderr.write(
    `${CLEAR_LINE}iam-lint: ${stage}${filesRead === 0 ? "" : `, ${plural(filesRead, "file")} read`}`,
  );
}

function clearProgress(): void {
  if (isProgressShown) process.stderr.write(CLEAR_LINE);
  isProgressShown = false;
}

/** Writes a line to standard error. */
export function complain(message: string): void {
  clearProgress();
  process.stderr.once("error", () => undefined).write(`iam-lint: ${printable(message)}\n`);
}

export function print(text: string): void {
  clearProgress();
  process.stdout.once("error", (error: NodeJS.ErrnoException) => {
    // A reader that has seen enough, as `head` has, changes nothing about the result.
    if (error.code === "EPIPE") return;
    complain(`cannot write the output: ${causeOf(error)}`);
    process.exit(EXIT.trouble);
  });
  process.stdout.write(text);
}

export function writeOutput(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${causeOf(error)}`);
  }
}

/** Colour on a terminal, or where FORCE_COLOR asks for it. NO_COLOR beats both. */
export async function outputStyle(): Promise<Style> {
  const { NO_COLOR = "", FORCE_COLOR = "" } = process.env;
  const isWanted = FORCE_COLOR === "" ? isTerminal(process.stdout) : !["0", "false"].includes(FORCE_COLOR);
  return isWanted && NO_COLOR === "" ? colourful() : PLAIN;
}
