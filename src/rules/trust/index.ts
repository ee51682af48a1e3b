import type { Rule } from "../rule.ts";

export const trustRules: readonly Rule[] = [];
