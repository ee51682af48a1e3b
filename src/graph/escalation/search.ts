// Who can become an administrator or gain a stronger role. The search runs backwards from the administrators.
import { iamArn } from "../../iam/arn.ts";
import { groupBy } from "../../value/group.ts";
import { text } from "../../value/text.ts";
import type { Assumption } from "../../value/truth.ts";
import { likelyCallers } from "../destinations.ts";
import type { Identity } from "../facts/iam.ts";
import { groupsOf } from "../grants.ts";
import { query } from "../graph.ts";
import type { Graph } from "../graph.ts";
import { accountKey, allowing, NameIndex, patternsOf } from "../targets.ts";
import { actorOf, administers, hasEverywhere, isYes, mayHold, SOME_NAME, statementsOf } from "./actor.ts";
import type { Actor, Step } from "./actor.ts";
import { GIVE_POLICY, POWERS } from "./methods.ts";
import { first, givePolicy, promotion } from "./promotions.ts";
import { mayTakeOver, takeovers, Targets } from "./takeovers.ts";

/** The way from one identity to more access. Paths that end alike share their ends. */
export interface Path {
  readonly from: Identity;
  /** Empty for an administrator. */
  readonly steps: readonly Step[];
  readonly rest?: Path | undefined;
  /** What it rests on that it is an administrator. */
  readonly assumes?: readonly Assumption[] | undefined;
  /** What the stronger role has on every resource, if the path does not end in an administrator. */
  readonly gains?: string | undefined;
}

/** A group without declared members is judged by a member that has nothing else. */
function memberOf(graph: Graph, group: Identity): Actor {
  const arn = iamArn("user", group.site.account, SOME_NAME);
  return { ...actorOf(graph, group), identity: { ...group, type: "user", name: text(SOME_NAME), arn } };
}

function actorsOf(graph: Graph): Map<Identity, Actor> {
  const identities = graph.facts("identity");
  const peopled = new Set(identities.flatMap((user) => groupsOf(graph, user).map(({ value }) => value)));
  return new Map(
    identities
      .filter((identity) => !peopled.has(identity))
      .map((identity) => [identity, (identity.type === "group" ? memberOf : actorOf)(graph, identity)]),
  );
}

const everyRole = query((graph) => {
  const roles = graph.facts("identity").filter(({ type }) => type === "role");
  const byAccount = new Map([...groupBy(roles, accountKey)].map(([key, some]) => [key, new NameIndex(some)]));
  return { targets: new Targets(graph, roles), byAccount };
});

/** Gives any policy to a declared role that the actor can also act as. */
function promoteAnother(actor: Actor): Step[] | undefined {
  const patterns = patternsOf(GIVE_POLICY.role.flatMap((action) => statementsOf(actor, action)));
  if (patterns.length === 0) return undefined;
  const { graph, identity } = actor;
  const { targets, byAccount } = everyRole(graph);
  const matches = patterns.map((pattern) => byAccount.get(accountKey(identity))?.matcher(pattern));
  const isEditable = (role: Identity): boolean => matches.some((test) => test?.(role) === true);
  return first(takeovers(actor, targets, isEditable), (entry) => {
    const step = entry.to && givePolicy(actor, entry.to, actorOf(graph, entry.to));
    return step && [step, entry];
  });
}

/** The actors worth trying against the targets. */
function rivalsFor(graph: Graph, targets: Targets, takers: readonly Identity[]): Set<Identity> {
  return new Set([...likelyCallers(graph, targets.roles, "certain"), ...takers]);
}

/** One step that names its target, of a kind by which roles are meant to be used. */
const isMeant = ({ steps: [step, second], rest }: Path): boolean =>
  step?.isNamed === true && step.isCustomary === true && second === undefined && rest?.steps.length === 0;

/** An AWS managed policy that gives any role any policy is as strong as an administrator's, and is reported as that. */
const holdsIam = (actor: Actor): boolean =>
  hasEverywhere(actor, "iam:PutRolePolicy").answer !== "no" &&
  actor.grants.some(
    ({ awsManaged, policy }) =>
      awsManaged !== undefined &&
      patternsOf(
        allowing(policy, "iam:PutRolePolicy").filter(({ conditions }) => conditions.length === 0),
      ).some((pattern) => pattern?.literal === "*"),
  );

function* strongerRoles(graph: Graph, open: Map<Identity, Actor>, takers: Identity[]): Iterable<Path> {
  const roles = [...open.values()].filter(({ identity }) => identity.type === "role");
  for (const { action, words } of POWERS) {
    const strong = roles.filter((role) => mayHold(role, action) && isYes(hasEverywhere(role, action)));
    if (strong.length === 0) continue;
    const targets = new Targets(
      graph,
      strong.map(({ identity }) => identity),
    );
    for (const from of rivalsFor(graph, targets, takers)) {
      const actor = open.get(from);
      if (actor === undefined || hasEverywhere(actor, action).answer !== "no") continue;
      // A grant that names a role shows that someone weighed what the role can do.
      const step = first(takeovers(actor, targets), (each) => each);
      if (step?.to === undefined || step.isNamed === true) continue;
      open.delete(from);
      const { assumes } = hasEverywhere(actorOf(graph, step.to), action);
      yield { from, steps: [step], rest: { from: step.to, steps: [], assumes }, gains: words };
    }
  }
}

/** A shortest certain path for each identity that is no administrator, and is not plainly meant to act as one. */
export function escalations(graph: Graph): Path[] {
  const paths = new Map<Identity, Path>();
  const open = actorsOf(graph);
  const exempt = new Set<Identity>();
  for (const [from, actor] of open) {
    const { answer, assumes } = administers(actor);
    if (answer === "yes") paths.set(from, { from, steps: [], assumes });
    if (answer !== "no" || holdsIam(actor)) exempt.add(from);
    // What a policy that cannot be read denies is unknown, so its holder has no certain step.
    const isUnread = actor.grants.some(
      ({ guard, policy }) => guard === true && policy.unread[0]?.guard === true,
    );
    if (answer === "yes" || isUnread) open.delete(from);
  }
  const takers = [...open].filter(([, actor]) => mayTakeOver(actor)).map(([from]) => from);

  let frontier = [...paths.keys()];
  let found: Path[] = [...open].flatMap(([from, actor]) => {
    const steps = promotion(actor, from.type === "group" ? from : undefined) ?? promoteAnother(actor);
    return steps === undefined ? [] : [{ from, steps }];
  });
  while (frontier.length + found.length > 0) {
    for (const { from } of found) open.delete(from);
    const targets = new Targets(graph, frontier);
    for (const from of frontier.length === 0 ? [] : rivalsFor(graph, targets, takers)) {
      const actor = open.get(from);
      const [step] = actor === undefined ? [] : takeovers(actor, targets);
      if (step?.to === undefined) continue;
      open.delete(from);
      found.push({ from, steps: [step], rest: paths.get(step.to) });
    }
    for (const path of found) paths.set(path.from, path);
    frontier = found.map(({ from }) => from);
    found = [];
  }
  return [...paths.values(), ...strongerRoles(graph, open, takers)].filter(
    (path) => !exempt.has(path.from) && !isMeant(path),
  );
}
