import type { Rule } from "../rule.ts";

export const trustPolicyRules: readonly Rule[] = [];
