import { asText } from "../../../value/access.ts";
import { concat, outline, slice } from "../../../value/text.ts";
import type { Part } from "../../../value/text.ts";
import { hole, list } from "../../../value/value.ts";
import type { Text, Value } from "../../../value/value.ts";
import { call, written } from "../syntax.ts";

/** The placeholders of the enclosing `Fn::Map`s. */
export type Variables = ReadonlyMap<string, Value>;

/** Counts work against the template's limit. */
export type Spend = (nodes: number) => void;

const CHARACTERS_PER_NODE = 100;

export function costOf(node: Value): number {
  return node.kind === "text" ? node.pieces.length + outline(node).length / CHARACTERS_PER_NODE : 1;
}

function inText(source: Text, variables: Variables, spend: Spend): Value {
  const whole = outline(source);
  const replacement = variables.get(whole);
  if (replacement !== undefined || !whole.includes("${")) return replacement ?? source;
  const parts: Part[] = [];
  let end = 0;
  for (const { 0: token, 1: name = "", index } of whole.matchAll(/\$\{([^${}]*)\}/g)) {
    const value = name === "_" ? undefined : variables.get(name);
    if (value === undefined) continue;
    spend(costOf(value));
    parts.push(slice(source, end, index), asText(value) ?? hole(name));
    end = index + token.length;
  }
  return concat([...parts, slice(source, end)], source.span);
}

/** Replaces each placeholder, in keys too. An inner `Fn::Map` is left to its own turn. */
export function substitute(node: Value, variables: Variables, spend: Spend): Value {
  if (variables.size === 0) return node;
  spend(costOf(node));
  if (node.kind === "text") return inText(node, variables, spend);
  if (node.kind === "list")
    return { ...node, items: node.items.map((item) => substitute(item, variables, spend)) };
  if (node.kind !== "dict") return node;
  const entries = node.entries.map(({ key: before, value }) => {
    const key = asText(inText(before, variables, spend)) ?? before;
    return { key, value: key.literal === "Fn::Map" ? value : substitute(value, variables, spend) };
  });
  return { ...node, entries };
}

/** An include of type `literal`: the lines joined, with each `{{name}}` taken from the context. */
export function literalLines(source: Text, context: Value | undefined): Value {
  const whole = outline(source);
  const items: Value[] = [];
  let line: Text[] = [];
  const endLine = (): void => {
    const joined = concat(line, line[0]?.span);
    if (joined.literal !== "" || context === undefined) items.push(joined);
    line = [];
  };
  let end = 0;
  for (const { 0: token, 1: name, index } of whole.matchAll(
    context === undefined ? /\n/g : /\n|\{\{(\w+)\}\}/g,
  )) {
    line.push(slice(source, end, name === undefined ? index + 1 : index));
    end = index + token.length;
    const value = name === undefined ? undefined : written(context, name);
    const inline = asText(value);
    if (inline !== undefined) line.push(inline);
    else if (name === undefined || value !== undefined) endLine();
    if (inline === undefined && value !== undefined) items.push(value);
  }
  line.push(slice(source, end));
  endLine();
  return call("Fn::Join", [concat([""]), list(items, source.span)], source);
}
