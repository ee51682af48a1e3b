import type { Placed } from "../engine/check.ts";
import { fingerprintOf } from "../engine/fingerprint.ts";
import type { Identified } from "../engine/fingerprint.ts";
import type { Outcome } from "../engine/lint.ts";
import type { Level } from "../rules/rule.ts";
import { locate, placeName } from "./location.ts";
import type { Location } from "./location.ts";
import { summarize } from "./summary.ts";
import type { Summary } from "./summary.ts";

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

/** What `--format json` prints. */
export interface LintResult {
  readonly version: 1;
  readonly findings: readonly Finding[];
  readonly summary: Summary;
  /** Under `since`: what a reader must know about the config that was used. */
  readonly notices: readonly string[];
  /** Internal failures. With any, the findings may be incomplete. */
  readonly failures: readonly string[];
}

/** The finding as plain data, with paths relative to `from`. */
export function toFinding(from: string, found: Identified): Finding {
  const place = ({ span, message }: Placed): RelatedLocation => ({ ...locate(from, span), message });
  return {
    rule: found.rule.name,
    level: found.level,
    message: found.message,
    help: found.help,
    fingerprint: fingerprintOf(found),
    ...locate(from, found.at.span),
    label: found.at.message,
    addresses: [...new Set(found.sites.map(({ address }) => address))],
    related: found.related.map(place),
    flow: found.flow.map(place),
  };
}

/** With paths from the repository's root, as CI services want them wherever the command ran. */
export function repositoryFindings({ run, findings }: Outcome): Finding[] {
  return findings.map((found) => toFinding(run.scope.repository, found));
}

/** All but the message, as unescaped lines, for formats that cannot show code. */
export function explanation({ label, related, flow, help }: Finding): string[] {
  return [
    ...(label === "" ? [] : [`Here: ${label}`]),
    ...related.map((other) => `At ${placeName(other)}: ${other.message}`),
    ...flow.map((step, index) => `Step ${index + 1}, at ${placeName(step)}: ${step.message}`),
    `Help: ${help}`,
  ];
}

export function toResult(outcome: Outcome): LintResult {
  const { run, findings, failures } = outcome;
  return {
    version: 1,
    findings: findings.map((found) => toFinding(run.scope.cwd, found)),
    summary: summarize(outcome),
    notices: outcome.notices,
    failures,
  };
}
