import type { Declaration } from "../declarations.ts";
import type { Scope } from "../scope.ts";
import type { Template } from "../template.ts";

export function expandSam(declarations: Declaration[], _template: Template, _scope: Scope): Declaration[] {
  return declarations;
}
