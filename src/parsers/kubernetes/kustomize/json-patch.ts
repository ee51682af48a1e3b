import type { Workspace } from "../../../source/workspace.ts";
import { asText, elements, entryOf, get, stringAt } from "../../../value/access.ts";
import { withAt, withMember } from "../../../value/edit.ts";
import type { Path } from "../../../value/edit.ts";
import { limits } from "../../../value/limits.ts";
import { show } from "../../../value/text.ts";
import { NULL, unknown } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";

function pointerAt(operation: Value, key: string): string[] {
  const pointer = asText(get(operation, key));
  const steps = pointer === undefined ? [] : show(pointer).split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function resolve(body: Value, steps: readonly string[]): Path {
  const path: (string | number)[] = [];
  for (const step of steps)
    path.push(/^\d+$/.test(step) && get(body, ...path)?.kind !== "dict" ? Number(step) : step);
  return path;
}

/** Puts `value` at a pointer or, for undefined, removes what is there. */
function write(body: Value, steps: readonly string[], value: Value | undefined, inserts: boolean): Value {
  const last = steps.at(-1);
  if (last === undefined) return value ?? body;
  const path = resolve(body, steps.slice(0, -1));
  const parent = get(body, ...path);
  if (parent?.kind === "list") {
    // Where the list is only partly known, an index says nothing.
    if (parent.open !== undefined && last !== "-")
      return withAt(body, path, unknown(parent.open, parent.span));
    const index = last === "-" ? parent.items.length : Number(last);
    const items = parent.items.toSpliced(index, inserts ? 0 : 1, ...(value === undefined ? [] : [value]));
    return withAt(body, path, { ...parent, items });
  }
  if (parent?.kind !== "dict" && /^(?:-|\d+)$/.test(last)) return body;
  if (value !== undefined) return withAt(body, [...path, last], value);
  return parent?.kind === "dict" && entryOf(parent, last) !== undefined
    ? withAt(body, path, withMember(parent, last, undefined))
    : body;
}

const sizes = new WeakMap<Value, number>();

/** A copy shares its parts, so it costs nothing to make, but may double the cost of every later walk. */
function sizeOf(value: Value): number {
  const parts =
    value.kind === "dict"
      ? value.entries.map((entry) => entry.value)
      : value.kind === "list"
        ? value.items
        : [];
  const size = sizes.get(value) ?? parts.reduce((sum, part) => sum + sizeOf(part), 1);
  sizes.set(value, size);
  return size;
}

/** Applies the operations of RFC 6902. */
export function applyJsonPatch(original: Value, operations: Value, workspace: Workspace): Value {
  let body = original;
  for (const { value: operation } of elements(operations)) {
    const op = stringAt(operation, "op");
    const [path, from] = [pointerAt(operation, "path"), pointerAt(operation, "from")];
    if (op === undefined) return unknown("a patch that could not be read", operation.span);
    if (op === "test") continue;
    const isCopied = op === "move" || op === "copy";
    const value = (isCopied ? get(body, ...resolve(body, from)) : get(operation, "value")) ?? NULL;
    if (op === "copy" && sizeOf(value) > limits.kustomizeCopy) {
      if (operation.span !== undefined)
        workspace.fail(operation.span, `it copies more than the limit of ${limits.kustomizeCopy} nodes`);
      return unknown("a patch that copies less", operation.span);
    }
    if (op === "move") body = write(body, from, undefined, false);
    body = write(body, path, op === "remove" ? undefined : value, op === "add" || isCopied);
  }
  return body;
}

export function mayRename(operations: Value): boolean {
  return elements(operations).some(({ value }) =>
    /^(?:\/metadata(?:\/name(?:space)?)?)?$/.test(stringAt(value, "path") ?? "/"),
  );
}
