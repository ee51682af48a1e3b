import { areAlternatives } from "../source/site.ts";
import type { Deployment } from "../source/site.ts";
import { groupBy } from "../value/group.ts";
import type { Fault } from "./check.ts";

const deploymentsOf = ({ sites }: Fault): Deployment[] => sites.map(({ deployment }) => deployment);

/** The faults of a plan or state, and those of the source that it pictures, at the same addresses. */
function areTwins([first]: readonly Fault[], [second]: readonly Fault[]): boolean {
  if (first === undefined || second === undefined) return false;
  const others = deploymentsOf(second);
  return deploymentsOf(first).every((own, index) => {
    const other = others[index] ?? own;
    return own.id === other.id || (own.unquoted !== other.unquoted && areAlternatives(own, other));
  });
}

const errorsIn = (faults: readonly Fault[]): number => faults.filter(({ level }) => level === "error").length;

/** Adds the places of `others`, so that the finding is still shown to someone who lints only their file. */
function absorb(faults: readonly Fault[], others: readonly Fault[], message: string): Fault[] {
  return faults.map((fault, index) => {
    const ends = [others[index]?.at ?? [], others[index]?.related ?? []].flat();
    const files = new Set([fault.at, ...fault.related].map(({ span }) => span.file.path));
    const added = ends.find(({ span }) => !files.has(span.file.path));
    return added === undefined ? fault : { ...fault, related: [...fault.related, { ...added, message }] };
  });
}

/** A fault that shows in both a plan and its source stays in the source, where it is mended, unless the plan shows more. */
export function withoutTwins(faults: readonly Fault[]): readonly Fault[] {
  const isPictured = (fault: Fault): boolean => deploymentsOf(fault).some(({ unquoted }) => unquoted);
  if (!faults.some(isPictured)) return faults;
  const alike = groupBy(faults, ({ rule, detail, sites }) =>
    [rule.name, detail, ...sites.map(({ address }) => address)].join("\n"),
  );
  return [...alike.values()].flatMap((group) => {
    const byDeployments = (some: readonly Fault[]): Fault[][] => [
      ...groupBy(some, (fault) =>
        deploymentsOf(fault)
          .map(({ id }) => id)
          .join("\n"),
      ).values(),
    ];
    const sources = byDeployments(group.filter((fault) => !isPictured(fault)));
    const kept = byDeployments(group.filter(isPictured)).flatMap((pictured) => {
      const [index, rival] = sources.flatMap((source, at) => (areTwins(source, pictured) ? [at] : []));
      const source = sources[index ?? -1];
      // Of several roots that it resembles, it may picture any.
      if (index === undefined || source === undefined || rival !== undefined) return pictured;
      if (source.length >= pictured.length && errorsIn(source) >= errorsIn(pictured)) {
        sources[index] = absorb(source, pictured, "the same fault shows here");
        return [];
      }
      if (source.length > pictured.length) return pictured;
      sources[index] = [];
      return absorb(pictured, source, "written here");
    });
    return [...sources.flat(), ...kept];
  });
}
