import type { Rule } from "../rule.ts";

export const eksRules: readonly Rule[] = [];
