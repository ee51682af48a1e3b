import { createHash } from "node:crypto";
import { byText } from "../source/paths.ts";
import type { Fault } from "./check.ts";

export interface Identified extends Fault {
  /** A hash of the rule, the addresses and the detail. Findings in different places may share it. */
  readonly identity: string;
  /** The identity, numbered where it repeats. Unique in a run. */
  readonly fingerprint: string;
}

export function digest(parts: readonly string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 20);
}

function byPlace(first: Fault, second: Fault): number {
  return (
    byText(first.at.span.file.path, second.at.span.file.path) ||
    first.at.span.start - second.at.span.start ||
    byText(first.rule.name, second.rule.name) ||
    byText(first.message, second.message)
  );
}

/** Sorts the faults by place, and gives each its fingerprint. */
export function identify<Found extends Fault>(faults: readonly Found[]): (Found & Identified)[] {
  const counts = new Map<string, number>();
  return faults.toSorted(byPlace).map((fault) => {
    const identity = digest([fault.rule.name, fault.detail, ...fault.sites.map(({ address }) => address)]);
    const count = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, count);
    return { ...fault, identity, fingerprint: count === 1 ? identity : `${identity}-${count}` };
  });
}
