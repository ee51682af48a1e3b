import type { Rule } from "../rule.ts";
import { assumerNotPermitted } from "./assumer-not-permitted.ts";
import { assumerNotTrusted } from "./assumer-not-trusted.ts";
import { missingSessionAction } from "./missing-session-action.ts";
import { serviceAccountNotTrusted } from "./service-account-not-trusted.ts";
import { serviceNotTrusted } from "./service-not-trusted.ts";
import { sessionTooLong } from "./session-too-long.ts";
import { unknownRole } from "./unknown-role.ts";

export const trustRules: readonly Rule[] = [
  assumerNotTrusted,
  assumerNotPermitted,
  serviceNotTrusted,
  serviceAccountNotTrusted,
  missingSessionAction,
  sessionTooLong,
  unknownRole,
];
