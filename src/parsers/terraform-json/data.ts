import type { Json } from "../../source/json/cursor.ts";

/** Whether a tree of marks, such as `after_unknown`, marks anything. */
export function marksAnything(marks: Json): boolean {
  return marks.isTrue || marks.members().some(marksAnything);
}

/** Equal for equal data, whatever the order of keys and items: Terraform reorders sets. */
export function digest(json: Json): string {
  const parts = json.isDict
    ? [...json.entries()].map(([key, value]) => `${key}=${digest(value)}`)
    : json.items().map(digest);
  return json.string ?? [...new Set(parts)].toSorted().join("\n");
}
