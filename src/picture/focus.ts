import type { Graph } from "../graph/graph.ts";
import { UsageError } from "../source/errors.ts";
import type { Figure } from "./figures.ts";

/** The keys of the figures that a user means. */
export function focusedKeys(_graph: Graph, figures: readonly Figure[], who: string): string[] {
  const meant = figures.filter(({ aliases }) => aliases.includes(who));
  if (meant.length === 0) throw new UsageError(`nothing in the graph is called "${who}"`);
  return meant.map(({ key }) => key);
}
