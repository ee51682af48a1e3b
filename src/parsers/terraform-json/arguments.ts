import { Json } from "../../source/json/cursor.ts";
import { marked } from "../../value/marks.ts";
import type { Span } from "../../value/span.ts";
import { lazyEntry, list, NULL } from "../../value/value.ts";
import type { Dict, Text, Value } from "../../value/value.ts";
import { isWritten, writtenBlock } from "./configuration.ts";
import { marksAnything } from "./data.ts";

/** A part of an instance, with the same part of each tree that describes it. */
export interface Part {
  readonly value: Json;
  readonly unknown: Json;
  readonly sensitive: Json;
  /** The expression around it, or for a block its expressions by name. Not set where the plan does not tell. */
  readonly written: Json;
}

/** An unknown value, or the unknown items of one list. */
export interface Gap {
  /** The name of the argument, or the key in a map. */
  readonly argument: string;
  readonly expression: Json;
  readonly spans: readonly (Span | undefined)[];
  /** It is a whole list, which may also have items that are known. */
  readonly isList: boolean;
}

export interface Filling {
  /** A value for each of the gap's spans. */
  fill(gap: Gap): readonly Value[];
  markSecrets(value: Text): Text;
  /** A large plan repeats a few names very often, so they share one text. */
  key(name: string): Text;
}

/** An unknown member is missing from the values, and stands only among the marks. */
function membersIn({ value, unknown, sensitive, written }: Part, isBlock: boolean): [string, Part][] {
  const [values, marks, secrets] = [value.entries(), unknown.entries(), sensitive.entries()];
  const expressions = isBlock ? written.entries() : undefined;
  for (const [name, mark] of marks) if (mark.isTrue) values.set(name, Json.ABSENT);
  return [...values].map(([name, member]) => [
    name,
    {
      value: member,
      unknown: marks.get(name) ?? Json.ABSENT,
      sensitive: secrets.get(name) ?? Json.ABSENT,
      written: expressions === undefined ? written : (expressions.get(name) ?? Json.ABSENT),
    },
  ]);
}

function toDict(part: Part, members: readonly (readonly [string, Part])[], filling: Filling): Dict {
  const entries = members.map(([name, inner]) =>
    lazyEntry(filling.key(name), () => convert(inner, name, filling), inner.value.span ?? inner.unknown.span),
  );
  return { kind: "dict", entries, span: part.value.span };
}

/**
 * A block as its source would read: without what is unset, which Terraform records as null or empty, and
 * without what only the provider will fill in. `keep` overrules that for one argument.
 */
export function toBlock(
  part: Part,
  filling: Filling,
  keep?: (name: string, member: Part) => boolean | undefined,
): Dict {
  const isThere = ({ value, unknown, written }: Part): boolean =>
    unknown.isTrue
      ? !part.written.isSet || isWritten(written)
      : value.isSet && (!value.isEmpty || marksAnything(unknown) || (!value.isString && isWritten(written)));
  return toDict(
    part,
    membersIn(part, true).filter(([name, inner]) => keep?.(name, inner) ?? isThere(inner)),
    filling,
  );
}

function toList({ value, unknown, sensitive, written }: Part, argument: string, filling: Filling): Value {
  const [items, marks, secrets] = [value.items(), unknown.items(), sensitive.items()];
  const spans = marks.filter((mark) => mark.isTrue).map(({ span }) => span);
  const filled = (
    spans.length === 0 ? [] : filling.fill({ argument, expression: written, spans, isList: false })
  ).values();
  const areBlocks = !written.isSet || written.isList;
  const converted = items.map((item, index): Value => {
    const inner = {
      value: item,
      unknown: marks[index] ?? Json.ABSENT,
      sensitive: secrets[index] ?? Json.ABSENT,
      written,
    };
    if (inner.unknown.isTrue) return filled.next().value ?? NULL;
    if (!item.isDict || !areBlocks) return convert(inner, argument, filling);
    const source = marksAnything(inner.unknown)
      ? writtenBlock(written.items(), items, marks, index, argument === "statement")
      : Json.ABSENT;
    return marked(toBlock({ ...inner, written: source }, filling), { sensitive: inner.sensitive.isTrue });
  });
  return list(converted, value.span);
}

function unmarked(part: Part, argument: string, filling: Filling): Value {
  const { value, unknown, sensitive, written } = part;
  if (unknown.isTrue) {
    // The tree of sensitive marks keeps the shape of an unknown collection.
    return (
      filling.fill({ argument, expression: written, spans: [unknown.span], isList: sensitive.isList })[0] ??
      NULL
    );
  }
  if (value.isList) return toList(part, argument, filling);
  if (value.isDict) {
    const members = membersIn(part, false).filter(([, inner]) => inner.value.isSet || inner.unknown.isTrue);
    return toDict(part, members, filling);
  }
  const leaf = value.toValue();
  return leaf.kind === "text" ? filling.markSecrets(leaf) : leaf;
}

function convert(part: Part, argument: string, filling: Filling): Value {
  return marked(unmarked(part, argument, filling), { sensitive: part.sensitive.isTrue });
}

/** An attribute that the plan or state knows, whether or not the source sets it. */
export function knownAttribute(
  { value, unknown, sensitive }: Part,
  name: string,
  filling: Filling,
): Value | undefined {
  const known = value.get(name);
  if (!known.isSet || known.isEmpty) return undefined;
  return convert(
    { value: known, unknown: unknown.get(name), sensitive: sensitive.get(name), written: Json.ABSENT },
    name,
    filling,
  );
}
