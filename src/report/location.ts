import { relativeTo } from "../source/paths.ts";
import { positionOf } from "../value/span.ts";
import type { Span } from "../value/span.ts";

/** Lines and columns count from 1. The end is exclusive. */
export interface Location {
  /** Relative to the working directory, with `/`. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export function locate(from: string, { file, start, end }: Span): Location {
  // A block's span takes in the line break after it, which would put its end on the next line.
  let last = end;
  while (last > start && /\s/.test(file.text.charAt(last - 1))) last -= 1;
  const { line: endLine, column: endColumn } = positionOf(file, last);
  return { file: relativeTo(from, file.path), ...positionOf(file, start), endLine, endColumn };
}

export function placeName({ file, line }: Pick<Location, "file" | "line">): string {
  return `${file}:${line}`;
}
