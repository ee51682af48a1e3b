import { show } from "../../src/value/text.ts";
import type { Value } from "../../src/value/value.ts";

/** A value as plain data, for assertions: holes by name, "…" for further members, and a choice as its options. */
export function dataOf(value: Value | undefined): unknown {
  if (value === undefined) return undefined;
  if (value.kind === "null") return null;
  if (value.kind === "text") return show(value);
  if (value.kind === "unknown") return `‹${value.hole.label}›`;
  if (value.kind === "choice") return { oneOf: value.options.map((option) => dataOf(option.value)) };
  if (value.kind === "list") return [...value.items.map(dataOf), ...(value.open === undefined ? [] : ["…"])];
  if (value.kind !== "dict") return value.value;
  const members = Object.fromEntries(value.entries.map((entry) => [show(entry.key), dataOf(entry.value)]));
  return value.open === undefined ? members : { ...members, "…": true };
}
