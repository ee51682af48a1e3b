import type { RelationshipFact } from "../../graph/facts/relationship.ts";
import { describeIdentity } from "../../graph/names.ts";
import type { Failure } from "../../graph/outcome.ts";
import { listed } from "../../iam/policy.ts";
import type { Statement } from "../../iam/policy.ts";
import { isOnlyForSessions } from "../../iam/refusal.ts";
import { texts } from "../../value/access.ts";
import type { Label } from "../rule.ts";
import { explainCondition } from "./explain-condition.ts";
import { callerTerms, described, likelyNames } from "./terms.ts";
import type { Explanation } from "./terms.ts";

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
      const [first, ...others] = listed(actions);
      return {
        here: failure.isSessionAction ? `the call also needs ${action}` : `${here}, through ${action}`,
        there: {
          span: (others.length === 0 ? first?.value.span : undefined) ?? actions[0]?.span ?? span,
          message: `the trust policy allows only ${likelyNames(listed(actions))}`,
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
