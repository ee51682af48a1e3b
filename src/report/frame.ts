import { HIDDEN } from "../engine/secrets.ts";
import type { Secrets } from "../engine/secrets.ts";
import { lineSpan } from "../value/span.ts";
import type { Span } from "../value/span.ts";
import { printable } from "./escape.ts";
import { hiddenRanges } from "./mask.ts";

/** Characters shown of a long line: before the span, of the span, and after it. */
const SHOWN = { before: 80, marked: 120, after: 40 };
/** A line up to this long is shown whole. */
const WHOLE_LINE = 160;

/** A line of source, safe to print, in three parts. */
export interface Excerpt {
  readonly before: string;
  readonly marked: string;
  readonly after: string;
}

const WIDE =
  /[\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uF900-\uFAFF\uFE30-\uFE6F\uFF00-\uFF60\uFFE0-\uFFE6\p{Emoji_Presentation}]/gu;

/** Columns in a terminal. */
export function widthOf(text: string): number {
  return text
    .replaceAll(/\p{Mn}/gu, "")
    .replaceAll(WIDE, "xx")
    .replaceAll(/./gsu, "x").length;
}

/** The part of `span` on one line, with what stands around it. */
export function excerpt(secrets: Secrets, span: Span, line: number): Excerpt {
  const { file } = span;
  const whole = lineSpan(file, line);
  const hidden = hiddenRanges(secrets, file, line);
  const start = Math.min(Math.max(span.start, whole.start), whole.end);
  const end = Math.max(Math.min(span.end, whole.end), start);
  const isLong = whole.end - whole.start > WHOLE_LINE;
  const first = isLong ? Math.max(whole.start, start - SHOWN.before) : whole.start;
  const cut = isLong ? Math.min(end, start + SHOWN.marked) : end;
  const last = cut < end ? cut : Math.min(whole.end, Math.max(end + SHOWN.after, first + WHOLE_LINE));

  const isHidden = (offset: number): boolean => hidden.some(([from, to]) => from <= offset && offset < to);
  const part = (from: number, to: number): string => {
    let text = "";
    for (let offset = from; offset < to; offset += 1) {
      if (!isHidden(offset)) text += file.text.charAt(offset);
      else if (offset === from || !isHidden(offset - 1)) text += HIDDEN;
    }
    return printable(text.replaceAll("\t", "    "));
  };
  // A secret that runs across an edge of the span is shown once, inside it.
  const marked = part(start, cut);
  const before = part(first, start).replace(marked.startsWith(HIDDEN) ? new RegExp(`${HIDDEN}$`) : "", "");
  const after = part(cut, last).replace(marked.endsWith(HIDDEN) ? new RegExp(`^${HIDDEN}`) : "", "");
  // An edge of the span may fall inside `##[`, which `printable` then does not see.
  const guarded = (left: string, right: string): string =>
    printable(left.slice(-5) + right.slice(0, 6)) === left.slice(-5) + right.slice(0, 6)
      ? right
      : right.replace("[", "\\[");
  return {
    before: (first > whole.start ? "…" : "") + before,
    marked: guarded(before, marked) + (cut < end ? "…" : ""),
    after: (guarded(before + marked, after) + (cut === end && last < whole.end ? "…" : "")).trimEnd(),
  };
}
