import fc from "fast-check";
import { expect, test } from "vitest";
import { fromData } from "../../src/value/access.ts";
import { branch } from "../../src/value/choice.ts";
import { decide } from "../../src/value/decide.ts";
import { marked } from "../../src/value/marks.ts";
import { concat, text } from "../../src/value/text.ts";
import { open } from "../../src/value/truth.ts";
import { dict, hole, list, unknown } from "../../src/value/value.ts";
import type { Value } from "../../src/value/value.ts";
import { evaluateScenario, scenarios } from "./scenarios.ts";

/** A hole stands for the whole of a text, or for some of one field of an ARN. */
function hideText(written: string, roll: () => number): Value {
  const words = [...written.matchAll(/[\w.*?-]+/g)];
  const word = words[roll() % words.length];
  if (word === undefined || written.includes("${")) return unknown("hidden");
  const start = word.index + (roll() % word[0].length);
  const end = start + 1 + (roll() % (word.index + word[0].length - start));
  return concat([written.slice(0, start), hole("hidden"), written.slice(end)]);
}

/** The document with some parts unknown, behind a condition, or replaced by a misleading default. */
function hide(data: unknown, roll: () => number): Value {
  const way = roll() % 60;
  if (way === 0) return unknown("hidden");
  if (way === 1)
    return branch(
      open(),
      () => fromData(data),
      () => text("other"),
    );
  if (typeof data === "string") {
    if (way === 2)
      return marked(text("other"), { assumes: [{ id: `${roll()}`, message: "a default is kept" }] });
    return way < 7 ? hideText(data, roll) : text(data);
  }
  if (Array.isArray(data)) {
    const items = data.map((item) => hide(item, roll));
    return way === 2 ? { ...list(items.slice(1)), open: hole("hidden") } : list(items);
  }
  return dict(
    Object.entries(data as object).map(([key, value]) => ({ key: text(key), value: hide(value, roll) })),
  );
}

test("a proven verdict on a policy with values hidden equals the verdict on the concrete policy", () => {
  const seen = { yes: 0, no: 0, unknown: 0 };
  fc.assert(
    fc.property(scenarios, fc.integer({ min: 1, max: 2 ** 30 }), (scenario, seed) => {
      let state = seed;
      const roll = () => (state = (state * 48_271) % 2_147_483_647) >> 4;
      const hidden = decide(evaluateScenario(scenario, (document) => hide(document, roll)).allowed);
      const answer = hidden.assumes.length > 0 ? "unknown" : hidden.answer;
      seen[answer] += 1;
      if (answer !== "unknown") expect(answer).toBe(decide(evaluateScenario(scenario).allowed).answer);
    }),
    { seed: 1, numRuns: 4000 },
  );
  expect(Math.min(seen.yes, seen.no, seen.unknown)).toBeGreaterThan(200);
});
