import { entryOf } from "../../value/access.ts";
import type { Value } from "../../value/value.ts";

/** The items of a JSON array. Anything else has none. */
export function itemsOf(value: Value | undefined): readonly Value[] {
  return value?.kind === "list" ? value.items : [];
}

export function stringsOf(value: Value | undefined): string[] {
  return itemsOf(value).flatMap((item) => (item.kind === "text" ? (item.literal ?? []) : []));
}

/** Unlike `get`, it tells a member that is null from one that is missing, and does not read it. */
export function has(value: Value | undefined, key: string): boolean {
  return value?.kind === "dict" && entryOf(value, key) !== undefined;
}

export function isTrue(value: Value | undefined): boolean {
  return value?.kind === "bool" && value.value;
}

export function membersOf(value: Value): readonly Value[] {
  return value.kind === "dict" ? value.entries.map((entry) => entry.value) : itemsOf(value);
}

/** Whether a tree of marks, such as `after_unknown`, marks anything. */
export function marksAnything(marks: Value | undefined): boolean {
  return marks !== undefined && (isTrue(marks) || membersOf(marks).some(marksAnything));
}

/** Equal for equal data, whatever the order of keys and items: Terraform reorders sets. */
export function digest(value: Value | undefined): string {
  if (value?.kind === "text") return value.literal ?? "";
  if (value?.kind === "number" || value?.kind === "bool") return String(value.value);
  const parts =
    value?.kind === "dict"
      ? value.entries.map((entry) => `${entry.key.literal}=${digest(entry.value)}`)
      : itemsOf(value).map(digest);
  return [...new Set(parts)].toSorted().join("\n");
}
