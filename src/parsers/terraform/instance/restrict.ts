import { choice } from "../../../value/choice.ts";
import { isPossible } from "../../../value/decide.ts";
import { and, atomsOf, not, substitute } from "../../../value/truth.ts";
import type { Atom, Question, Truth } from "../../../value/truth.ts";
import type { Value } from "../../../value/value.ts";

const keyOf = ({ subject, equals }: Atom): string => `${subject}=${equals}`;

const answersByGuard = new WeakMap<Question, ReadonlyMap<string, boolean>>();

/** The questions that have only one answer where the guard holds. */
function answersUnder(guard: Question): ReadonlyMap<string, boolean> {
  const known = answersByGuard.get(guard);
  if (known !== undefined) return known;
  const answers = new Map<string, boolean>();
  for (const [key, atom] of new Map(atomsOf(guard).map((each) => [keyOf(each), each]))) {
    if (!isPossible(and(guard, not(atom)))) answers.set(key, true);
    else if (!isPossible(and(guard, atom))) answers.set(key, false);
  }
  answersByGuard.set(guard, answers);
  return answers;
}

/**
 * The value as it is where `guard` holds. Inside a block that a default switches off, that default
 * is then no longer there to settle a choice against the block.
 */
export function restricted(value: Value, guard: Truth): Value {
  if (typeof guard === "boolean" || value.kind !== "choice") return value;
  const answers = answersUnder(guard);
  const options = value.options
    .filter((option) => isPossible(and(guard, option.guard)))
    .map((option) => ({
      ...option,
      guard: substitute(option.guard, (atom) => answers.get(keyOf(atom)) ?? atom),
    }));
  return options.length === 0 ? value : choice(options, value.span, value.partial);
}
