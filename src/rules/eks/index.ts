import type { Rule } from "../rule.ts";
import { clusterLockout } from "./cluster-lockout.ts";
import { duplicateAccessEntry } from "./duplicate-access-entry.ts";
import { duplicateCreatorAccessEntry } from "./duplicate-creator-access-entry.ts";
import { invalidAccessEntry } from "./invalid-access-entry.ts";
import { invalidAwsAuth } from "./invalid-aws-auth.ts";

export const eksRules: readonly Rule[] = [
  duplicateCreatorAccessEntry,
  duplicateAccessEntry,
  invalidAccessEntry,
  invalidAwsAuth,
  clusterLockout,
];
