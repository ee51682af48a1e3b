import type { Site } from "../../source/site.ts";
import type { Span } from "../../value/span.ts";

/** The places of a finding. */
export interface Target {
  readonly at: Span;
  readonly related: readonly Span[];
  readonly sites: readonly Site[];
}

export interface Suppression {
  /** Where it is written. */
  readonly span: Span;
  /** Empty if it is malformed. */
  readonly rules: readonly string[];
  /** The last day on which it applies, as written. */
  readonly until?: string | undefined;
  readonly reason: string;
  /** One written for another tool is never reported as unused. */
  readonly origin: "file" | "config" | "peer";
  covers(target: Target): boolean;
}

export type Directive = Pick<Suppression, "rules" | "until" | "reason">;

/** Reads `RULE[,RULE] [until YYYY-MM-DD] reason`. */
export function parseDirective(written: string): Directive {
  // Wherever the date stands: one that went unnoticed would make the suppression last for ever.
  const [dated = "", until] =
    /[\s,;]+[([]?(?:until|expires?)[\s:=]+(\d+[-/.]\d[\w/.-]*\w|\d{8}\b)[)\]]?/i.exec(written) ?? [];
  const [, rules = "", rest = ""] =
    /^\s*\[?\s*([\w/.-]*\w(?:\s*,\s*[\w/.-]*\w)*)\s*\]?(.*)$/s.exec(written.replace(dated, "")) ?? [];
  return {
    rules: rules === "" ? [] : rules.toLowerCase().split(/\s*,\s*/),
    until,
    reason: rest.replace(/^[\s:,.-]+/, "").trim(),
  };
}

export function startsIn(range: Span, { file, start }: Span): boolean {
  return file.path === range.file.path && range.start <= start && start <= range.end;
}

/** Whether either end of the finding, or a resource that it is about, starts in the range. */
export function touches(range: Span, { at, related, sites }: Target): boolean {
  return [at, ...related, ...sites.map(({ span }) => span)].some((span) => startsIn(range, span));
}

export function isDate(written: string): boolean {
  const time = Date.parse(written);
  return !Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === written;
}
