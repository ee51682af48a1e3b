import { choice } from "../../value/choice.ts";
import { any, not } from "../../value/truth.ts";
import type { Value } from "../../value/value.ts";

/** A member that is `AWS::NoValue` under some guard is absent there. */
export function asMember(value: Value): Value {
  if (value.kind !== "choice" || value.options.every((option) => option.value.kind !== "null")) return value;
  return choice(
    value.options.filter((option) => option.value.kind !== "null"),
    value.span,
    true,
  );
}

/** A member's value, with `fallback` wherever it is absent. */
export function orElse(member: Value | undefined, fallback: () => Value): Value {
  if (member === undefined) return fallback();
  if (member.kind !== "choice" || member.partial !== true) return member;
  const absent = not(any(member.options.map(({ guard }) => guard)));
  return choice([...member.options, { guard: absent, value: fallback() }], member.span);
}
