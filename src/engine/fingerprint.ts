import { createHash } from "node:crypto";
import { byText } from "../source/paths.ts";
import type { Fault } from "./check.ts";

export interface Identified extends Fault {
  /** Counts, from 1, the findings with one identity. */
  readonly repeat: number;
}

export function digest(parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}

const identityParts = ({ rule, detail, sites }: Fault): string[] => [
  rule.name,
  detail,
  ...sites.map(({ address }) => address),
];

/** A hash of the rule, the addresses and the detail. Findings in different places may share it. */
export function identityOf(fault: Fault): string {
  return digest(identityParts(fault));
}

/** Unique in a run. */
export function fingerprintOf(found: Identified): string {
  return identityOf(found) + (found.repeat === 1 ? "" : `-${found.repeat}`);
}

function byPlace(first: Fault, second: Fault): number {
  return (
    byText(first.at.span.file.path, second.at.span.file.path) ||
    first.at.span.start - second.at.span.start ||
    byText(first.rule.name, second.rule.name) ||
    byText(first.message, second.message)
  );
}

/** Sorts the faults by place, and numbers those with one identity. */
export function identify<Found extends Fault>(faults: readonly Found[]): (Found & Identified)[] {
  const counts = new Map<string, number>();
  return faults.toSorted(byPlace).map((fault) => {
    const identity = JSON.stringify(identityParts(fault));
    const repeat = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, repeat);
    return { ...fault, repeat };
  });
}
