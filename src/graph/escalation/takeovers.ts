// Steps by which an actor comes to act as another declared role or user.
import { buildArn, parseIamArn } from "../../iam/arn.ts";
import { contextOf } from "../../iam/context.ts";
import { serviceRequester } from "../../iam/principals.ts";
import { areAlternatives } from "../../source/site.ts";
import { equals } from "../../value/compare.ts";
import { isLikely, isPossible, isUnlikely } from "../../value/decide.ts";
import { groupBy } from "../../value/group.ts";
import { outline, text } from "../../value/text.ts";
import { and } from "../../value/truth.ts";
import type { Text } from "../../value/value.ts";
import { judge, trustPolicies } from "../access.ts";
import { destinations } from "../destinations.ts";
import type { Destinations } from "../destinations.ts";
import { entrances } from "../entrances.ts";
import type { Identity, Named } from "../facts/iam.ts";
import type { Graph } from "../graph.ts";
import { join } from "../join.ts";
import { describeIdentity } from "../names.ts";
import { allowedAt, hopsFrom } from "../reach.ts";
import { accountKey, isExact, namelessArn, NameIndex, patternsOf } from "../targets.ts";
import { about, attempt, isYes, mayHold, statementsOf, stepOf, withEverything } from "./actor.ts";
import type { Actor, Attempt, Permit, Step } from "./actor.ts";
import { COMPUTE, SEIZE } from "./methods.ts";
import type { Compute } from "./methods.ts";
import { witnesses } from "./witnesses.ts";

const principalOf = (service: string): string => `${service}.amazonaws.com`;

function trusts(role: Identity, service: string): boolean {
  const { account, region, guard } = role.site;
  const request = {
    requester: serviceRequester([principalOf(service)], region),
    action: "sts:AssumeRole",
    resource: role.arn,
    resourceAccount: account,
    context: contextOf({ "aws:sourceaccount": account, "aws:principalisawsservice": text("true") }),
  };
  return role.type === "role" && isLikely(judge(request, trustPolicies(role)).allowed, guard);
}

/** Something declared that runs as a role. Its `arn` is its own, not the role's. */
interface Runner extends Named {
  readonly label: string;
  readonly role: Identity;
}

/** The identities that a search is after, indexed on demand for each way to them. */
export class Targets {
  readonly roles: Destinations;
  readonly #graph: Graph;
  readonly #byAccount: ReadonlyMap<string, readonly Identity[]>;
  readonly #identities = new Map<string, NameIndex<Identity>>();
  readonly #runners = new Map<string, NameIndex<Runner>>();

  constructor(graph: Graph, identities: readonly Identity[]) {
    this.#graph = graph;
    this.#byAccount = groupBy(identities, accountKey);
    this.roles = destinations(graph, identities);
  }

  isNear(actor: Actor): boolean {
    return this.#byAccount.has(accountKey(actor.identity));
  }

  /** Those in the actor's account that are of a type, or that trust a service. */
  near({ identity }: Actor, sort: string): NameIndex<Identity> {
    const key = `${sort} ${accountKey(identity)}`;
    const isOfSort = (each: Identity): boolean =>
      sort === "role" || sort === "user" ? each.type === sort : trusts(each, sort);
    const index =
      this.#identities.get(key) ??
      new NameIndex((this.#byAccount.get(accountKey(identity)) ?? []).filter(isOfSort));
    this.#identities.set(key, index);
    return index;
  }

  runners(actor: Actor, { service, resource }: Compute): NameIndex<Runner> {
    const key = `${resource} ${accountKey(actor.identity)}`;
    const [prefix, start] = resource.split(" ");
    const isOfKind = (arn: Text): boolean => new RegExp(`:${prefix}:[^:]*:[^:]*:${start}`).test(outline(arn));
    const runnersOf = (role: Identity): Runner[] =>
      (entrances(this.#graph).get(role) ?? []).flatMap(({ verdict, fact: { caller, site } }) => {
        const arn = caller.type === "service" && verdict === "holds" ? caller.resource : undefined;
        return arn !== undefined && isOfKind(arn)
          ? [{ arn, name: arn, site, role, label: caller.label }]
          : [];
      });
    const index = this.#runners.get(key) ?? new NameIndex(this.near(actor, service).all.flatMap(runnersOf));
    this.#runners.set(key, index);
    return index;
  }
}

type Wanted = (target: Identity) => boolean;

/** Whether a pattern spells out the target's name, in whichever account. */
function spellsOut(pattern: Text | undefined, { name }: Identity): boolean {
  const written = pattern && parseIamArn(pattern)?.name;
  return written !== undefined && isLikely(equals(written, name));
}

/** The targets on which the actor certainly has an IAM action. */
function* reached(
  actor: Actor,
  action: string,
  index: NameIndex<Identity>,
  isWanted: Wanted,
  context?: Attempt["context"],
): Iterable<{ to: Identity; permit: Permit; isNamed: boolean }> {
  const type = index.all[0]?.type;
  if (type === undefined) return;
  const { graph, identity } = actor;
  // One question about a nameless target spares one for each, where a deny or a boundary stops them all.
  const anyOne = namelessArn(type, identity.site.account);
  if (attempt(actor, action, anyOne, { context }).answer === "no") return;
  // Patterns with unknown parts each match many targets, and the answer does not depend on the pattern.
  const permits = new Map<Identity, Permit>();
  for (const pattern of patternsOf(statementsOf(actor, action))) {
    const candidates = isExact(pattern)
      ? join(graph, type, pattern, identity.site).flatMap(({ target }) => (index.has(target) ? [target] : []))
      : index.matching(pattern);
    for (const to of candidates) {
      if (!isWanted(to)) continue;
      const asked = about(to);
      const permit =
        permits.get(to) ??
        attempt(actor, action, to.arn, { ...asked, context: { ...asked.context, ...context } });
      permits.set(to, permit);
      if (isYes(permit)) yield { to, permit, isNamed: isExact(pattern) || spellsOut(pattern, to) };
      // A key that the request leaves unknown is as unknown for the next target.
      else if (permit.needs.some((need) => need.startsWith("the request's"))) break;
    }
  }
}

/** The permits to use a method on one resource, if all are certain. */
function permitsOn(
  actor: Actor,
  { actions, alsoOn }: Compute,
  arn: Text,
  given?: Attempt,
): Permit[] | undefined {
  const permits: Permit[] = [];
  for (const action of actions) {
    permits.push(attempt(actor, action, arn, given));
    if (!permits.every(isYes)) return undefined;
  }
  const [service, resource] = alsoOn?.split(" ") ?? [];
  if (service !== undefined && resource !== undefined)
    permits.push(attempt(actor, actions[0], buildArn(service, actor.identity.site.region, "", resource)));
  return permits.every(isYes) ? permits : undefined;
}

function* computeSteps(actor: Actor, method: Compute, targets: Targets, isWanted: Wanted): Iterable<Step> {
  const { how, service, thing, actions, resource, isCustomary } = method;
  if (!actions.every((action) => mayHold(actor, action))) return;
  if (how === "pass" && !mayHold(actor, "iam:PassRole")) return;
  const roles = targets.near(actor, service);
  if (roles.all.length === 0) return;
  const permits = witnesses(actor, actions[0], resource)
    .filter(({ isAny }) => how === "pass" || isAny)
    .map(({ arn }) => permitsOn(actor, method, arn))
    .find((found) => found !== undefined);
  const made = (does: string, needed: readonly Permit[], to: Identity, isNamed: boolean): Step[] => {
    const step = stepOf(`${does} ${describeIdentity(to)}`, needed);
    return step === undefined ? [] : [{ ...step, to, isNamed, isCustomary }];
  };

  if (how === "pass") {
    if (permits === undefined) return;
    const context = { "iam:passedtoservice": text(principalOf(service)) };
    for (const { to, permit, isNamed } of reached(actor, "iam:PassRole", roles, isWanted, context))
      yield* made(`runs ${thing} as`, [permit, ...permits], to, isNamed);
    return;
  }
  const refused = new Set<Text>();
  for (const pattern of patternsOf(statementsOf(actor, actions[0]))) {
    for (const { arn, site, role, label } of targets.runners(actor, method).matching(pattern)) {
      if (!isWanted(role) || refused.has(arn)) continue;
      const own = permitsOn(actor, method, arn, { given: site.guard });
      if (own === undefined) refused.add(arn);
      else yield* made(`controls ${label}, which runs as`, own, role, isExact(pattern));
    }
  }
  if (permits === undefined) return;
  for (const role of roles.all)
    if (isWanted(role)) yield* made(`controls ${thing} that runs as`, permits, role, false);
}

/** Every certain step from an actor to one of the targets, found as it is asked for. */
export function* takeovers(actor: Actor, targets: Targets, accepts: Wanted = () => true): Iterable<Step> {
  const { graph, identity } = actor;
  const isWanted = (to: Identity): boolean =>
    to !== identity &&
    accepts(to) &&
    !areAlternatives(to.site.deployment, identity.site.deployment) &&
    isPossible(and(to.site.guard, identity.site.guard)) &&
    !isUnlikely(to.site.guard, identity.site.guard);

  for (const { to, access, assumes, ...hop } of hopsFrom(
    graph,
    identity,
    "certain",
    isWanted,
    targets.roles,
  )) {
    const spans = (["identity", "resource"] as const).map((layer) =>
      allowedAt(graph, identity, access, layer),
    );
    const isNamed =
      hop.isNamed || patternsOf(statementsOf(actor, "sts:AssumeRole")).some((each) => spellsOut(each, to));
    const does = `assumes ${describeIdentity(to)}`;
    yield { does, actions: ["sts:AssumeRole"], spans, assumes, to, isNamed, isCustomary: true };
  }
  if (!targets.isNear(actor)) return;
  for (const method of COMPUTE) yield* computeSteps(actor, method, targets, isWanted);
  for (const { type, action, does } of SEIZE) {
    if (!mayHold(actor, action)) continue;
    for (const { to, permit, isNamed } of reached(actor, action, targets.near(actor, type), isWanted)) {
      // A trust policy that names the caller is enough, unless a deny or a boundary objects.
      const entry = type === "role" ? [attempt(withEverything(actor), "sts:AssumeRole", to.arn)] : [];
      const step = stepOf(`${does} ${describeIdentity(to)}`, [permit], ...entry);
      if (step !== undefined) yield { ...step, to, isNamed };
    }
  }
}

/** Whether the actor holds an action with which it could take over another identity, other than by assuming it. */
export const mayTakeOver = (actor: Actor): boolean =>
  SEIZE.some(({ action }) => mayHold(actor, action)) ||
  COMPUTE.some(({ actions }) => mayHold(actor, actions[0]));
