import { lineSpan, positionOf } from "../../value/span.ts";
import type { SourceFile, Span } from "../../value/span.ts";

// Blocks are told by indentation, which serves YAML, HCL and JSON alike without parsing them again.

const NOT_CODE = /^\s*(?:#|\/\/|\/?\*|---\s*$|$)/;

function lineAt(file: SourceFile, line: number): string | undefined {
  const { start, end } = lineSpan(file, line);
  return start >= file.text.length ? undefined : file.text.slice(start, end);
}

const indentOf = (line: string): number => line.search(/\S/);

/** The line and those nested under it. */
function blockAt(file: SourceFile, first: number): Span {
  const head = lineAt(file, first) ?? "";
  // YAML lets the items of a list stand level with its key.
  const mayHaveLevelItems = /^\s*[^\s-][^#]*:\s*(?:#.*)?$/.test(head);
  let last = first;
  let heredoc: string | undefined;
  for (
    let number = first, line = lineAt(file, first);
    line !== undefined;
    line = lineAt(file, (number += 1))
  ) {
    if (heredoc === undefined) {
      if (NOT_CODE.test(line)) continue;
      const depth = indentOf(line) - indentOf(head);
      if (number > first && depth <= 0 && !(depth === 0 && mayHaveLevelItems && /^\s*-(?:\s|$)/.test(line)))
        break;
      heredoc = /<<-?([A-Za-z_]\w*)\s*$/.exec(line)?.[1];
    } else if (line.trim() === heredoc) heredoc = undefined;
    last = number;
  }
  return { file, start: lineSpan(file, first).start, end: lineSpan(file, last).end };
}

/** What a comment is about: the block of its own line, or of the next line of code if it stands alone. */
export function blockAfter(file: SourceFile, offset: number): Span {
  let { line } = positionOf(file, offset);
  while (NOT_CODE.test(lineAt(file, line) ?? "end")) line += 1;
  return blockAt(file, line);
}

/** The top-level block that holds an indented comment. */
export function outermostBlock(file: SourceFile, offset: number): Span {
  for (let { line } = positionOf(file, offset); line > 0; line -= 1) {
    if (!/^(?:resource|data|module|locals)\s/.test(lineAt(file, line) ?? "")) continue;
    const block = blockAt(file, line);
    const closer = file.text.indexOf("\n}", block.end);
    return offset <= block.end || (closer >= offset && !/\n\w/.test(file.text.slice(block.end, closer)))
      ? block
      : blockAfter(file, offset);
  }
  return blockAfter(file, offset);
}

/** Whether the offset lies in a comment, and not in a quoted string. */
export function isInComment(file: SourceFile, offset: number): boolean {
  const before = file.text.slice(file.text.lastIndexOf("\n", offset) + 1, offset);
  const code = before.replaceAll(/"(?:[^"\\]|\\.)*(?:"|$)|(?<!\w)'[^']*(?:'|$)|(#|\/\/|\/\*).*/g, "$1");
  return /#|\/\/|\/\*/.test(code);
}
