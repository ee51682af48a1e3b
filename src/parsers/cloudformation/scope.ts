import type { Workspace } from "../../source/workspace.ts";
import { decide } from "../../value/decide.ts";
import type { Span } from "../../value/span.ts";
import type { Truth } from "../../value/truth.ts";
import type { Text, Value } from "../../value/value.ts";

/** What the names in a template mean. */
export interface Names {
  readonly workspace: Workspace;
  /** Tells this stack's holes from those of any other. */
  readonly id: string;
  /** A parameter or a pseudo parameter. */
  parameter(name: string): Value | undefined;
  /** What `Ref`, or a name given to `Fn::GetAtt`, yields for a resource. */
  attribute(logicalId: string, name: string): Value | undefined;
  declares(name: string): boolean;
  condition(name: string): Truth;
  mappings(): Value | undefined;
  imported(name: Text, span: Span | undefined): Value;
}

export interface Scope {
  readonly names: Names;
  /** The assumptions that cannot hold here, since with them this place is never reached. */
  readonly voided: ReadonlySet<string>;
  evaluate(node: Value, scope: Scope): Value;
}

/** The scope of what applies only where `guard` holds. */
export function under(scope: Scope, guard: Truth): Scope {
  const { answer, assumes } = decide(guard);
  if (answer !== "no" || assumes.length === 0) return scope;
  return { ...scope, voided: new Set([...scope.voided, ...assumes.map(({ id }) => id)]) };
}
