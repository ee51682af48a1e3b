import type { Decision } from "../value/decide.ts";
import { mergeAssumptions } from "../value/truth.ts";

export const NO: Decision = { answer: "no", assumes: [], needs: [] };

/** The decision that every step succeeds. */
export function inSequence(steps: readonly Decision[]): Decision {
  const failed = steps.find(({ answer }) => answer === "no");
  if (failed !== undefined) return { ...NO, assumes: failed.assumes };
  return {
    answer: steps.every(({ answer }) => answer === "yes") ? "yes" : "unknown",
    assumes: mergeAssumptions(steps.map(({ assumes }) => assumes)) ?? [],
    needs: steps.flatMap(({ needs }) => needs),
  };
}

/** A proven no ranks last, since one that rests on a suggestion limits what can be said of them all. */
function strength({ answer, assumes }: Decision): number {
  if (answer === "unknown") return 2;
  if (answer === "yes") return assumes.length === 0 ? 4 : 3;
  return assumes.length === 0 ? 0 : 1;
}

/** The first of the tries that come closest to a proven yes. */
export function strongest<T extends Decision>(tries: Iterable<T>): T | undefined {
  let best: T | undefined;
  for (const next of tries) {
    if (best === undefined || strength(next) > strength(best)) best = next;
    if (best.answer === "yes" && best.assumes.length === 0) break;
  }
  return best;
}
