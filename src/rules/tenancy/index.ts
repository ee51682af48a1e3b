import type { Rule } from "../rule.ts";
import { identityChainInvalid } from "./identity-chain-invalid.ts";
import { identityNotFound } from "./identity-not-found.ts";
import { identityOpenToAllNamespaces } from "./identity-open-to-all-namespaces.ts";
import { invalidAdditionalPolicy } from "./invalid-additional-policy.ts";
import { namespaceNotAllowed } from "./namespace-not-allowed.ts";

export const tenancyRules: readonly Rule[] = [
  identityNotFound,
  identityChainInvalid,
  namespaceNotAllowed,
  identityOpenToAllNamespaces,
  invalidAdditionalPolicy,
];
