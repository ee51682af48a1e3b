import { mapChoice, mayDiffer, optionsOf, settle } from "./choice.ts";
import { isPossible } from "./decide.ts";
import { marked } from "./marks.ts";
import type { Span } from "./span.ts";
import { fromPieces, text } from "./text.ts";
import { and, some } from "./truth.ts";
import type { Guarded, Truth } from "./truth.ts";
import { bool, dict, hole, list, NULL, num, unknown } from "./value.ts";
import type { Dict, Entry, Hole, Single, Text, Value } from "./value.ts";

const INDEXED_FROM = 16;
const indexes = new WeakMap<readonly Entry[], Map<string | undefined, Entry>>();

export function entryOf({ entries }: Dict, key: string): Entry | undefined {
  if (entries.length < INDEXED_FROM) return entries.find((entry) => entry.key.literal === key);
  let index = indexes.get(entries);
  if (index === undefined) {
    index = new Map(entries.map((entry) => [entry.key.literal, entry]));
    indexes.set(entries, index);
  }
  return index.get(key);
}

/** The hole for a member of something unknown. */
export function memberHole(parent: Hole, key: string | number): Hole {
  const step = typeof key === "number" ? `[${key}]` : `.${key}`;
  return hole(parent.label + step, parent.id + step);
}

function member(value: Single, key: string | number): Value {
  if (value.kind === "unknown") return unknown(memberHole(value.hole, key), value.span);
  if (value.kind !== "dict" && value.kind !== "list") return marked(NULL, { assumes: value.assumes });
  const found = value.kind === "dict" ? entryOf(value, String(key))?.value : value.items[Number(key)];
  if (found !== undefined) return found;
  if (value.open !== undefined) return unknown(memberHole(value.open, key), value.span);
  return marked(NULL, { assumes: value.assumes });
}

/** The value at a path, through choices and unknowns. What is absent or null is undefined. */
export function get(value: Value | undefined, ...path: readonly (string | number)[]): Value | undefined {
  let current = value ?? NULL;
  for (const key of path)
    current =
      current.kind === "choice" ? mapChoice(current, (single) => member(single, key)) : member(current, key);
  // A null that rests on a suggestion is kept, since the key may be set after all.
  return current.kind === "null" && current.assumes === undefined ? undefined : current;
}

/** Where the value at a path is written, or else the nearest thing around it. */
export function spanAt(value: Value | undefined, ...path: readonly (string | number)[]): Span | undefined {
  const [key, ...rest] = path;
  if (value === undefined || key === undefined) return value?.span;
  const written = value.kind === "dict" ? entryOf(value, String(key))?.span : undefined;
  return (
    (rest.length === 0 ? written : undefined) ?? spanAt(get(value, key), ...rest) ?? written ?? value.span
  );
}

/**
 * The items of a list, each under its guard, without nulls. A value that is no list is its own only
 * item, and items that may be missing from the files come as one unknown.
 */
export function elements(value: Value | undefined, outer: Truth = true): Guarded<Single>[] {
  const found: Guarded<Single>[] = [];
  for (const option of optionsOf(value ?? NULL)) {
    const guard = and(outer, option.guard);
    const single = option.value;
    if (option.guard !== true && !isPossible(guard)) continue;
    const sample = (
      single.kind === "unknown" ? single.hole : single.kind === "list" ? single.open : undefined
    )?.sample;
    if (sample !== undefined) found.push(...elements(marked(sample(), single), guard));
    if (single.kind !== "list" && single.kind !== "null") {
      found.push({ guard, value: single });
      continue;
    }
    if (single.kind === "list") {
      for (const item of single.items) for (const element of elements(item, guard)) found.push(element);
      if (single.open !== undefined) found.push({ guard, value: unknown(single.open, single.span) });
    }
    if (single.assumes !== undefined) {
      found.push({ guard: and(guard, mayDiffer(single)), value: unknown("other values", single.span) });
    }
  }
  return found;
}

/** The values at a path, stepping into every list on the way. Terraform's blocks and CloudFormation's lists read alike. */
export function collect(value: Value | undefined, ...path: readonly string[]): Guarded<Single>[] {
  let found = elements(value);
  for (const key of path) found = found.flatMap((item) => elements(get(item.value, key), item.guard));
  return found;
}

/** The entries of a dict, through a choice, each under its guard. */
export function entriesOf(value: Value | undefined): Guarded<Entry>[] {
  return optionsOf(value ?? NULL).flatMap(({ guard, value: single }) =>
    single.kind === "dict" ? single.entries.map((entry) => ({ guard, value: entry })) : [],
  );
}

/** Whether the value is there and not null. */
export function isSet(value: Value | undefined): Truth {
  return some(optionsOf(value ?? NULL), (single) => {
    if (single.kind === "null") return mayDiffer(single);
    if (single.kind !== "unknown") return true;
    return { op: "atom", subject: `${single.hole.id} is set`, equals: "true", needs: single.hole.label };
  });
}

const choiceHoles = new WeakMap<Value, Hole>();

/** The value as one text. A choice that nothing settles becomes a hole; null, lists and dicts give undefined. */
export function asText(value: Value | undefined, given: Truth = true): Text | undefined {
  if (value === undefined || value.kind === "text") return value;
  const settled = settle(value, given);
  switch (settled.kind) {
    case "text":
      return settled;
    case "number":
      return marked(text(settled.source ?? String(settled.value), settled.span), settled);
    case "bool":
      return marked(text(String(settled.value), settled.span), settled);
    case "unknown":
      return { ...fromPieces([settled.hole], settled.span), ref: settled.ref };
    case "choice": {
      const stands = choiceHoles.get(settled) ?? hole("a value that depends on a condition");
      choiceHoles.set(settled, stands);
      return fromPieces([stands], settled.span);
    }
    case "null":
    case "list":
    case "dict":
      return undefined;
  }
}

/** The text or texts of a value, each under its guard. */
export function texts(value: Value | undefined, outer: Truth = true): Guarded<Text>[] {
  const found: Guarded<Text>[] = [];
  for (const { guard, value: element } of elements(value, outer)) {
    const converted = asText(element);
    if (converted !== undefined) found.push({ guard, value: converted });
  }
  return found;
}

/** The string at a path, if it has no hole. It may rest on assumptions: use it to dispatch, not to accuse. */
export function stringAt(
  value: Value | undefined,
  ...path: readonly (string | number)[]
): string | undefined {
  return asText(get(value, ...path))?.literal;
}

/** The number at a path, written as a number or as text. Like `stringAt`, it may rest on assumptions. */
export function numberAt(
  value: Value | undefined,
  ...path: readonly (string | number)[]
): number | undefined {
  const written = stringAt(value, ...path)?.trim();
  return written === undefined || written === "" || Number.isNaN(Number(written))
    ? undefined
    : Number(written);
}

/** A dict with literal keys; undefined members are left out. */
export function record(members: Readonly<Record<string, Value | undefined>>, span?: Span): Dict {
  return dict(
    Object.entries(members).flatMap(([key, value]) =>
      value === undefined ? [] : [{ key: text(key, span), value }],
    ),
    span,
  );
}

/** Plain JSON data as a value, all of it at one span. */
export function fromData(data: unknown, span?: Span): Value {
  if (typeof data === "string") return text(data, span);
  if (typeof data === "number") return num(data, span);
  if (typeof data === "boolean") return bool(data, span);
  if (typeof data !== "object" || data === null) return NULL;
  if (Array.isArray(data))
    return list(
      data.map((item) => fromData(item, span)),
      span,
    );
  return dict(
    Object.entries(data).map(([key, item]) => ({ key: text(key, span), value: fromData(item, span) })),
    span,
  );
}
