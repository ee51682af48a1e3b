import { entryOf, get } from "../../value/access.ts";
import { marked } from "../../value/marks.ts";
import type { Span } from "../../value/span.ts";
import { lazyEntry, list, NULL } from "../../value/value.ts";
import type { Dict, Entry, Text, Value } from "../../value/value.ts";
import { sets, writtenBlock } from "./configuration.ts";
import { has, isTrue, itemsOf, marksAnything } from "./data.ts";

/** A part of an instance, with the same part of each tree that describes it. */
export interface Part {
  readonly value: Value | undefined;
  readonly unknown: Value | undefined;
  readonly sensitive: Value | undefined;
  /** The expression around it, or for a block its expressions by name. Undefined where the plan does not tell. */
  readonly written: Value | undefined;
}

/** An unknown value, or the unknown items of one list. */
export interface Gap {
  /** The name of the argument, or the key in a map. */
  readonly argument: string;
  readonly expression: Value | undefined;
  readonly spans: readonly (Span | undefined)[];
  /** It is a whole list, which may also have items that are known. */
  readonly isList: boolean;
}

export interface Filling {
  /** A value for each of the gap's spans. */
  fill(gap: Gap): readonly Value[];
  markSecrets(value: Text): Text;
}

const isBlank = (value: Value): boolean =>
  (value.kind === "text" && value.literal === "") ||
  (value.kind === "list" && value.items.length === 0) ||
  (value.kind === "dict" && value.entries.length === 0);

function member({ value, unknown, sensitive }: Part, key: string | number, written: Value | undefined): Part {
  return { value: get(value, key), unknown: get(unknown, key), sensitive: get(sensitive, key), written };
}

/** An unknown member is missing from the values, and stands only among the marks. */
function entriesIn({ value, unknown }: Part): Entry[] {
  const marks = unknown?.kind === "dict" ? unknown.entries : [];
  return [
    ...(value?.kind === "dict" ? value.entries : []),
    ...marks.filter((mark) => !has(value, mark.key.literal ?? "") && isTrue(mark.value)),
  ];
}

function toDict(part: Part, members: readonly (readonly [Entry, Part])[], filling: Filling): Dict {
  const entries = members.map(([{ key, value }, inner]) =>
    lazyEntry(key, () => convert(inner, key.literal ?? "", filling), value.span),
  );
  return { kind: "dict", entries, span: part.value?.span };
}

/**
 * A block as its source would read: without what is unset, which Terraform records as null or empty, and
 * without what only the provider will fill in. `keep` overrules that for one argument.
 */
export function toBlock(part: Part, filling: Filling, keep?: (name: string) => boolean | undefined): Dict {
  const { written } = part;
  const members = entriesIn(part).flatMap((entry): [Entry, Part][] => {
    const name = entry.key.literal ?? "";
    const inner = member(part, name, get(written, name));
    const isThere = isTrue(inner.unknown)
      ? written === undefined || sets(written, name)
      : inner.value !== undefined &&
        (!isBlank(inner.value) || (inner.value.kind !== "text" && sets(written, name)));
    return (keep?.(name) ?? isThere) ? [[entry, inner]] : [];
  });
  return toDict(part, members, filling);
}

function toList(part: Part, argument: string, filling: Filling): Value {
  const items = itemsOf(part.value);
  const missing = itemsOf(part.unknown).filter(isTrue);
  const spans = missing.map(({ span }) => span);
  const filled =
    spans.length === 0 ? [] : filling.fill({ argument, expression: part.written, spans, isList: false });
  const areBlocks = part.written === undefined || part.written.kind === "list";
  const converted = items.map((item, index): Value => {
    const inner = member(part, index, part.written);
    if (inner.unknown !== undefined && isTrue(inner.unknown))
      return filled[missing.indexOf(inner.unknown)] ?? NULL;
    if (item.kind !== "dict" || !areBlocks) return convert(inner, argument, filling);
    const written = marksAnything(inner.unknown)
      ? writtenBlock(itemsOf(part.written), items, part.unknown, index, argument === "statement")
      : undefined;
    return marked(toBlock({ ...inner, written }, filling), { sensitive: isTrue(inner.sensitive) });
  });
  return list(converted, part.value?.span);
}

function unmarked(part: Part, argument: string, filling: Filling): Value {
  const { value = NULL, unknown, sensitive, written } = part;
  if (isTrue(unknown)) {
    // The tree of sensitive marks keeps the shape of an unknown collection.
    const gap = { argument, expression: written, spans: [unknown?.span], isList: sensitive?.kind === "list" };
    return filling.fill(gap)[0] ?? NULL;
  }
  if (value.kind === "text") return filling.markSecrets(value);
  if (value.kind === "list") return toList(part, argument, filling);
  if (value.kind !== "dict") return value;
  const members = entriesIn(part)
    .map((entry): [Entry, Part] => [entry, member(part, entry.key.literal ?? "", written)])
    .filter(([, inner]) => inner.value !== undefined || isTrue(inner.unknown));
  return toDict(part, members, filling);
}

function convert(part: Part, argument: string, filling: Filling): Value {
  return marked(unmarked(part, argument, filling), { sensitive: isTrue(part.sensitive) });
}

/** An attribute of which the plan or state knows all, whether or not the source sets it. */
export function knownAttribute(part: Part, name: string, filling: Filling): Value | undefined {
  const inner = member(part, name, undefined);
  const isKnown = part.value?.kind === "dict" && entryOf(part.value, name) !== undefined;
  if (!isKnown || inner.value === undefined || isBlank(inner.value) || isTrue(inner.unknown))
    return undefined;
  return convert(inner, name, filling);
}
