import type { Placed } from "../engine/check.ts";
import type { Identified } from "../engine/fingerprint.ts";
import type { Judged } from "../engine/judge.ts";
import type { Level } from "../rules/rule.ts";
import { byText, relativeTo } from "../source/paths.ts";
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

export interface RelatedLocation extends Location {
  readonly message: string;
}

export interface Finding extends Location {
  readonly rule: string;
  readonly level: Level;
  readonly message: string;
  readonly help: string;
  /** Unique in a run, and free of paths and lines. */
  readonly fingerprint: string;
  /** What is wrong at the location itself, in a few words. */
  readonly label: string;
  /** The resources involved, the main one first. */
  readonly addresses: readonly string[];
  readonly related: readonly RelatedLocation[];
  /** The steps of a chain, in order. */
  readonly flow: readonly RelatedLocation[];
}

export interface Summary {
  readonly files: number;
  readonly skipped: readonly { readonly file: string; readonly reason: string }[];
  readonly suppressed: number;
  readonly relationships: { readonly hold: number; readonly broken: number; readonly undecided: number };
}

/** What `--format json` prints. */
export interface LintResult {
  readonly version: 1;
  readonly findings: readonly Finding[];
  readonly summary: Summary;
  /** Internal failures. With any, the findings may be incomplete. */
  readonly failures: readonly string[];
}

export function locate(from: string, { file, start, end }: Span): Location {
  // A block's span takes in the line break after it, which would put its end on the next line.
  let last = end;
  while (last > start + 1 && /\s/.test(file.text.charAt(last - 1))) last -= 1;
  const { line: endLine, column: endColumn } = positionOf(file, last);
  return { file: relativeTo(from, file.path), ...positionOf(file, start), endLine, endColumn };
}

/** The finding as plain data, with paths relative to `from`. */
export function toFinding(from: string, found: Identified): Finding {
  const place = ({ span, message }: Placed): RelatedLocation => ({ ...locate(from, span), message });
  return {
    rule: found.rule.name,
    level: found.level,
    message: found.message,
    help: found.help,
    fingerprint: found.fingerprint,
    ...locate(from, found.at.span),
    label: found.at.message,
    addresses: [...new Set(found.sites.map(({ address }) => address))],
    related: found.related.map(place),
    flow: found.flow.map(place),
  };
}

export function toResult({ run, findings, failures }: Judged): LintResult {
  const { scope, workspace } = run;
  return {
    version: 1,
    findings: findings.map((found) => toFinding(scope.cwd, found)),
    summary: {
      files: new Set([
        ...workspace.usedFiles.keys(),
        ...[...workspace.unreadable.values()].map(({ span }) => span.file.path),
      ]).size,
      skipped: [...workspace.skipped]
        .toSorted(([first], [second]) => byText(first, second))
        .map(([path, reason]) => ({ file: relativeTo(scope.cwd, path), reason })),
      suppressed: 0,
      relationships: { hold: 0, broken: 0, undecided: 0 },
    },
    failures,
  };
}
