import { entryOf, get } from "../../value/access.ts";
import { mapChoice } from "../../value/choice.ts";
import { text } from "../../value/text.ts";
import { dict, list } from "../../value/value.ts";
import type { Dict, Value } from "../../value/value.ts";

export type Path = readonly (string | number)[];

/** The dict with one member replaced, added or, for undefined, removed. */
export function withMember(parent: Dict, key: string, value: Value | undefined): Dict {
  const old = entryOf(parent, key);
  if (value === undefined) return { ...parent, entries: parent.entries.filter((entry) => entry !== old) };
  const entry = { key: old?.key ?? text(key, value.span), value };
  const entries =
    old === undefined ? [...parent.entries, entry] : parent.entries.map((e) => (e === old ? entry : e));
  return { ...parent, entries };
}

/** The value with `member` at a path, and what is missing on the way made. What is unknown stays so. */
export function withAt(parent: Value | undefined, [key, ...rest]: Path, member: Value): Value {
  if (key === undefined) return member;
  return mapChoice(parent ?? dict([], member.span), (single) => {
    if (single.kind === "unknown") return single;
    const child = withAt(get(single, key), rest, member);
    if (typeof key === "string")
      return withMember(single.kind === "dict" ? single : dict([], member.span), key, child);
    const { items, ...marks } = single.kind === "list" ? single : list([], member.span);
    return { ...marks, items: items.toSpliced(key, 1, child) };
  });
}

/** Computes a value when it is first asked for. */
export function once<T extends object>(compute: () => T): () => T {
  let result: T | undefined;
  return () => (result ??= compute());
}
