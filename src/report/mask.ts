import type { Secrets } from "../engine/secrets.ts";
import { lineSpan } from "../value/span.ts";
import type { SourceFile } from "../value/span.ts";

export type Range = readonly [start: number, end: number];

// A file may be broken, or hold an ExternalId that no relationship uses, so its text is searched too.
const MENTION = /external[-_. ]?id/i;
const VALUE = String.raw`("(?:[^"\\]|\\.)*"?|\\".*?(?:\\"|$)|'[^']*'?|\[[^\]]*\]?|[^\s,{}"'[][^,}]*)`;
const AFTER_KEY = new RegExp(
  String.raw`external[-_.]?id[\w-]{0,40}(?:[\\"'\]]{0,4}\s*[:=]\s*|(?<=--[\w-]+)\s+)${VALUE}`,
  "dgi",
);
/** Keys whose value belongs to a name that stands nearby: a condition's, a variable's, a parameter's. */
const AFTER_COMPANION = new RegExp(
  String.raw`\b(?:values?|default|ParameterValue|AllowedValues)["']?\s*[:=]\s*${VALUE}`,
  "dgi",
);
const SENSITIVE_CALL = /\bsensitive\((.*(?=\))|.*)/dg;
const NEARBY_LINES = 4;
/** A list item or a scalar on a line of its own. */
const BARE_VALUE = /^\s*(?:-\s+)?(?=\S)(?!.*(?:[:=]\s|[:={[]\s*$))([^\s\]})#].*)$/d;

function textOf(file: SourceFile, line: number): string {
  const { start, end } = lineSpan(file, line);
  return line < 1 ? "" : file.text.slice(start, end);
}

function isNearMention(file: SourceFile, line: number): boolean {
  const { start } = lineSpan(file, Math.max(line - NEARBY_LINES, 1));
  return MENTION.test(file.text.slice(start, lineSpan(file, line + 2).end));
}

/** Whether the key that the bare value on this line hangs from is an ExternalId's. */
function hangsFromSecretKey(file: SourceFile, line: number): boolean {
  let above = line - 1;
  while (above > 0 && (BARE_VALUE.test(textOf(file, above)) || /^\s*(?:#|$)/.test(textOf(file, above))))
    above -= 1;
  const key = textOf(file, above);
  if (!/[:=]\s*(?:[[|>][-+]?|!\w+)?\s*$/.test(key)) return false;
  return (
    MENTION.test(key) || (/\b(?:values?|default|AllowedValues)\b/i.test(key) && isNearMention(file, above))
  );
}

/** In a file that could not be read, no one knows where a secret's value ends. */
const UNREAD_EXTERNAL_ID = /external[-_.]?id[^\s:=]*\s*[:=]?\s*(.*)/di;
const UNREAD_COMPANION = /\b(?:values?|default|ParameterValue|AllowedValues)["']?\s*[:=]?\s*(.*)/di;
const SECRET_DECLARATION = /\b(?:NoEcho|sensitive)["']?\s*[:=]/;
const AFTER_FIRST_KEY = /[:=]\s*(.*)/d;

/** The rest of a line, where it is not known which of its values are secret. */
function doubtfulRest(secrets: Secrets, file: SourceFile, line: number): (RegExpExecArray | null)[] {
  const { start, end } = lineSpan(file, line);
  const text = file.text.slice(start, end);
  if (secrets.unread.has(file.path)) {
    const mayBeSecret = isNearMention(file, line) || SECRET_DECLARATION.test(file.text);
    return [UNREAD_EXTERNAL_ID.exec(text), mayBeSecret ? UNREAD_COMPANION.exec(text) : null];
  }
  // A table or a parameter that holds one ExternalId is likely to hold others beside it.
  const holdsOne = secrets.externalIds
    .get(file.path)
    ?.some((span) => start <= span.start && span.start < end);
  return holdsOne === true && !MENTION.test(text) ? [AFTER_FIRST_KEY.exec(text)] : [];
}

/** The parts of a line that must not be shown, as offsets in the file. */
export function hiddenRanges(secrets: Secrets, file: SourceFile, line: number): Range[] {
  const { start, end } = lineSpan(file, line);
  const text = file.text.slice(start, end);
  const matches = [
    ...text.matchAll(AFTER_KEY),
    ...text.matchAll(SENSITIVE_CALL),
    ...doubtfulRest(secrets, file, line).filter((match) => match !== null),
    ...(isNearMention(file, line) ? text.matchAll(AFTER_COMPANION) : []),
    ...[BARE_VALUE.exec(text)].filter((match) => match !== null).filter(() => hangsFromSecretKey(file, line)),
  ];
  const written = [
    ...matches.map((match): Range => match.indices?.[1] ?? [0, 0]),
    ...(secrets.pattern === undefined ? [] : [...text.matchAll(secrets.pattern)]).map((match): Range => [
      match.index,
      match.index + match[0].length,
    ]),
  ];
  const indent = start + Math.max(text.search(/\S/), 0);
  return [
    ...written.map(([from, to]): Range => [start + from, start + to]),
    ...(secrets.spans.get(file.path) ?? []).map((span): Range => [
      Math.max(span.start, indent),
      Math.min(span.end, end),
    ]),
  ].filter(([from, to]) => from < to);
}
