import { parseIamArn } from "../iam/arn.ts";
import { refusalOf } from "../iam/refusal.ts";
import type { Refusal } from "../iam/refusal.ts";
import { asText, texts } from "../value/access.ts";
import { decide, isPossible } from "../value/decide.ts";
import { append } from "../value/group.ts";
import { holesOf, show } from "../value/text.ts";
import { all, and, any, mergeAssumptions } from "../value/truth.ts";
import type { Assumption, Guarded, Truth } from "../value/truth.ts";
import { isHole } from "../value/value.ts";
import type { Text } from "../value/value.ts";
import { judge, trustPolicies } from "./access.ts";
import type { Access } from "./access.ts";
import { callsOf, joinIdentity } from "./calls.ts";
import type { Call } from "./calls.ts";
import { chainRelationships } from "./cluster-api/hops.ts";
import type { Identity, OidcProvider } from "./facts/iam.ts";
import type { RelationshipFact } from "./facts/relationship.ts";
import { query } from "./graph.ts";
import type { Graph } from "./graph.ts";
import { grantedRelationships, suggestedRelationships } from "./implied.ts";
import { join } from "./join.ts";
import type { Joined } from "./join.ts";
import { inheritingTags } from "./session-tags.ts";
import { isOverridden } from "./workloads.ts";

export type Verdict = "holds" | "broken" | "undecided";

export interface Failure {
  readonly role: Identity;
  /** The declared role or user that calls. */
  readonly caller: Identity | undefined;
  readonly reason: Refusal | { readonly cause: "audience"; readonly provider: OidcProvider };
  /** The assumption itself is allowed, and an action beside it is not. */
  readonly isSessionAction: boolean;
}

/** One call that succeeds. */
export interface Admission {
  readonly role: Identity;
  /** The declared role or user that calls. */
  readonly caller: Identity | undefined;
  readonly access: Access;
  /** It succeeds where this holds. */
  readonly given: Truth;
}

interface Outcome {
  readonly verdict: Verdict;
  /** What `holds` or `broken` rests on. */
  readonly assumes: readonly Assumption[];
  /** What would settle `undecided`. */
  readonly needs: readonly string[];
  /** Why it is `broken`. */
  readonly failure?: Failure | undefined;
  /** How it `holds`. Of several callers or roles, only those listed here are known to succeed. */
  readonly admissions?: readonly Admission[] | undefined;
}

export interface Relationship extends Outcome {
  readonly fact: RelationshipFact;
  /** The verdict is for the cases where this holds. */
  readonly guard: Truth;
  /** The declared roles that it may mean. Empty if the role is not declared here. */
  readonly roles: readonly Identity[];
  /** What it rests on that the role is one of those. Undefined if it may also be one that is not declared. */
  readonly roleAssumes: readonly Assumption[] | undefined;
  /** The declared roles or users that may be its caller. */
  readonly callers: readonly Identity[];
}

const resting = (outcome: Outcome, ...more: (readonly Assumption[] | undefined)[]): Outcome => ({
  ...outcome,
  assumes: mergeAssumptions([outcome.assumes, ...more]) ?? [],
});

const undecided = (needs: readonly string[]): Outcome => ({
  verdict: "undecided",
  assumes: [],
  needs: [...new Set(needs)],
});

/** A failure on the caller's side says more than a trust policy that does not name one of the candidates. */
function specificity({ failure }: Outcome): number {
  return failure?.isSessionAction === true ? 2 : failure?.reason.cause === "principal" ? 0 : 1;
}

const admissionsOf = (outcomes: readonly Outcome[]): Admission[] =>
  outcomes.flatMap(({ admissions = [] }) => admissions);

/** The outcome that all share, and otherwise undecided. */
function agreed(outcomes: readonly Outcome[]): Outcome {
  const [first] = outcomes.toSorted((a, b) => specificity(b) - specificity(a));
  if (
    first !== undefined &&
    first.verdict !== "undecided" &&
    outcomes.every(({ verdict }) => verdict === first.verdict)
  ) {
    return resting(
      { ...first, admissions: admissionsOf(outcomes) },
      ...outcomes.map(({ assumes }) => assumes),
    );
  }
  const needs = outcomes.flatMap((outcome) => outcome.needs);
  return undecided(needs.length > 0 ? needs : ["which of several roles is chosen"]);
}

function best(outcomes: readonly Outcome[]): Outcome {
  const holding = outcomes.find(({ verdict }) => verdict === "holds");
  return holding === undefined ? agreed(outcomes) : { ...holding, admissions: admissionsOf(outcomes) };
}

function tryCall(call: Call, fact: RelationshipFact, role: Identity, arn: Text, outer: Truth): Outcome {
  const given = all([outer, call.guard ?? true, call.identity?.given ?? true]);
  const policies = { ...call.policies, ...trustPolicies(role) };
  const resourceAccount = parseIamArn(arn)?.account ?? role.site.account;
  const accesses = [call.action, ...(fact.sessionActions ?? [])].map((action) =>
    judge(
      { requester: call.requester, action, resource: arn, resourceAccount, context: call.context },
      policies,
    ),
  );
  const accepted = call.audience?.accepted ?? true;
  const { answer, assumes, needs } = decide(
    all([...accesses.map(({ allowed }) => allowed), accepted]),
    given,
  );
  if (answer === "unknown") return undecided(needs);
  if (answer === "yes") {
    const admissions = accesses
      .slice(0, 1)
      .map((access) => ({ role, caller: call.identity?.target, access, given }));
    return resting({ verdict: "holds", assumes, needs, admissions }, call.identity?.assumes);
  }

  const refused = accesses.find(({ allowed }) => decide(allowed, given).answer === "no");
  const access = refused ?? accesses[0];
  const reason =
    refused === undefined && call.audience !== undefined
      ? ({ cause: "audience", provider: call.audience.provider } as const)
      : access && refusalOf(access.request, policies, access, given);
  const failure = reason && {
    role,
    caller: call.identity?.target,
    reason,
    isSessionAction: access !== accesses[0],
  };
  // Which declared identity the caller is matters only to a failure on its own side.
  const onCallersSide = reason !== undefined && "layer" in reason && reason.layer !== "resource";
  return resting(
    { verdict: "broken", assumes, needs, failure },
    onCallersSide ? call.identity?.assumes : undefined,
  );
}

function tryRole(
  graph: Graph,
  fact: RelationshipFact,
  reference: Text,
  joined: Joined<Identity>,
  outer: Truth,
): Outcome {
  // The request names the role as the reference does, which may know the account where the declaration does not.
  const arn = parseIamArn(reference)?.path !== undefined && !joined.exact ? reference : joined.target.arn;
  const given = and(outer, joined.given);
  const outcome = best(
    callsOf(graph, fact, joined.target).map((call) => tryCall(call, fact, joined.target, arn, given)),
  );
  if (fact.caller.type === "unknown" && outcome.verdict === "holds") return undecided(["who the caller is"]);
  const { caller } = fact;
  if (outcome.verdict === "broken" && caller.type === "token" && caller.anySubject !== undefined) {
    // A role that refuses every subject that the issuer can give does not fail for the one that is expected.
    const loose = { ...caller, subject: caller.anySubject, otherSubjects: undefined, anySubject: undefined };
    const always = tryRole(graph, { ...fact, caller: loose }, reference, joined, outer);
    if (always.verdict === "broken") return always;
  }
  return resting(outcome, joined.assumes);
}

function whyUndeclared(reference: Text): string {
  const name = parseIamArn(reference)?.name ?? reference;
  const [first] = holesOf(name);
  return first !== undefined && name.pieces.length === 1
    ? first.label
    : `the role ${show(name)}, which is not declared here`;
}

/** What a role that the files do not list admits is told by the one that stands for all of its block. */
function patternFor({ pieces: [only, other] }: Text): Text | undefined {
  const like = only !== undefined && other === undefined && isHole(only) ? asText(only.like?.()) : undefined;
  return like?.ref === undefined ? undefined : like;
}

function judgeRelationship(graph: Graph, fact: RelationshipFact): Relationship | undefined {
  const stated = and(fact.site.guard, fact.guard ?? true);
  const references = texts(fact.role).filter(
    ({ guard, value }) => value.literal !== "" && isPossible(and(stated, guard)),
  );
  if (references.length === 0) return undefined;
  const guard = and(
    stated,
    fact.role.kind === "choice" ? any(references.map((reference) => reference.guard)) : true,
  );
  const callers =
    fact.caller.type === "identity"
      ? fact.caller.candidates
          .flatMap((candidate) => texts(candidate))
          .flatMap(({ value }) => joinIdentity(graph, value, fact.site).map(({ target }) => target))
      : [];

  const roles = new Set<Identity>();
  let roleAssumes: readonly Assumption[] | undefined = [];
  const tryReference = (reference: Guarded<Text>): Outcome => {
    const given = and(stated, reference.guard);
    const pattern = patternFor(reference.value);
    const joins = join(graph, "role", pattern ?? reference.value, fact.site).filter(
      // A role that is granted its own name in an unproven account means its namesake elsewhere.
      (joined) => isPossible(and(given, joined.given)) && (joined.exact || !callers.includes(joined.target)),
    );
    for (const { target } of joins) roles.add(target);
    roleAssumes =
      joins.length === 0 || pattern !== undefined
        ? undefined
        : roleAssumes?.concat(joins.flatMap(({ assumes }) => assumes));
    if (joins.length === 0) return undecided([whyUndeclared(reference.value)]);
    return best(joins.map((joined) => tryRole(graph, fact, reference.value, joined, given)));
  };
  const options = references.map((reference) => ({
    outcome: tryReference(reference),
    chosen: decide(reference.guard, guard),
  }));
  let outcome = agreed(options.map((option) => option.outcome));
  if (outcome.verdict === "undecided") {
    const passedOver = options.filter(({ chosen }) => chosen.answer === "no");
    const likely = options.filter((option) => !passedOver.includes(option));
    outcome = resting(
      agreed(likely.map((option) => option.outcome)),
      ...passedOver.map(({ chosen }) => chosen.assumes),
    );
  }
  if (outcome.verdict === "undecided" && fact.caller.type === "unknown" && fact.caller.likely !== undefined) {
    const { caller, assumes } = fact.caller.likely;
    return judgeRelationship(graph, { ...fact, caller, assumes: [...assumes, ...(fact.assumes ?? [])] });
  }
  return { ...resting(outcome, fact.assumes), fact, guard, roles: [...roles], roleAssumes, callers };
}

/**
 * A role whose own account is unknown may be named in several accounts. Where a reference in one of them
 * holds, a failing reference in another may well mean a namesake that is declared elsewhere.
 */
function amongNamesakes(judged: readonly Relationship[]): Relationship[] {
  const accountIn = ({ fact }: Relationship): string | undefined => {
    const arn = asText(fact.role);
    return arn && parseIamArn(arn)?.account.literal;
  };
  return judged.map((relationship) => {
    const role = relationship.failure?.role;
    const account = role && role.site.account.literal === undefined ? accountIn(relationship) : undefined;
    if (role === undefined || account === undefined) return relationship;
    const holdsElsewhere = judged.some(
      (other) =>
        other.verdict === "holds" && other.roles.includes(role) && (accountIn(other) ?? account) !== account,
    );
    const message = `this declaration of the role is deployed to account ${account} too`;
    return holdsElsewhere
      ? { ...relationship, ...resting(relationship, [{ id: message, message, span: role.site.span }]) }
      : relationship;
  });
}

/** Every relationship that the files state or suggest, judged. */
export const relationships = query((graph): readonly Relationship[] => {
  const judgeAll = (facts: Iterable<RelationshipFact>): Relationship[] =>
    [...facts].flatMap((fact) => judgeRelationship(graph, fact) ?? []);
  const direct = amongNamesakes([
    ...judgeAll(graph.facts("relationship").filter((fact) => !isOverridden(graph, fact))),
    ...judgeAll(chainRelationships(graph)),
  ]);
  const stated = [
    ...direct,
    ...judgeAll(Array.from(grantedRelationships(graph), inheritingTags(graph, direct))),
  ];
  const callersByRole = new Map<Identity, Identity[]>();
  for (const { roles, callers } of stated) {
    for (const role of roles) for (const caller of callers) append(callersByRole, role, caller);
  }
  return [
    ...stated,
    ...judgeAll(
      suggestedRelationships(graph, (caller, role) => callersByRole.get(role)?.includes(caller) === true),
    ),
  ];
});
