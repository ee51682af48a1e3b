import { asText, entryOf } from "../../value/access.ts";
import { choice, mapChoice } from "../../value/choice.ts";
import { equals } from "../../value/compare.ts";

import { limits } from "../../value/limits.ts";
import { marked } from "../../value/marks.ts";
import type { Span } from "../../value/span.ts";
import { holesOf } from "../../value/text.ts";
import { any, not } from "../../value/truth.ts";
import { hole, identityOf, unknown } from "../../value/value.ts";
import type { Dict, Text, Value } from "../../value/value.ts";

type Rest = (found: Value) => Value;

/** With a key that is unknown, each entry under the guard that it is the one. */
function amongAll(map: Dict, key: Text, rest: Rest, fallback: Value | undefined, missing: Value): Value {
  if (map.open !== undefined) return missing;
  const options = map.entries
    .map((entry) => ({ guard: equals(key, entry.key), value: rest(entry.value) }))
    .filter(({ guard }) => guard !== false);
  // Without a default, any other key fails the deployment, so the last entry takes what is left.
  const otherwise = fallback ?? options.pop()?.value ?? missing;
  const identities = [otherwise, ...options.map(({ value }) => value)].map((value) =>
    value.kind === "text" && value.assumes === undefined ? identityOf(value) : value,
  );
  if (new Set(identities).size === 1) return otherwise;
  if (options.length >= limits.choices) return missing;
  return choice(
    [...options, { guard: not(any(options.map(({ guard }) => guard))), value: otherwise }],
    missing.span,
  );
}

/** `Fn::FindInMap`. The mappings and the keys are already evaluated. */
export function findInMap(
  map: Value,
  [first, ...others]: readonly Value[],
  fallback: Value | undefined,
  span: Span | undefined,
): Value {
  if (first === undefined) return map;
  const rest: Rest = (found) => findInMap(found, others, fallback, span);
  return mapChoice(first, (single) => {
    const key = asText(single);
    if (key === undefined || map.kind !== "dict") return unknown("a mapping that can be read", span);
    const label =
      holesOf(key)[0]?.label ?? `the mapping of ${key.sensitive === true ? "a key" : key.literal}`;
    const missing = unknown(hole(label), span);
    if (key.literal === undefined) return amongAll(map, key, rest, fallback, missing);
    const found = entryOf(map, key.literal)?.value;
    const otherwise = map.open === undefined ? (fallback ?? missing) : missing;
    return marked(found === undefined ? otherwise : rest(found), { assumes: key.assumes });
  });
}
