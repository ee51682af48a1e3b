import { entryOf, record } from "../../value/access.ts";
import { text } from "../../value/text.ts";
import { list } from "../../value/value.ts";
import type { Dict, Entry, Value } from "../../value/value.ts";

/** A call of an intrinsic function, as written. */
export interface Call {
  readonly name: string;
  readonly argument: Value;
}

/** The long form of a short tag: `!Sub x` is `{ "Fn::Sub": x }`. */
export function longForm(tag: string, value: Value): Value {
  const name = tag.slice(1);
  const key = text(name === "Ref" || name === "Condition" ? name : `Fn::${name}`, value.span);
  return { kind: "dict", entries: [{ key, value }], span: value.span };
}

export function isLoop({ key }: Entry): boolean {
  return key.literal?.startsWith("Fn::ForEach::") === true;
}

export function callOf(node: Value | undefined): Call | undefined {
  const entry = node?.kind === "dict" && node.entries.length === 1 ? node.entries[0] : undefined;
  const name = entry?.key.literal;
  if (entry === undefined || name === undefined || isLoop(entry)) return undefined;
  return name === "Ref" || name.startsWith("Fn::") ? { name, argument: entry.value } : undefined;
}

/** A call that stands where `at` does. */
export function call(name: string, argument: Value | readonly Value[], at: Value | undefined): Dict {
  return record({ [name]: "kind" in argument ? argument : list(argument, at?.span) }, at?.span);
}

/** The node at a path, as written: no function is evaluated. */
export function written(node: Value | undefined, ...path: readonly string[]): Value | undefined {
  let current = node;
  for (const key of path) current = current?.kind === "dict" ? entryOf(current, key)?.value : undefined;
  return current?.kind === "null" ? undefined : current;
}

export function writtenString(node: Value | undefined, ...path: readonly string[]): string | undefined {
  const found = written(node, ...path);
  return found?.kind === "text" ? found.literal : undefined;
}

export function writtenEntries(node: Value | undefined, ...path: readonly string[]): readonly Entry[] {
  const found = written(node, ...path);
  return found?.kind === "dict" ? found.entries : [];
}

/** The items of a list. Anything else is its own only item. */
export function writtenItems(node: Value | undefined, ...path: readonly string[]): readonly Value[] {
  const found = written(node, ...path);
  if (found === undefined) return [];
  return found.kind === "list" ? found.items : [found];
}

/** The logical id and attribute in `Resource.Attribute`. */
export function splitAttribute(name: string): [string, string] {
  const dot = name.indexOf(".");
  return dot < 0 ? [name, "Ref"] : [name.slice(0, dot), name.slice(dot + 1)];
}

/** The parameter or resource that a `Ref` or `Fn::GetAtt` names outright. */
export function targetOf(node: Value | undefined): string | undefined {
  const found = callOf(node);
  if (found?.name !== "Ref" && found?.name !== "Fn::GetAtt") return undefined;
  const name = writtenString(writtenItems(found.argument)[0]);
  return name === undefined ? undefined : splitAttribute(name)[0];
}
