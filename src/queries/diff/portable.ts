// Two revisions share no hole, since a hole's id holds paths and counters. Here each unknown becomes the
// text of its name, so that equal unknowns are equal and the evaluator can be asked about both sides.
import type { Clause, Condition, Policy, Statement } from "../../iam/policy.ts";
import { decide } from "../../value/decide.ts";
import { fromPieces, text } from "../../value/text.ts";
import { atomsOf, mergeAssumptions, open, substitute } from "../../value/truth.ts";
import type { Assumption, Guarded, Truth } from "../../value/truth.ts";
import { isHole, NULL } from "../../value/value.ts";
import type { Hole, Text } from "../../value/value.ts";

function nameOfHole({ id, label, shape, placeholder }: Hole): string {
  if (shape?.spellings !== undefined) return shape.spellings[0];
  // Generated names all have one label, and differ by the resource that they name.
  const name = shape?.generated === true ? `name of ${id.slice(id.lastIndexOf(":") + 1)}` : label;
  const inert = name.replaceAll(/[*?:]/g, "_");
  return placeholder === true ? inert : `‹${inert}›`;
}

/** A literal whose sensitive parts stay marked: compare by `literal`, and print with `show`. */
function portable(value: Text): Text {
  if (value.literal !== undefined && value.assumes === undefined) return value;
  return fromPieces(
    value.pieces.map((piece) =>
      isHole(piece) ? { text: nameOfHole(piece) } : { text: piece.text, sensitive: piece.sensitive },
    ),
  );
}

export const keyOfText = (value: Text): string => portable(value).literal ?? "";

/** Suggestions are followed, and what stays open is known by what would settle it. */
function portableGuard(guard: Truth, given: Truth, assumes: (readonly Assumption[] | undefined)[]): Truth {
  const decision = decide(guard, given);
  assumes.push(decision.answer === "yes" ? decision.assumes : undefined);
  if (decision.answer !== "unknown") return decision.answer === "yes";
  return substitute(
    guard,
    ({ needs, equals, suggested }) => suggested?.holds ?? open(needs, `${needs}=${equals}`),
  );
}

function keyOfGuard(guard: Truth): string {
  if (typeof guard === "boolean") return guard ? "" : "never";
  return guard.op === "atom"
    ? `?${guard.subject}`
    : `${guard.op}(${guard.of.map(keyOfGuard).toSorted().join()})`;
}

export interface PortableStatement extends Statement {
  /** Equal for statements that say the same. */
  readonly key: string;
  readonly assumes: readonly Assumption[];
  /** The open questions that its presence, or that of an item, depends on. */
  readonly needs: readonly string[];
}

const keyOfItems = (items: readonly Guarded<Text>[]): string[] =>
  [...new Set(items.map(({ guard, value }) => value.literal + keyOfGuard(guard)))].toSorted();

const keyOfClauses = (clauses: readonly Clause<Text>[]): unknown[] =>
  clauses.map(({ negated, guard, items }) => [negated, keyOfGuard(guard), keyOfItems(items)]);

/** Without its principals. Undefined if it is not there. `given` is what holds wherever its holder exists. */
export function portableStatement(
  statement: Statement,
  present: Truth,
  given: Truth,
): PortableStatement | undefined {
  const assumes: (readonly Assumption[] | undefined)[] = [];
  const needs: string[] = [];
  const settle = (truth: Truth): Truth => {
    const settled = portableGuard(truth, given, assumes);
    needs.push(...atomsOf(settled).flatMap((atom) => atom.needs ?? []));
    return settled;
  };
  const kept = <T extends { readonly guard: Truth }>(items: readonly T[]): T[] =>
    items.map((item) => ({ ...item, guard: settle(item.guard) })).filter(({ guard }) => guard !== false);
  const values = (items: readonly Guarded<Text>[]): Guarded<Text>[] =>
    kept(items).map(({ guard, value }) => {
      assumes.push(value.assumes);
      return { guard, value: portable(value) };
    });
  const clauses = (from: readonly Clause<Text>[]): Clause<Text>[] =>
    kept(from).map((clause) => ({ ...clause, items: values(clause.items) }));

  const guard = settle(present);
  if (guard === false) return undefined;
  const [allows, denies] = [settle(statement.allows), settle(statement.denies)];
  const [actions, resources] = [clauses(statement.actions), clauses(statement.resources)];
  const conditions = kept(statement.conditions).map(({ guard: own, value }): Guarded<Condition> => ({
    guard: own,
    value: {
      ...value,
      key: portable(value.key),
      operator: portable(value.operator),
      values: values(value.values),
    },
  }));
  const key = JSON.stringify([
    [guard, allows, denies].map(keyOfGuard),
    keyOfClauses(actions),
    keyOfClauses(resources),
    conditions
      .map(({ guard: own, value }) =>
        JSON.stringify([
          keyOfGuard(own),
          value.operator.literal,
          value.key.literal?.toLowerCase(),
          keyOfItems(value.values),
        ]),
      )
      .toSorted(),
  ]);
  const parts = {
    guard,
    allows,
    denies,
    actions,
    resources,
    conditions,
    principals: [],
    hasVariables: false,
  };
  return { ...statement, ...parts, key, needs, assumes: mergeAssumptions(assumes) ?? [] };
}

export function clauseOf(...values: readonly (Text | string)[]): Clause<Text>[] {
  const items = values.map((value) => ({
    guard: true,
    value: typeof value === "string" ? text(value) : value,
  }));
  return [{ negated: false, guard: true, span: undefined, items }];
}

export function policyOf(statements: readonly Statement[]): Policy {
  return { statements, unread: [], source: NULL, problems: [], span: undefined };
}
