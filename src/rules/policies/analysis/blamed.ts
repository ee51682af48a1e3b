import { query } from "../../../graph/graph.ts";
import { relationships } from "../../../graph/relationships.ts";
import type { Statement } from "../../../iam/policy.ts";

/** The trust statements that a broken relationship is already reported against. */
export const blamedStatements = query((graph): ReadonlySet<Statement> => {
  const statements = relationships(graph).flatMap(({ verdict, failure }) => {
    if (verdict !== "broken" || failure === undefined || !("layer" in failure.reason)) return [];
    return failure.reason.layer === "resource" ? (failure.reason.statement ?? []) : [];
  });
  return new Set(statements);
});
