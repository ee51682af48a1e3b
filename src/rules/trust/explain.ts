import type { Identity } from "../../graph/facts/iam.ts";
import type { RelationshipFact } from "../../graph/facts/relationship.ts";
import { describeIdentity } from "../../graph/names.ts";
import type { Failure } from "../../graph/relationships.ts";
import { parseIamArn } from "../../iam/arn.ts";
import { listed } from "../../iam/policy.ts";
import type { Statement } from "../../iam/policy.ts";
import { isOnlyForSessions } from "../../iam/refusal.ts";
import type { Refusal } from "../../iam/refusal.ts";
import { texts } from "../../value/access.ts";
import { matches } from "../../value/compare.ts";
import { isLikely, isUnlikely } from "../../value/decide.ts";
import { holesOf, outline, show, split } from "../../value/text.ts";
import type { Guarded } from "../../value/truth.ts";
import type { Text } from "../../value/value.ts";
import type { Label } from "../rule.ts";

/** A broken relationship in words. */
export interface Explanation {
  /** Under the place where the role is handed over. */
  readonly here: string;
  /** The other end. */
  readonly there: Label;
  readonly help: string;
}

/** `a, b and 3 more`. */
export function enumerate(items: readonly Guarded<Text>[], name: (item: Text) => string = show): string {
  const names = [...new Set(items.filter(({ guard }) => !isUnlikely(guard)).map(({ value }) => name(value)))];
  if (names.length > 3) return `${names.slice(0, 2).join(", ")} and ${names.length - 2} more`;
  return names.length < 2 ? (names[0] ?? "nothing") : `${names.slice(0, -1).join(", ")} and ${names.at(-1)}`;
}

function describePrincipal(id: Text): string {
  const arn = parseIamArn(id);
  if (arn === undefined) return show(id);
  if (arn.type === "root")
    return arn.account.literal === undefined ? "an account" : `account ${arn.account.literal}`;
  if (arn.type === "oidc-provider") return `tokens of ${show(arn.name)}`;
  return `${arn.type} ${outline(arn.name).length > 1 || id.ref === undefined ? show(arn.name) : id.ref.address}`;
}

export const described = (id: Text): string =>
  id.ref !== undefined && holesOf(id).some(({ shape }) => shape?.generated)
    ? id.ref.address
    : describePrincipal(id);

/** How the caller comes to STS, and what a trust policy must name to admit it. */
export function callerTerms(
  { caller }: RelationshipFact,
  declared: Identity | undefined,
): { here: string; wanted: string } {
  switch (caller.type) {
    case "service":
      return {
        here: `the role is assumed by ${caller.principals.join(" or ")}`,
        wanted: `Service ${caller.principals[0]}`,
      };
    case "token":
      return {
        here: `its token says ${enumerate(texts(caller.subject))}`,
        wanted: `the OIDC provider of ${caller.issuer === undefined ? "the cluster" : show(caller.issuer)}, in the role's own account,`,
      };
    case "identity": {
      const who =
        declared === undefined
          ? enumerate(
              caller.candidates.flatMap((arn) => texts(arn)),
              described,
            )
          : describeIdentity(declared);
      return { here: `the call is made as ${who}`, wanted: `the ARN of ${who}` };
    }
    case "unknown":
      return { here: "no caller that the role admits can make this call", wanted: "the caller's role" };
  }
}

function subjectAdvice(
  expected: readonly Guarded<Text>[],
  actual: Text,
  operator: string,
): Omit<Explanation, "here" | "there"> & { says: string } {
  const [only] = expected.length === 1 ? expected : [];
  const [, , namespace, name] = split(actual, ":");
  const [, , trustedNamespace, trustedName] = only === undefined ? [] : split(only.value, ":");
  const says = `the role trusts only ${enumerate(expected)}`;
  if (!/like/i.test(operator) && expected.some(({ value }) => /[*?]/.test(outline(value)))) {
    return {
      says: `under ${operator}, * is an ordinary character`,
      help: "compare the subject with StringLike",
    };
  }
  if (expected.some(({ value }) => isLikely(matches(value, actual, { ignoreCase: true }))))
    return {
      says: `${says}, and letter case counts`,
      help: `spell the subject as the token does: ${show(actual)}`,
    };
  if (
    !outline(actual).startsWith("system:serviceaccount:") ||
    !namespace ||
    !name ||
    !trustedNamespace ||
    !trustedName
  ) {
    return { says, help: `add ${show(actual)} to the subjects that the role trusts` };
  }
  if (show(name) === show(trustedName)) {
    return {
      says: `the role trusts only namespace ${show(trustedNamespace)}`,
      help: `trust namespace ${show(namespace)}, or move the ServiceAccount to ${show(trustedNamespace)}`,
    };
  }
  return {
    says,
    help: `trust ${show(actual)}, or give the ServiceAccount the name and namespace that the role trusts`,
  };
}

function explainCondition(
  { condition, actual }: Extract<Refusal, { cause: "condition" }>,
  here: string,
): Explanation {
  const key = show(condition.key);
  const operator = show(condition.operator);
  const span =
    (condition.values.length === 1 ? condition.values[0]?.value.span : undefined) ?? condition.span;
  const isAbsent = actual === undefined || actual.values.length === 0 || isUnlikely(actual.present);
  if (condition.key.literal?.toLowerCase() === "sts:externalid") {
    return {
      here: isAbsent ? "the call sends no ExternalId" : "the call sends another ExternalId",
      there: { span, message: "the policy requires this ExternalId" },
      help: "send the ExternalId that the policy requires",
    };
  }
  if (isAbsent) {
    const flaw = /^https?:\/\//i.test(key)
      ? "without https://"
      : key.startsWith("arn:")
        ? "by its host and path, not by its provider's ARN"
        : undefined;
    return {
      here,
      there: { span: condition.key.span ?? span, message: `the request has no key ${key}` },
      help:
        flaw === undefined
          ? "test a key that the request has; a token's keys start with the issuer of the Federated principal"
          : `in the condition key, name the issuer ${flaw}`,
    };
  }
  const [sent] = actual.values;
  if (key.endsWith(":sub") && sent !== undefined && !/not/i.test(operator)) {
    const { says, help } = subjectAdvice(condition.values, sent.value, operator);
    return { here, there: { span, message: says }, help };
  }
  const claim = key.endsWith(":aud") ? "audience" : key;
  return {
    here: `its ${claim} is ${enumerate(actual.values)}`,
    there: { span, message: `the policy requires ${operator} ${enumerate(condition.values)}` },
    help: `make the condition on ${key} admit ${enumerate(actual.values)}, or change what the caller sends`,
  };
}

function principalsLabel(statement: Statement | undefined, { role }: Failure): Label {
  const ids = (role.trust?.statements ?? [])
    .filter((each) => each.allows !== false && !isOnlyForSessions(each))
    .flatMap(({ principals }) => listed(principals))
    .map(({ guard, value }) => ({ guard, value: value.id }));
  const own = listed(statement?.principals ?? []);
  const span =
    (own.length === 1 ? own[0]?.value.id.span : undefined) ??
    statement?.principals[0]?.span ??
    statement?.span ??
    role.trust?.span;
  return {
    span: span ?? role.site.span,
    message:
      ids.length === 0 ? "the role trusts no one" : `the role trusts only ${enumerate(ids, described)}`,
  };
}

const LAYER_NAMES = {
  resource: "trust policy",
  identity: "policy",
  boundary: "permissions boundary",
  session: "session policy",
};

export function explain(fact: RelationshipFact, failure: Failure): Explanation {
  const { reason, role, caller } = failure;
  const { here, wanted } = callerTerms(fact, caller);
  if (reason.cause === "audience") {
    const audience = fact.caller.type === "token" ? enumerate(texts(fact.caller.audience)) : "";
    const { audiences, site } = reason.provider;
    return {
      here: `its token's audience is ${audience}`,
      there: {
        span: audiences?.span ?? site.span,
        message: `the OIDC provider accepts only ${enumerate(texts(audiences))}`,
      },
      help: `add ${audience} to the provider's client IDs`,
    };
  }
  const { action, layer } = reason;
  const policy = LAYER_NAMES[layer];
  const attached =
    layer === "boundary"
      ? caller?.boundary?.span
      : layer === "session" && fact.caller.type === "identity"
        ? fact.caller.sessionPolicy?.span
        : undefined;
  const fallback = attached ?? (layer === "resource" ? role : caller)?.site.span;
  switch (reason.cause) {
    case "condition":
      return explainCondition(reason, here);
    case "denied":
      return {
        here,
        there: { span: reason.statement.span ?? fallback, message: `this ${policy} denies ${action}` },
        help: "narrow the Deny so that it leaves out this call",
      };
    case "action": {
      const { actions, span } = reason.statement;
      const [first, ...others] = listed(actions);
      return {
        here: failure.isSessionAction ? `the call also needs ${action}` : `${here}, through ${action}`,
        there: {
          span: (others.length === 0 ? first?.value.span : undefined) ?? actions[0]?.span ?? span,
          message: `the trust policy allows only ${enumerate(listed(actions))}`,
        },
        help: `add ${action} to the statement's actions`,
      };
    }
    case "principal":
      return {
        here,
        there: principalsLabel(reason.statement, failure),
        help:
          fact.caller.remedy ??
          (caller === role
            ? "a role does not trust itself unless it says so: trust its account, with a condition on aws:PrincipalArn"
            : `add ${wanted} to the role's trust policy, or use another role`),
      };
    case "no-allow": {
      const subject =
        layer === "identity"
          ? `no policy of ${caller === undefined ? "the caller" : describeIdentity(caller)} allows`
          : `the ${policy} does not allow`;
      return {
        here: failure.isSessionAction ? `the call also needs ${action}` : here,
        there: { span: reason.statement?.span ?? fallback, message: `${subject} ${action} on the role` },
        help: `allow ${action} on ${describeIdentity(role)} in the ${layer === "resource" ? "role's" : "caller's"} ${policy}`,
      };
    }
  }
}
