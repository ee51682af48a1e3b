import type { Run } from "../engine/run.ts";
import { findActors, identitiesCalled } from "../queries/find-actor.ts";
import { UsageError } from "../source/errors.ts";
import type { Figure } from "./figures.ts";

/** The keys of the figures that WHO means. A question must be about one, but a picture has room for namesakes. */
export function focusedKeys(run: Run, figures: readonly Figure[], who: string): string[] {
  const keysOf = (sources: readonly Figure["source"][]): string[] =>
    figures.filter(({ source }) => source !== undefined && sources.includes(source)).map(({ key }) => key);
  const named = [
    ...keysOf(identitiesCalled(run, who)),
    ...figures.filter(({ name, aliases }) => name === who || aliases.includes(who)).map(({ key }) => key),
  ];
  if (named.length > 0) return named;
  const actors = findActors(run, who);
  const keys = keysOf(
    actors.flatMap((actor) => [actor, ...actor.admissions.map(({ relationship }) => relationship?.fact)]),
  );
  if (keys.length === 0) throw new UsageError(`${actors[0]?.label} has no relationship to draw`);
  return keys;
}
