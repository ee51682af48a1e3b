import { parseIamArn } from "../iam/arn.ts";
import { listed } from "../iam/policy.ts";
import type { Statement } from "../iam/policy.ts";
import { hasType } from "../iam/principals.ts";
import { coversAction } from "../iam/statement.ts";
import type { Site } from "../source/site.ts";
import { texts } from "../value/access.ts";
import { equals } from "../value/compare.ts";
import { decide, isLikely } from "../value/decide.ts";
import { oneOf } from "../value/choice.ts";
import { append, groupBy } from "../value/group.ts";
import { outline } from "../value/text.ts";
import { all, any } from "../value/truth.ts";
import type { Assumption, Guarded } from "../value/truth.ts";
import { identityOf, unknown } from "../value/value.ts";
import type { Text, Value } from "../value/value.ts";
import { joinIdentity } from "./calls.ts";
import type { Identity, PolicyFact } from "./facts/iam.ts";
import type { RelationshipFact } from "./facts/relationship.ts";
import { groupsOf, isSure } from "./grants.ts";
import { query } from "./graph.ts";
import type { Graph } from "./graph.ts";
import { describeIdentity } from "./names.ts";
import { policies } from "./policies.ts";

const actionsOf = ({ actions }: Statement): string[] =>
  listed(actions).map(({ value }) => outline(value).toLowerCase());

const allowsAssuming = (statement: Statement): boolean =>
  isLikely(statement.allows) &&
  coversAction(statement, "sts:AssumeRole") !== false &&
  actionsOf(statement).some((action) => action.startsWith("sts:"));

const membersByGroup = query((graph) => {
  const members = new Map<Identity, Guarded<Identity>[]>();
  for (const user of graph.facts("identity")) {
    for (const { guard, value } of groupsOf(graph, user)) append(members, value, { guard, value: user });
  }
  return members;
});

/** A policy says nothing of the request, which may carry any ExternalId. */
const anyExternalId = (): RelationshipFact["externalId"] => unknown("the ExternalId that the caller sends");

function describeCallers([first, ...rest]: readonly Identity[]): string {
  const others = rest.length === 0 ? "" : ` (or any other of the ${rest.length + 1} holders of its policy)`;
  return first === undefined ? "" : describeIdentity(first) + others;
}

/**
 * The roles that a statement names one by one. Of a name that the policy lists in several accounts, at most
 * one is in the policy's own, and while that is unknown nothing tells which: they count as one choice.
 */
function exactRoles(statement: Statement, { site, policy }: PolicyFact): Guarded<Value>[] {
  const rolesIn = ({ resources }: Statement): Guarded<Text>[] =>
    listed(resources).filter(
      ({ value }) => parseIamArn(value)?.type === "role" && !/[*?]|\$\{/.test(outline(value)),
    );
  if (site.account.literal !== undefined) return rolesIn(statement);
  const nameIn = ({ value }: Guarded<Text>): string => identityOf(parseIamArn(value)?.name ?? value);
  const namesakes = groupBy(
    policy.statements
      .filter(allowsAssuming)
      .flatMap(rolesIn)
      .filter(({ value }) => value.ref === undefined),
    nameIn,
  );
  return rolesIn(statement).flatMap((role) => {
    const group = role.value.ref === undefined ? (namesakes.get(nameIn(role)) ?? []) : [];
    if (group.length < 2) return [role];
    if (group[0] !== role) return [];
    const choice = oneOf(
      group.map(({ value }) => value),
      "the account that it is deployed to",
      role.value.span,
    );
    return [{ guard: role.guard, value: choice }];
  });
}

/**
 * Roles of one name are often kept in several accounts. A grant for a list of accounts, or for one that
 * is given apart from the policy's own, may be for none that these files deploy to.
 */
function mayLieElsewhere(role: Value, { site }: PolicyFact): boolean {
  const named = texts(role).flatMap(({ value }) =>
    value.ref === undefined ? (parseIamArn(value) ?? []) : [],
  );
  const unproven = named.filter(({ account }) => decide(equals(account, site.account)).answer === "unknown");
  return unproven.length > 1 || unproven.some(({ account }) => account.literal === undefined);
}

const DECLARED_HERE: Assumption = {
  id: "granted role is declared",
  message: "the role in that account is the one declared here",
};

/** The CDK writes such a grant, unasked, where a pipeline's action runs as the pipeline's own role. */
const MEANS_ITSELF: Assumption = {
  id: "assumes itself",
  message: "the role does call sts:AssumeRole on itself",
};

/** A statement that lists its holder's own role among others was mostly written for someone else, and reused. */
const MEANS_HOLDER: Assumption = {
  id: "written for its holder",
  message: "the statement is meant for this role, although it lists the role itself",
};

const rolesNamed = (graph: Graph, role: Value, site: Site): Identity[] =>
  texts(role).flatMap(({ value }) => joinIdentity(graph, value, site).map(({ target }) => target));

function isOwnRole(graph: Graph, role: Value, [holder, another]: readonly Identity[]): boolean {
  if (holder === undefined || another !== undefined) return false;
  return rolesNamed(graph, role, holder.site).includes(holder);
}

/** ECS assumes both roles of a task itself, so a grant from one to the other is mostly never used. */
const MEANS_PARTNER: Assumption = {
  id: "assumes the task's other role",
  message: "it does call sts:AssumeRole, although ECS assumes both roles of the task itself",
};

const rolesByTask = query((graph): Identity[][] => {
  const handed = graph
    .facts("relationship")
    .filter(({ caller }) => caller.type === "service" && caller.principals[0] === "ecs-tasks.amazonaws.com");
  return [...groupBy(handed, ({ site }) => site).values()].map((facts) =>
    facts.flatMap(({ role, site }) => rolesNamed(graph, role, site)),
  );
});

function isTaskPartner(graph: Graph, role: Value, holders: readonly Identity[], site: Site): boolean {
  const others = rolesNamed(graph, role, site).filter((target) => !holders.includes(target));
  return holders.every((holder) =>
    rolesByTask(graph).some((roles) => roles.includes(holder) && others.some((one) => roles.includes(one))),
  );
}

/** A statement that grants `sts:AssumeRole` on one exact role says that its holders mean to assume it. */
export function* grantedRelationships(graph: Graph): Iterable<RelationshipFact> {
  for (const { fact, use, holders } of policies(graph)) {
    const statements = use === "identity" ? fact.policy.statements.filter(allowsAssuming) : [];
    if (statements.length === 0) continue;
    const callers = holders
      .flatMap((holder) =>
        holder.value.type === "group" ? (membersByGroup(graph).get(holder.value) ?? []) : [holder],
      )
      .filter(({ guard }) => isSure(guard));
    if (callers.length === 0) continue;
    const identities = [...new Set(callers.map(({ value }) => value))];
    for (const statement of statements) {
      const hasOtherUse = actionsOf(statement).some((action) => !action.startsWith("sts:"));
      const meant: Assumption = {
        id: "meant for sts",
        message: "the statement lists the role for sts:AssumeRole, not for its other actions",
      };
      const roles = exactRoles(statement, fact);
      const own = roles.filter(({ value }) => isOwnRole(graph, value, identities)).map(({ value }) => value);
      for (const { guard, value: role } of roles) {
        yield {
          kind: "relationship",
          site: fact.site,
          caller: {
            type: "identity",
            label: describeCallers(identities),
            candidates: identities.map(({ arn }) => arn),
          },
          role,
          guard: all([
            statement.guard,
            guard,
            coversAction(statement, "sts:AssumeRole"),
            any(callers.map((caller) => caller.guard)),
          ]),
          assumes: [
            ...(hasOtherUse ? [meant] : []),
            ...(mayLieElsewhere(role, fact) ? [DECLARED_HERE] : []),
            ...(own.length === 0 ? [] : [own.includes(role) ? MEANS_ITSELF : MEANS_HOLDER]),
            ...(isTaskPartner(graph, role, identities, fact.site) ? [MEANS_PARTNER] : []),
          ],
          externalId: anyExternalId(),
        };
      }
    }
  }
}

/** A trust policy that names a declared role or user suggests that it makes the call. */
export function* suggestedRelationships(
  graph: Graph,
  isStated: (caller: Identity, role: Identity) => boolean,
): Iterable<RelationshipFact> {
  for (const role of graph.facts("identity")) {
    for (const statement of (role.trust?.statements ?? []).filter(allowsAssuming)) {
      for (const { guard, value: principal } of listed(statement.principals)) {
        const callers =
          hasType(principal, "AWS") === true && parseIamArn(principal.id)
            ? joinIdentity(graph, principal.id, role.site).map(({ target }) => target)
            : [];
        const [caller] = callers;
        if (caller === undefined || callers.some((each) => each === role || isStated(each, role))) continue;
        yield {
          kind: "relationship",
          site: role.site,
          caller: { type: "identity", label: describeIdentity(caller), candidates: [principal.id] },
          role: role.arn,
          span: principal.id.span,
          guard: all([statement.guard, guard]),
          assumes: [
            {
              id: "named in trust",
              message: `${describeIdentity(caller)} is meant to, since the trust policy names it`,
            },
          ],
          externalId: anyExternalId(),
        };
      }
    }
  }
}
