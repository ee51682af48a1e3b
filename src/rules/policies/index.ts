import type { Rule } from "../rule.ts";
import { overBroadAction } from "./over-broad-action.ts";
import { overBroadResource } from "./over-broad-resource.ts";

export const policyRules: readonly Rule[] = [overBroadAction, overBroadResource];
