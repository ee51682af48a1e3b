// Who can assume which role, directly or in a chain.
import { parseIamArn } from "../iam/arn.ts";
import type { Layer } from "../iam/evaluate.ts";
import { parseOperator } from "../iam/operators.ts";
import { listed } from "../iam/policy.ts";
import type { Statement } from "../iam/policy.ts";
import { hasType } from "../iam/principals.ts";
import { areAlternatives } from "../source/site.ts";
import { decide, isPossible, isUnlikely } from "../value/decide.ts";
import type { Decision } from "../value/decide.ts";
import { append } from "../value/group.ts";
import type { Span } from "../value/span.ts";
import { outline } from "../value/text.ts";
import { all, mergeAssumptions } from "../value/truth.ts";
import { identityOf } from "../value/value.ts";
import type { Text } from "../value/value.ts";
import { assume } from "./access.ts";
import type { Access } from "./access.ts";
import { joinIdentity } from "./calls.ts";
import type { Identity } from "./facts/iam.ts";
import { grantsOf } from "./grants.ts";
import { query } from "./graph.ts";
import type { Graph } from "./graph.ts";
import { join } from "./join.ts";
import type { Joined } from "./join.ts";
import { accountKey, allowing, NameIndex, patternsOf } from "./targets.ts";
import { statementsAllowing, wholeAccount, WILDCARD } from "./targets.ts";

/** `certain` follows only what the files prove or suggest. `possible` also follows what they leave open. */
export type Certainty = "certain" | "possible";

/** One `sts:AssumeRole` call. Its answer is yes or unknown. */
export interface Hop extends Decision {
  readonly from: Identity;
  readonly to: Identity;
  readonly access: Access;
}

const ASSUME = "sts:AssumeRole";

/** The exact callers to which a statement's conditions confine it, if they do. */
function confinedTo({ conditions }: Statement): Text[] | undefined {
  const found = conditions.find(({ guard, value: { key, operator, values } }) => {
    const parsed = parseOperator(operator.literal ?? "");
    const isExact = values.every(({ value }) => parseIamArn(value) && !WILDCARD.test(outline(value)));
    const isKey = key.literal?.toLowerCase() === "aws:principalarn";
    return guard === true && isKey && parsed?.negated === false && parsed.type !== "Null" && isExact;
  });
  return found?.value.values.map(({ value }) => value);
}

const trustIndex = query((graph) => {
  const named = new Map<Identity, { role: Identity; joined: Joined<Identity> }[]>();
  const byAccount = new Map<string, Identity[]>();
  const byAnyone = new Set<Identity>();
  /** Every role that may admit callers whom it does not name. */
  const wide = new Set<Identity>();
  const unsure = new Set<Identity>();
  for (const role of graph.facts("identity").filter(({ type }) => type === "role")) {
    if (role.trust === undefined || role.trust.unread.length > 0) unsure.add(role);
    const name = (id: Text): number => {
      const joins = joinIdentity(graph, id, role.site);
      for (const joined of joins) append(named, joined.target, { role, joined });
      return joins.length;
    };
    for (const statement of role.trust === undefined ? [] : allowing(role.trust, ASSUME)) {
      if (statement.principals.some(({ negated }) => negated)) byAnyone.add(role);
      const confined = confinedTo(statement);
      for (const { value: principal } of listed(statement.principals)) {
        const { id } = principal;
        if (principal.type !== undefined && hasType(principal, "AWS") === false) continue;
        if (id.literal === "*" && confined !== undefined) for (const arn of confined) name(arn);
        else if (id.literal === "*") byAnyone.add(role);
        else if (name(id) === 0) {
          const account = wholeAccount(id);
          if (account !== undefined) append(byAccount, identityOf(account), role);
          if (account !== undefined) wide.add(role);
          if (id.literal === undefined && parseIamArn(id) === undefined) unsure.add(role);
        }
      }
    }
  }
  const accounts = new Map([...byAccount].map(([key, roles]) => [key, new NameIndex([...new Set(roles)])]));
  return { named, accounts, byAnyone, wide, unsure };
});

/** The roles worth asking the evaluator about, each with the joins that led to it. */
function* candidates(
  graph: Graph,
  from: Identity,
  certainty: Certainty,
): Iterable<readonly [Identity, ...Joined<Identity>[]]> {
  const { named, accounts, byAnyone, wide, unsure } = trustIndex(graph);
  const patterns = patternsOf(statementsAllowing(graph, from, ASSUME));
  const isExact = (pattern: Text | undefined): pattern is Text =>
    pattern !== undefined && !WILDCARD.test(outline(pattern));
  const granted = new Map(
    patterns
      .filter(isExact)
      .flatMap((pattern) => join(graph, "role", pattern, from.site))
      .map((joined) => [joined.target, joined]),
  );
  for (const { role, joined } of named.get(from) ?? []) {
    const other = granted.get(role);
    yield other === undefined ? [role, joined] : [role, joined, other];
  }
  for (const [role, joined] of granted) yield [role, joined];
  for (const role of byAnyone) yield [role];
  for (const pattern of patterns.filter((each) => !isExact(each))) {
    for (const role of accounts.get(accountKey(from))?.matching(pattern) ?? []) yield [role];
  }
  if (certainty === "certain") return;
  const isOpenEnded =
    patterns.some((pattern) => !isExact(pattern) || parseIamArn(pattern)?.name.literal === undefined) ||
    grantsOf(graph, from).some(({ policy }) => policy.unread.length > 0);
  for (const role of isOpenEnded ? [...wide, ...unsure] : unsure) yield [role];
}

/** Judges one call. `joins` are the references by which either side names the other. */
export function hopBetween(
  graph: Graph,
  from: Identity,
  to: Identity,
  joins: readonly Joined<Identity>[] = [],
): Hop | undefined {
  if (from === to || areAlternatives(from.site.deployment, to.site.deployment)) return undefined;
  const given = all([from.site.guard, to.site.guard, ...joins.map((joined) => joined.given)]);
  if (!isPossible(given) || isUnlikely(to.site.guard, from.site.guard)) return undefined;
  const access = assume(graph, from, to);
  const decision = decide(access.allowed, given);
  if (decision.answer === "no") return undefined;
  const assumes = mergeAssumptions([decision.assumes, ...joins.map((joined) => joined.assumes)]) ?? [];
  return { ...decision, assumes, from, to, access };
}

/** The roles that a role or user can assume in one call, judged as they are asked for. `isWanted` spares the rest. */
export function* hopsFrom(
  graph: Graph,
  from: Identity,
  certainty: Certainty,
  isWanted: (role: Identity) => boolean = () => true,
): Iterable<Hop> {
  if (from.type === "group") return;
  const seen = new Set<Identity>();
  for (const [role, ...joins] of candidates(graph, from, certainty)) {
    if (seen.has(role) || !isWanted(role)) continue;
    seen.add(role);
    const hop = hopBetween(graph, from, role, joins);
    if (hop !== undefined && (hop.answer === "yes" || certainty === "possible")) yield hop;
  }
}

/** Every role that an identity can reach, with a shortest chain. A certain chain wins over a shorter possible one. */
export function reachFrom(
  graph: Graph,
  start: Identity,
  certainty: Certainty,
): Map<Identity, readonly Hop[]> {
  const chains = new Map<Identity, readonly Hop[]>([[start, []]]);
  for (const level of certainty === "certain" ? [certainty] : (["certain", "possible"] as const)) {
    // A Map's iterator also visits what is added on the way, which makes this a breadth-first search.
    for (const [from, chain] of chains) {
      for (const hop of hopsFrom(graph, from, level, (role) => !chains.has(role)))
        chains.set(hop.to, [...chain, hop]);
    }
  }
  chains.delete(start);
  return chains;
}

/** Every role and user that can reach one of the roles, with a shortest chain. The roles have an empty one. */
export function reachTo(
  graph: Graph,
  roles: Iterable<Identity>,
  certainty: Certainty,
): Map<Identity, readonly Hop[]> {
  const chains = new Map<Identity, readonly Hop[]>([...roles].map((role) => [role, []]));
  for (const level of certainty === "certain" ? [certainty] : (["certain", "possible"] as const)) {
    for (let frontier = new Set(chains.keys()); frontier.size > 0;) {
      const last = frontier;
      frontier = new Set();
      for (const from of graph.facts("identity").filter((identity) => !chains.has(identity))) {
        const [hop] = hopsFrom(graph, from, level, (role) => last.has(role));
        if (hop === undefined) continue;
        chains.set(from, [hop, ...(chains.get(hop.to) ?? [])]);
        frontier.add(from);
      }
    }
  }
  return chains;
}

/** Where a layer allows a request: the statement, or for an AWS managed policy, where that is attached. */
export function allowedAt(graph: Graph, holder: Identity, access: Access, layer: Layer): Span | undefined {
  const allows = access.bearings.filter((each) => each.layer === layer && !isUnlikely(each.allows));
  const bearing = allows.find((each) => decide(each.allows).answer === "yes") ?? allows[0];
  return (
    bearing?.statement?.span ?? grantsOf(graph, holder).find(({ policy }) => policy === bearing?.policy)?.span
  );
}
