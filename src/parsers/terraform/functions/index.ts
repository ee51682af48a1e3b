import type { Builtin } from "./builtin.ts";
import { COMBINING } from "./combining.ts";

const BUILTINS = new Map(Object.entries({ ...COMBINING }));

export function findBuiltin(name: string): Builtin | undefined {
  return BUILTINS.get(name);
}
