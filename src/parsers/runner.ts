import { hole, unknown } from "../value/value.ts";
import type { Value } from "../value/value.ts";

const LABEL = "who runs Terraform";
const RUNNER = "runner:";
const CALLER = "caller:";

/** The role or user that runs Terraform, where the files do not say who that is. It is one within a scope. */
export const unknownRunner = (scope: string): Value => unknown(hole(LABEL, RUNNER + scope));

/** The same as STS names it: a user, or a session of a role. */
export const unknownCaller = (scope: string): Value => unknown(hole(LABEL, CALLER + scope));

export function isUnknownRunnerOrCaller(value: Value): boolean {
  return value.kind === "unknown" && [RUNNER, CALLER].some((prefix) => value.hole.id.startsWith(prefix));
}
