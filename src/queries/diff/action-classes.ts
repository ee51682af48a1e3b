// Statements' actions, expanded through the catalogue.
import { actionsMatching, serviceNames } from "../../iam/catalogue.ts";
import type { Action } from "../../iam/catalogue.ts";
import type { Statement } from "../../iam/policy.ts";
import { append, groupBy } from "../../value/group.ts";
import { show } from "../../value/text.ts";
import type { Text } from "../../value/value.ts";
import { matchesWildcard } from "../../value/wildcard.ts";
import { fits } from "../witnesses.ts";

const unlisted = new Map<string, Action>();

/** An action that the catalogue lacks, or that is unknown, stands for itself. */
function actionsIn(pattern: Text): readonly Action[] {
  const written = pattern.literal ?? "";
  const found = pattern.sensitive === true ? [] : actionsMatching(written);
  if (found.length > 0) return found;
  const name = show(pattern);
  const action = unlisted.get(name.toLowerCase()) ?? {
    name,
    service: name.split(":")[0] ?? "",
    accessLevels: [],
    resourceTypes: [],
    conditionKeys: [],
  };
  unlisted.set(name.toLowerCase(), action);
  return [action];
}

const coverage = new WeakMap<Statement["actions"], ReadonlySet<Action>>();

export function covered({ actions }: Statement): ReadonlySet<Action> {
  const found =
    coverage.get(actions) ??
    new Set(
      actions.flatMap(({ negated, items }) => {
        const named = new Set(
          items.filter(({ guard }) => !negated || guard === true).flatMap(({ value }) => actionsIn(value)),
        );
        return negated ? actionsMatching("*").filter((action) => !named.has(action)) : [...named];
      }),
    );
  coverage.set(actions, found);
  return found;
}

/** Actions that the same statements cover get the same answers, so one of them is asked about. */
export function classesOf(
  actions: Iterable<Action>,
  statements: readonly Statement[],
): [Action[], Set<Statement>][] {
  const signatures = new Map<Action, string>([...actions].map((action) => [action, ""]));
  const strays = [...signatures.keys()].filter(({ accessLevels }) => accessLevels.length === 0);
  const marks: [Statement, string][] = [];
  for (const [index, statement] of statements.entries()) {
    const items = statement.actions.flatMap((clause) => clause.items);
    const mark = (action: Action, how: string): void => {
      const signature = signatures.get(action);
      if (signature !== undefined) signatures.set(action, `${signature}${how}`);
    };
    const own = covered(statement);
    for (const action of own.size < signatures.size
      ? own
      : [...signatures.keys()].filter((each) => own.has(each)))
      mark(action, ` ${index},`);
    for (const action of strays.filter((each) => !own.has(each))) {
      const isListed = items.some(({ value }) =>
        matchesWildcard(value.literal?.toLowerCase() ?? "", action.name.toLowerCase()),
      );
      if (isListed !== statement.actions.some(({ negated }) => negated)) mark(action, ` ${index},`);
    }
    for (const [place, { guard, value }] of items.entries())
      if (guard !== true) for (const action of actionsIn(value)) mark(action, `?${index}.${place}`);
    marks.push([statement, ` ${index},`]);
  }
  const classes = new Map<string, Action[]>();
  for (const [action, signature] of signatures) append(classes, signature, action);
  return [...classes].map(([signature, members]) => [
    members,
    new Set(marks.filter(([, mark]) => signature.includes(mark)).map(([each]) => each)),
  ]);
}

/** Up to this many names say more than a wildcard. */
export const NAMED_UP_TO = 4;

export function abbreviated(actions: readonly Action[], resource: Text): string[] {
  const services = [...groupBy(actions, ({ service }) => service)].map(([service, own]) => {
    const listed = own.filter(({ accessLevels }) => accessLevels.length > 0).length;
    const isWhole =
      listed > 0 &&
      listed === actionsMatching(`${service}:*`).filter((action) => fits(action, resource)).length;
    return {
      isWhole,
      names: isWhole && listed > NAMED_UP_TO ? [`${service}:*`] : own.map(({ name }) => name),
    };
  });
  const isAll = services.filter(({ isWhole }) => isWhole).length === serviceNames().length;
  return isAll ? ["*"] : services.flatMap(({ names }) => names).toSorted();
}
