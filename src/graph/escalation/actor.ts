// A role or user in the hands of someone who wants more, and what it can certainly do.
import { iamArn, parseArn } from "../../iam/arn.ts";
import { readPolicy } from "../../iam/policy.ts";
import type { Statement } from "../../iam/policy.ts";
import { fromData } from "../../value/access.ts";
import { equals } from "../../value/compare.ts";
import { decide } from "../../value/decide.ts";
import type { Decision } from "../../value/decide.ts";
import type { Span } from "../../value/span.ts";
import { text } from "../../value/text.ts";
import { all, and, mergeAssumptions } from "../../value/truth.ts";
import type { Assumption, Truth } from "../../value/truth.ts";
import { NULL } from "../../value/value.ts";
import type { Text, Value } from "../../value/value.ts";
import { authorize } from "../access.ts";
import type { Identity } from "../facts/iam.ts";
import { boundariesOf, grantsOf } from "../grants.ts";
import type { Grant, ResolvedPolicy } from "../grants.ts";
import type { Graph } from "../graph.ts";
import { allowing, patternsOf } from "../targets.ts";
import { ANY_ACTION, GIVE_POLICY } from "./methods.ts";

/** An identity with the policies that it holds, or would hold after a step. */
export interface Actor {
  readonly graph: Graph;
  readonly identity: Identity;
  readonly grants: readonly Grant[];
  readonly boundaries: readonly ResolvedPolicy[];
}

export const actorOf = (graph: Graph, identity: Identity): Actor => ({
  graph,
  identity,
  grants: grantsOf(graph, identity),
  boundaries: boundariesOf(graph, identity),
});

/** One step of a path. */
export interface Step {
  /** Follows the actor's name: `passes role x to a Lambda function`. */
  readonly does: string;
  readonly actions: readonly string[];
  /** The statements that allow it, or for AWS's managed policies, where they are attached. */
  readonly spans: readonly (Span | undefined)[];
  readonly assumes: readonly Assumption[];
  /** Whom the actor then acts as. Undefined if it has made an administrator. */
  readonly to?: Identity | undefined;
  /** Its grant names the target. */
  readonly isNamed?: boolean | undefined;
  /** It is how people and pipelines are meant to get a role, when the target is named. */
  readonly isCustomary?: boolean | undefined;
}

export interface Permit extends Decision {
  readonly action: string;
  readonly span: Span | undefined;
}

export interface Attempt {
  readonly context?: Readonly<Record<string, Value>> | undefined;
  readonly given?: Truth | undefined;
}

export const statementsOf = ({ grants }: Actor, action: string): Statement[] =>
  grants.flatMap(({ policy }) => allowing(policy, action));

export const mayHold = ({ grants }: Actor, action: string): boolean =>
  grants.some(({ policy }) => allowing(policy, action).length > 0);

const ALLOW_ALL = readPolicy(fromData({ Statement: { Effect: "Allow", Action: "*", Resource: "*" } }));

/** The actor with a further policy that allows everything. Its denies and its boundary stay. */
export const withEverything = (actor: Actor): Actor => ({
  ...actor,
  grants: [...actor.grants, { guard: true, policy: ALLOW_ALL, span: actor.identity.site.span }],
});

/** The keys that whoever makes the call chooses or knows. All others, such as MFA and tags, stay unknown. */
function chosenKeys({ site, type }: Identity): Record<string, Value> {
  const now = text(new Date().toISOString());
  return {
    "aws:securetransport": text("true"),
    "aws:viaawsservice": text("false"),
    "aws:calledvia": NULL,
    "aws:calledviafirst": NULL,
    "aws:calledvialast": NULL,
    "aws:requestedregion": site.region,
    "aws:currenttime": now,
    "aws:tokenissuetime": type === "role" ? now : NULL,
    "iam:policyarn": iamArn("policy", "aws", "AdministratorAccess"),
  };
}

/** A grant that spells out one account suggests that the identity is in it. */
function homeAccount(actor: Actor, action: string): string | undefined {
  const written = patternsOf(statementsOf(actor, action))
    .map((pattern) => pattern && parseArn(pattern)?.account.literal)
    .filter((account) => /^\d{12}$/.test(account ?? ""));
  return new Set(written).size === 1 ? written[0] : undefined;
}

export function attempt(actor: Actor, action: string, resource: Text, options: Attempt = {}): Permit {
  const { graph, identity, grants, boundaries } = actor;
  if (!mayHold(actor, action)) return { answer: "no", assumes: [], needs: [], action, span: undefined };
  const { allowed, bearings } = authorize(graph, identity, action, resource, {
    context: { ...chosenKeys(identity), ...options.context },
    own: {
      identity: grants.map(({ guard, policy }) => ({ guard, value: policy })),
      boundary: boundaries.map(({ guard, policy }) => ({ guard, value: policy })),
    },
  });
  let given = and(identity.site.guard, options.given ?? true);
  let decision = decide(allowed, given);
  const account = decision.answer === "unknown" ? homeAccount(actor, action) : undefined;
  if (account !== undefined && identity.site.account.literal === undefined) {
    given = all([given, equals(identity.site.account, account)]);
    decision = decide(allowed, given);
    const home = { id: `home:${account}`, message: `it is deployed to account ${account}` };
    decision = { ...decision, assumes: [...decision.assumes, home] };
  }
  const bearing =
    decision.answer === "yes"
      ? bearings.find(({ layer, allows }) => layer === "identity" && decide(allows, given).answer !== "no")
      : undefined;
  const span = bearing?.statement?.span ?? grants.find(({ policy }) => policy === bearing?.policy)?.span;
  return { ...decision, action, span };
}

export const isYes = ({ answer }: Decision): boolean => answer === "yes";

/** A step, if all that it needs is certain. */
export function stepOf(does: string, permits: readonly Permit[], ...more: Decision[]): Step | undefined {
  const decisions = [...permits, ...more];
  if (!decisions.every(isYes)) return undefined;
  return {
    does,
    actions: [...new Set(permits.map(({ action }) => action))],
    spans: permits.map(({ span }) => span),
    assumes: mergeAssumptions(decisions.map(({ assumes }) => assumes)) ?? [],
  };
}

/** A name that no policy is likely to spell out, so that only a wildcard matches it. */
export const SOME_NAME = "unlisted-name";

/** Whether it has an action on a resource that only `*` matches. */
export const hasEverywhere = (actor: Actor, action: string): Permit =>
  attempt(actor, action, text(SOME_NAME));

/** An administrator may call any service, and give any role any policy. Guard rails on other things do not count. */
export function administers(actor: Actor): Decision {
  const general = hasEverywhere(actor, ANY_ACTION);
  if (general.answer === "no") return general;
  const role = iamArn("role", actor.identity.site.account, SOME_NAME);
  const context = { "iam:permissionsboundary": NULL };
  const permits = [
    general,
    ...["iam:CreateRole", ...GIVE_POLICY.role].map((action) => attempt(actor, action, role, { context })),
  ];
  const assumes = mergeAssumptions(permits.map((permit) => permit.assumes)) ?? [];
  return (
    permits.find(({ answer }) => answer === "no") ??
    permits.find((permit) => !isYes(permit)) ?? { ...general, assumes }
  );
}

/** The keys that IAM sets on a call about a declared role or user. */
export const about = ({ boundary, site }: Identity): Attempt => ({
  given: site.guard,
  context: { "iam:permissionsboundary": boundary ?? NULL },
});
