import type { RelationshipFact } from "../../graph/facts/relationship.ts";
import { describeIdentity } from "../../graph/names.ts";
import type { Failure } from "../../graph/outcome.ts";
import { listed } from "../../iam/policy.ts";
import type { Statement } from "../../iam/policy.ts";
import { isOnlyForSessions } from "../../iam/refusal.ts";
import { texts } from "../../value/access.ts";
import { editDistance } from "../../value/nearest.ts";
import type { Span } from "../../value/span.ts";
import { outline } from "../../value/text.ts";
import type { Text } from "../../value/value.ts";
import type { Label } from "../rule.ts";
import { explainCondition } from "./explain-condition.ts";
import { callerTerms, described, likelyNames } from "./terms.ts";
import type { Explanation } from "./terms.ts";

const stemOf = (name: string): string => name.replace(/\.amazonaws\.com.*$|^.*[:/]/g, "").toLowerCase();

/** Where a list went wrong: its only item, or the one that looks like a slip for what is wanted. */
function culprit(items: readonly Text[], wanted: readonly string[]): Span | undefined {
  const stems = wanted.map(stemOf).filter((stem) => stem.length >= 3);
  const resembles = (item: Text): boolean => {
    const written = stemOf(outline(item));
    return (
      written.length >= 3 &&
      stems.some(
        (stem) =>
          written.startsWith(stem) ||
          stem.startsWith(written) ||
          editDistance(written, stem, 2) <= stem.length / 4,
      )
    );
  };
  return (items.length === 1 ? items[0] : items.find(resembles))?.span;
}

function principalsLabel(
  statement: Statement | undefined,
  { caller }: RelationshipFact,
  failure: Failure,
): Label {
  const { role } = failure;
  const wanted =
    caller.type === "service"
      ? caller.principals
      : failure.caller === undefined
        ? []
        : [outline(failure.caller.name)];
  const ids = (role.trust?.statements ?? [])
    .filter((each) => each.allows !== false && !isOnlyForSessions(each))
    .flatMap(({ principals }) => listed(principals))
    .map(({ guard, value }) => ({ guard, value: value.id }));
  const own = listed(statement?.principals ?? []).map(({ value }) => value.id);
  const span =
    culprit(
      ids.map(({ value }) => value),
      wanted,
    ) ??
    culprit(own, wanted) ??
    statement?.principals[0]?.span ??
    statement?.span ??
    role.trust?.span;
  return {
    span: span ?? role.site.span,
    message:
      ids.length === 0 ? "the role trusts no one" : `the role trusts only ${likelyNames(ids, described)}`,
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
    const audience = fact.caller.type === "token" ? likelyNames(texts(fact.caller.audience)) : "";
    const { audiences, site } = reason.provider;
    return {
      here: `its token's audience is ${audience}`,
      there: {
        span: audiences?.span ?? site.span,
        message: `the OIDC provider accepts only ${likelyNames(texts(audiences))}`,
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
      const written = listed(actions).map(({ value }) => value);
      return {
        here: failure.isSessionAction ? `the call also needs ${action}` : `${here}, through ${action}`,
        there: {
          span: culprit(written, [action]) ?? actions[0]?.span ?? span,
          message: `the trust policy allows only ${likelyNames(listed(actions))}`,
        },
        help: `add ${action} to the statement's actions`,
      };
    }
    case "principal":
      return {
        here,
        there: principalsLabel(reason.statement, fact, failure),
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
