import type { Rule } from "../rule.ts";
import { invalidTrustPolicy } from "./invalid-trust-policy.ts";
import { oidcSubjectTooBroad } from "./oidc-subject-too-broad.ts";
import { publicTrust } from "./public-trust.ts";

export const trustPolicyRules: readonly Rule[] = [invalidTrustPolicy, publicTrust, oidcSubjectTooBroad];
