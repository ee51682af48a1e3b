// Steps that make an administrator out of the actor itself, or out of an identity that it controls.
import { NULL } from "../../value/value.ts";
import { isLikely } from "../../value/decide.ts";
import { groupBy } from "../../value/group.ts";
import type { Identity } from "../facts/iam.ts";
import { grantsOf, groupsOf } from "../grants.ts";
import type { ResolvedPolicy } from "../grants.ts";
import { query } from "../graph.ts";
import { describeIdentity, displayName } from "../names.ts";
import { accountKey } from "../targets.ts";
import { about, actorOf, administers, attempt, isYes, mayHold, stepOf, withEverything } from "./actor.ts";
import type { Actor, Permit, Step } from "./actor.ts";
import { CREATE_IDENTITY, GIVE_POLICY, JOIN_GROUP, LIFT_BOUNDARY, REWRITE_POLICY } from "./methods.ts";
import { witnesses } from "./witnesses.ts";

export function first<Item, Found>(
  items: Iterable<Item>,
  find: (item: Item) => Found | undefined,
): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

const anyPermit = (actor: Actor, actions: readonly string[], target: Identity): Permit | undefined =>
  actions.map((action) => attempt(actor, action, target.arn, about(target))).find(isYes);

/** Gives `holder` a policy that makes an administrator of `gainer`, lifting its boundary if that stands in the way. */
export function givePolicy(actor: Actor, holder: Identity, gainer: Actor): Step | undefined {
  const permit = anyPermit(actor, GIVE_POLICY[holder.type], holder);
  if (permit === undefined) return undefined;
  const does = `gives ${holder === actor.identity ? "itself" : describeIdentity(holder)} any policy`;
  const raised = withEverything(gainer);
  const step = stepOf(does, [permit], administers(raised));
  const lift = step ? undefined : anyPermit(actor, LIFT_BOUNDARY[gainer.identity.type], gainer.identity);
  return lift === undefined
    ? step
    : stepOf(`${does} and lifts the boundary`, [permit, lift], administers({ ...raised, boundaries: [] }));
}

const managedByPolicy = query((graph) => new Map(graph.facts("policy").map((fact) => [fact.policy, fact])));

function rewritePolicy(actor: Actor): Step | undefined {
  if (!mayHold(actor, REWRITE_POLICY)) return undefined;
  const rewrite = ({ policy, guard }: ResolvedPolicy, after: Actor): Step | undefined => {
    const { arn, name, site } = managedByPolicy(actor.graph).get(policy) ?? {};
    if (
      arn === undefined ||
      name === undefined ||
      site === undefined ||
      !isLikely(guard, actor.identity.site.guard)
    )
      return undefined;
    const permit = attempt(actor, REWRITE_POLICY, arn, { given: guard });
    return stepOf(`rewrites its policy ${displayName({ arn, name, site })}`, [permit], administers(after));
  };
  return (
    first(actor.grants, (held) =>
      rewrite(held, withEverything({ ...actor, grants: actor.grants.filter((each) => each !== held) })),
    ) ?? first(actor.boundaries, (held) => rewrite(held, { ...actor, boundaries: [] }))
  );
}

function liftBoundary(actor: Actor): Step | undefined {
  if (actor.boundaries.length === 0) return undefined;
  const permit = anyPermit(actor, LIFT_BOUNDARY[actor.identity.type], actor.identity);
  return permit && stepOf("lifts its own boundary", [permit], administers({ ...actor, boundaries: [] }));
}

function createIdentity(actor: Actor): Step | undefined {
  const context = { "iam:permissionsboundary": NULL };
  // A new role can name its maker, who then needs no grant to assume it, unless a deny or a boundary objects.
  const uses = (type: string, arn: Identity["arn"]): Permit[] =>
    type === "role" ? [attempt(withEverything(actor), "sts:AssumeRole", arn)] : [];
  return first(CREATE_IDENTITY, ({ type, actions }) =>
    first(witnesses(actor, actions[0], `iam ${type}/`), ({ arn }) =>
      first(GIVE_POLICY[type], (give) =>
        stepOf(
          `creates a ${type} and gives it any policy`,
          [...actions, give].map((action) => attempt(actor, action, arn, { context })),
          ...uses(type, arn),
        ),
      ),
    ),
  );
}

/** `groups` are those that the actor is in. */
function changePolicies(actor: Actor, groups: readonly Identity[]): Step | undefined {
  return (
    first([actor.identity, ...groups], (holder) => givePolicy(actor, holder, actor)) ??
    rewritePolicy(actor) ??
    liftBoundary(actor) ??
    createIdentity(actor)
  );
}

const groupsByAccount = query((graph) =>
  groupBy(
    graph.facts("identity").filter(({ type }) => type === "group"),
    accountKey,
  ),
);

/** Any policy with which the actor could change its own allows one of these. */
const IAM_ACTIONS = [
  ...Object.values(GIVE_POLICY).flat(),
  ...Object.values(LIFT_BOUNDARY).flat(),
  REWRITE_POLICY,
];

function joinGroup(actor: Actor): Step[] | undefined {
  const { graph, identity } = actor;
  if (identity.type !== "user" || !mayHold(actor, JOIN_GROUP)) return undefined;
  const canEdit = GIVE_POLICY.group.some((action) => mayHold(actor, action));
  return first(groupsByAccount(graph).get(accountKey(identity)) ?? [], (group) => {
    if (!canEdit && !IAM_ACTIONS.some((action) => mayHold(actorOf(graph, group), action))) return undefined;
    const permit = attempt(actor, JOIN_GROUP, group.arn, about(group));
    if (!isYes(permit)) return undefined;
    const member = { ...actor, grants: [...actor.grants, ...grantsOf(graph, group)] };
    const does = `joins ${describeIdentity(group)}`;
    const enough = stepOf(does, [permit], administers(member));
    if (enough !== undefined) return [enough];
    const steps = [stepOf(does, [permit]), changePolicies(member, [group])];
    return steps.every((step) => step !== undefined) ? steps : undefined;
  });
}

/** The steps by which an actor makes an administrator without another declared role or user. */
export function promotion(actor: Actor, inGroup?: Identity): Step[] | undefined {
  if (![...IAM_ACTIONS, JOIN_GROUP].some((action) => mayHold(actor, action))) return undefined;
  const groups = groupsOf(actor.graph, actor.identity).flatMap(({ guard, value }) =>
    isLikely(guard, actor.identity.site.guard) ? [value] : [],
  );
  const step = changePolicies(actor, inGroup === undefined ? groups : [inGroup]);
  return step === undefined ? joinGroup(actor) : [step];
}
