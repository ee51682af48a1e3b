import type { Rule } from "../rule.ts";

export const escalationRules: readonly Rule[] = [];
