// Changes to who can assume which role.
import type { Identity } from "../../graph/facts/iam.ts";
import { describeIdentity } from "../../graph/names.ts";
import { allowedAt, hopsFrom } from "../../graph/reach.ts";
import type { Hop } from "../../graph/reach.ts";
import type { Site } from "../../source/site.ts";
import { texts } from "../../value/access.ts";
import { isLikely } from "../../value/decide.ts";
import type { Decision } from "../../value/decide.ts";
import { append } from "../../value/group.ts";
import type { Span } from "../../value/span.ts";
import { show } from "../../value/text.ts";
import { accountName, callers, identityActor, serviceAccountOf } from "../actors.ts";
import type { Actor, Admission } from "../actors.ts";
import { strongest } from "../decisions.ts";
import { isSubjectTest } from "../outsiders.ts";
import { series, stated } from "../wording.ts";
import { differenceOf, ranked } from "./change.ts";
import type { Ranked, View } from "./change.ts";
import { excessOf } from "./excess.ts";
import { holdingsFrom, holdingsOf } from "./holdings.ts";
import type { Holdings } from "./holdings.ts";

import type { Pair } from "./pairing.ts";
import { clauseOf, keyOfText, portableStatement } from "./portable.ts";
import type { Side, Sides } from "./side.ts";
import { RISK } from "./summary.ts";

/** That someone can, or may be able to, assume a role. */
interface Edge extends Decision {
  readonly actor: Actor;
  /** Equal for one caller in both revisions. */
  readonly caller: string;
  readonly role: Identity | undefined;
  readonly target: string;
  readonly site: Site;
  readonly span: Span | undefined;
  readonly admission?: Admission;
}

/** By caller and role. */
export type Edges = ReadonlyMap<string, readonly Edge[]>;

/** Free of addresses and file names, which change nobody's access. */
function callerKey({ kind, outsider }: Actor, { relationship }: Admission): string {
  if (outsider !== undefined)
    return JSON.stringify([
      kind,
      kind === "own-account" ? "" : keyOfText(outsider.name),
      outsider.subject && keyOfText(outsider.principal.id),
    ]);
  const account = relationship && serviceAccountOf(relationship.fact);
  if (account !== undefined) return `given ${keyOfText(accountName(account))}`;
  const caller = relationship?.fact.caller;
  if (caller?.type === "token")
    return `given ${texts(caller.subject)
      .map(({ value }) => keyOfText(value))
      .join()}`;
  if (caller?.type !== "service") return kind;
  const { principals, resource } = caller;
  const name = resource === undefined ? "" : keyOfText(resource);
  return `given ${principals[0]} ${name.includes(relationship?.fact.site.address ?? "") ? "" : name}`;
}

/** That an unknown account might be the right one, or that a role may admit anyone, is true of nearly every pair. */
function isWorthTelling({ answer, needs, access }: Hop): boolean {
  const allowing = access.bearings.filter(({ allows }) => allows !== false);
  if (answer === "yes" || allowing.some(({ match }) => isLikely(match?.named ?? false))) return true;
  return (
    allowing.some(({ layer }) => layer === "identity") &&
    needs.every((need) => need.startsWith("the request's"))
  );
}

export function edgesOf(side: Side, { pairs, changed }: Sides): Edges {
  const { graph } = side;
  const numbers = new Map<Pair<Identity> | undefined, number>(pairs.map((pair, index) => [pair, index]));
  const numberOf = (identity: Identity): number | undefined => numbers.get(side.pairs.get(identity));
  const edges = new Map<string, Edge[]>();

  for (const actor of callers(graph)) {
    for (const admission of actor.admissions) {
      const { role, span, relationship } = admission;
      if (admission.answer === "no" || (role !== undefined && !side.pairs.has(role))) continue;
      const named = role === undefined ? texts(relationship?.fact.role).map(({ value }) => value) : [];
      const target = role === undefined ? series(named.map(show), 2, "or") : describeIdentity(role);
      const caller = callerKey(actor, admission);
      const edge = { ...admission, actor, caller, role, target, site: actor.site, span, admission };
      append(edges, `${caller}\n${role === undefined ? named.map(keyOfText).join() : numberOf(role)}`, edge);
    }
  }

  const hasChanged = new Set([...changed].map((pair) => side.own(pair)));
  for (const from of changed.size === 0 ? [] : side.pairs.keys()) {
    const isWanted = (role: Identity): boolean =>
      side.pairs.has(role) && (hasChanged.has(from) || hasChanged.has(role));
    for (const hop of hopsFrom(graph, from, "possible", isWanted)) {
      if (!isWorthTelling(hop)) continue;
      const layer = hasChanged.has(hop.to) ? "resource" : "identity";
      const span = allowedAt(graph, from, hop.access, layer);
      const caller = String(numberOf(from));
      const edge = {
        ...hop,
        actor: identityActor(from),
        caller,
        role: hop.to,
        target: describeIdentity(hop.to),
        site: from.site,
        span,
      };
      append(edges, `${caller}\n${numberOf(hop.to)}`, edge);
    }
  }
  return edges;
}

/** The terms on which trust policies admit a caller, as if they were permissions. */
function termsOf(edges: readonly Edge[]): Holdings {
  return holdingsFrom(
    edges.flatMap(({ admission, site }) => {
      if (admission?.statement === undefined) return [];
      const conditions = admission.statement.conditions.filter(({ value }) => !isSubjectTest(value));
      const terms = {
        ...admission.statement,
        actions: clauseOf("sts:AssumeRole"),
        resources: clauseOf("*"),
        conditions,
      };
      return portableStatement(terms, true, site.guard) ?? [];
    }),
  );
}

function sentence({ direction }: View, edge: Edge, other: Edge | undefined): string {
  const { target, role, answer, actor } = edge;
  const isGain = direction === "gained";
  if (role === undefined)
    return `is ${isGain ? "now" : "no longer"} given ${target}, which is not declared here`;
  if (actor.kind === "own-account") return `is ${isGain ? "now" : "no longer"} trusted by ${target}`;
  if (isGain) return `${answer === "yes" ? "can" : "may"} now assume ${target}`;
  return `${other === undefined ? "can" : "may"} no longer assume ${target}`;
}

export function* roleChanges(view: View, ours: Edges, theirs: Edges): Iterable<Ranked> {
  const { more, less, direction } = view;
  const isGain = direction === "gained";
  const startsOf = new Map<string, Identity[]>();
  for (const [edge] of theirs.values())
    if (edge?.role !== undefined && edge.answer === "yes" && edge.actor.identity === undefined)
      append(startsOf, edge.caller, edge.role);

  for (const [key, edges] of ours) {
    const edge = strongest(edges.filter(({ admission }) => admission?.isRestated !== true));
    const other = strongest(theirs.get(key) ?? []);
    if (edge === undefined) continue;
    const { actor, role, target, site } = edge;
    const heading = { type: "role", who: actor.label, kind: actor.kind, target } as const;
    const counterpart = role && less.own(more.pairs.get(role));

    const [eased] = other === undefined ? [] : excessOf([termsOf(edges)], [termsOf(theirs.get(key) ?? [])]);
    if (eased !== undefined && other !== undefined) {
      const words = (terms: readonly string[]): string =>
        terms.length === 0 ? "without conditions" : series(terms, 2, "or");
      const [wide, narrow] = [words(eased.conditions), words(eased.otherConditions)];
      const message = isGain
        ? `can now assume ${target} ${wide}; before, only ${narrow}`
        : `can now assume ${target} only ${narrow}; before, ${wide}`;
      // A condition that is replaced both admits and refuses something, and one line says it all.
      const isReplaced = !isGain && excessOf([termsOf(theirs.get(key) ?? [])], [termsOf(edges)]).length > 0;
      if (!isReplaced)
        yield ranked(
          view,
          { ...heading, message, isInRevision: false },
          site,
          (isGain ? edge : other).span,
          RISK.write,
        );
      continue;
    }
    if (other !== undefined && (other.answer === "yes" || edge.answer !== "yes")) continue;
    // A role that comes or goes is told as such, and trust in its own account admits nobody by itself.
    if (actor.kind === "own-account" && counterpart === undefined) continue;

    const was = actor.identity && less.own(more.pairs.get(actor.identity));
    const held = less.downstream(was === undefined ? (startsOf.get(edge.caller) ?? []) : [was]);
    const reached =
      role === undefined ? [] : more.downstream([role]).filter((each) => each !== actor.identity);
    const difference = differenceOf(
      view,
      reached.map((each) => holdingsOf(more.graph, each)),
      held.map((each) => holdingsOf(less.graph, each)),
    );
    const unchanged = new Set(counterpart === undefined ? [] : less.upstream(counterpart));
    const { assumes, needs } = stated(role === undefined ? { ...edge, needs: [] } : edge);
    const draft = {
      ...heading,
      message:
        sentence(view, edge, other) +
        (difference === undefined ? "" : `, and through it ${isGain ? "gains" : "loses"}`),
      permissions: difference?.permissions ?? [],
      affects:
        actor.identity === undefined
          ? []
          : more.upstream(actor.identity).filter((name) => !unchanged.has(name) && name !== target),
      assumes,
      needs,
    };
    yield ranked(view, draft, site, edge.span, (difference?.risk ?? RISK.unknown) + 1);
  }
}
