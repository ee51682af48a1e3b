import type { Rule } from "../rule.ts";
import { privilegeEscalation } from "./privilege-escalation.ts";

export const escalationRules: readonly Rule[] = [privilegeEscalation];
