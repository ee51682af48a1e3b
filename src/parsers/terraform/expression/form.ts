import type { Dict, List, Single } from "../../../value/value.ts";

/**
 * Terraform's `==` tells a tuple or object (`structural`) from a list or map (`collection`), so
 * `var.names == []` is false for a variable of type list. Values carry their form where it is known.
 */
type Form = "structural" | "collection";

export function inForm<T extends List | Dict>(value: T, form: Form | undefined): T {
  return { ...value, form };
}

/** Whether Terraform could find two values equal, going by their forms alone. */
export function formsAgree(left: Single, right: Single): boolean | undefined {
  if (left.kind !== right.kind || (left.kind !== "dict" && (left.kind !== "list" || left.set === true)))
    return true;
  const [first, second] = [left, right].map((side) => ("form" in side ? side.form : undefined));
  return first === undefined || second === undefined ? undefined : first === second;
}
