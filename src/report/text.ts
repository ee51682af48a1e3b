import type { Placed } from "../engine/check.ts";
import type { Identified } from "../engine/fingerprint.ts";
import type { Outcome } from "../engine/lint.ts";
import { nameOf } from "../source/site.ts";
import { contains } from "../value/span.ts";
import { printable } from "./escape.ts";
import { excerpt, widthOf } from "./frame.ts";
import { locate, placeName } from "./location.ts";
import { PLAIN } from "./style.ts";
import type { Paint, Style } from "./style.ts";
import { addedSuppressionLines, findingCounts, leftOut, relationshipCounts, summarize } from "./summary.ts";
import { details } from "./verbose.ts";

export interface TextOptions {
  readonly style?: Style | undefined;
  readonly verbose?: boolean | undefined;
  /** How long the run took. Left out, the output is the same from run to run. */
  readonly seconds?: number | undefined;
}

/** Lines shown of a span that has several. */
const BLOCK_LINES = 4;
const MOST_FRAMES = 6;
const MOST_SKIPPED = 3;

interface Pen {
  readonly style: Style;
  /** The width of the line numbers. */
  readonly width: number;
  readonly paint: Paint;
  readonly mark: string;
}

const margin = ({ style, width }: Pen, sign: string, line: number | "" = ""): string =>
  style.gutter(`${String(line).padStart(width)} ${sign}`);

function frame({ run, secrets }: Outcome, found: Identified, { span, message }: Placed, pen: Pen): string[] {
  const place = locate(run.scope.cwd, span);
  const label = printable(message);
  const heading = `${margin(pen, "┌─")} ${printable(placeName(place))}:${place.column}`;
  if (span.file.text === "" || run.workspace.isWhollyConcealed(span.file)) {
    const site =
      span.file.text === "" ? undefined : found.sites.find((candidate) => contains(candidate.span, span));
    const words = [
      site === undefined || site.address === "file" ? "" : printable(nameOf(site)),
      label,
    ].filter((part) => part !== "");
    return words.length === 0 ? [heading] : [heading, `${margin(pen, "│")} ${pen.paint(words.join(": "))}`];
  }
  if (place.line === place.endLine) {
    const { before, marked, after } = excerpt(secrets, span, place.line);
    const underline = pen.mark.repeat(Math.max(widthOf(marked.trimEnd()), 1));
    return [
      heading,
      `${margin(pen, "│", place.line)} ${before}${marked}${after}`.trimEnd(),
      `${margin(pen, "│")} ${" ".repeat(widthOf(before))}${pen.paint(`${underline} ${label}`.trimEnd())}`,
    ];
  }
  const lines = [heading];
  const last = Math.min(place.endLine, place.line + BLOCK_LINES - 1);
  for (let line = place.line; line <= last; line += 1) {
    const { before, marked, after } = excerpt(secrets, span, line);
    lines.push(
      `${margin(pen, "│", line)} ${pen.paint(line === place.line ? "╭" : "│")} ${before}${marked}${after}`.trimEnd(),
    );
  }
  return [...lines, `${margin(pen, last < place.endLine ? "·" : "│")} ${pen.paint(`╰─ ${label}`.trimEnd())}`];
}

export function findingText(outcome: Outcome, found: Identified, style: Style = PLAIN): string {
  const { cwd } = outcome.run.scope;
  const related = found.related.slice(0, MOST_FRAMES - 1);
  const lastLines = [found.at, ...related]
    .map(({ span }) => locate(cwd, span))
    .map(({ line, endLine }) => Math.min(endLine, line + BLOCK_LINES - 1));
  const pen: Pen = {
    style,
    width: String(Math.max(...lastLines)).length,
    paint: style[found.level],
    mark: "^",
  };
  const aside = (title: string, text: string): string =>
    `${margin(pen, "=")} ${style.strong(`${title}:`)} ${text}`;
  const mention = ({ span, message }: Placed): string =>
    `${printable(message)} ${style.faint(`(${printable(placeName(locate(cwd, span)))})`)}`;
  return [
    `${pen.paint(`${found.level}[${printable(found.rule.name)}]`)}${style.strong(`: ${printable(found.message)}`)}`,
    ...frame(outcome, found, found.at, pen),
    ...related.flatMap((placed) => frame(outcome, found, placed, { ...pen, paint: style.gutter, mark: "-" })),
    ...found.related.slice(related.length).map((placed) => aside("also", mention(placed))),
    ...found.flow.map((step, index) => aside(`step ${index + 1}`, mention(step))),
    aside("help", printable(found.help)),
  ].join("\n");
}

export function section(style: Style, title: string, items: readonly string[]): string[] {
  return items.length === 0
    ? []
    : [[style.strong(printable(title)), ...items.map((item) => `  - ${printable(item)}`)].join("\n")];
}

/** What follows the findings: all that was not checked or was left out, and the totals. */
export function closingText(
  outcome: Outcome,
  { style = PLAIN, verbose = false, seconds }: TextOptions,
): string {
  const summary = summarize(outcome);
  const skipped = summary.skipped.map(({ file, reason }) => `${file}: ${reason}`);
  const more = verbose ? 0 : skipped.length - MOST_SKIPPED;
  const worst = (["error", "warning", "note"] as const).find((level) =>
    outcome.findings.some((found) => found.level === level),
  );
  const paint = outcome.failures.length > 0 ? style.error : style[worst ?? "good"];
  const relationships = relationshipCounts(summary);
  const hint =
    summary.relationships.undecided > 0 && !verbose ? " (--verbose says what would settle them)" : "";
  const totals = [
    `${paint(findingCounts(outcome, summary))}${seconds === undefined ? "" : ` (${seconds.toFixed(1)} s)`}.`,
    ...leftOut(summary),
    ...(relationships === undefined ? [] : [`${relationships}${hint}.`]),
  ];
  return `${[
    ...(verbose ? details(outcome).flatMap(({ title, items }) => section(style, title, items)) : []),
    ...section(
      style,
      "Not checked",
      more > 1 ? [...skipped.slice(0, MOST_SKIPPED), `${more} more, which --verbose lists`] : skipped,
    ),
    ...section(style, "Suppressions added since the revision", addedSuppressionLines(summary)),
    totals.join(" "),
  ].join("\n\n")}\n`;
}

export function text(outcome: Outcome, options: TextOptions = {}): string {
  const findings = outcome.findings.map((found) => `${findingText(outcome, found, options.style)}\n\n`);
  return findings.join("") + closingText(outcome, options);
}
