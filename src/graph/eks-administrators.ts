import { areAlternatives } from "../source/site.ts";
import type { Site } from "../source/site.ts";
import { texts } from "../value/access.ts";
import { equals, matches } from "../value/compare.ts";
import { isPossible } from "../value/decide.ts";
import type { Span } from "../value/span.ts";
import { concat } from "../value/text.ts";
import { all, and, not, open, or, some } from "../value/truth.ts";
import type { Guarded, Truth } from "../value/truth.ts";
import { hole } from "../value/value.ts";
import type { Text, Value } from "../value/value.ts";
import { belongsTo, clustersOf, isOneOf } from "./eks.ts";
import type { AwsAuth, Cluster } from "./facts/eks.ts";
import { query } from "./graph.ts";
import type { Graph } from "./graph.ts";

/** Someone who has, or may have, full control of a cluster's Kubernetes API. */
export interface Administrator {
  readonly cluster: Cluster;
  /** An ARN, or a hole for a creator whom the files do not name. */
  readonly principal: Text;
  /** A `group` counts only through a role binding, which leaves `when` open. */
  readonly through: "creator" | "access policy" | "aws-auth" | "group";
  readonly site: Site;
  readonly span: Span | undefined;
  /** Whether they are one, given that the cluster exists. */
  readonly when: Truth;
}

const NODE_GROUPS = ["system:bootstrappers", "system:nodes", "system:node-proxier", "eks:kube-proxy-windows"];

/** The clusters that the ConfigMap may be for: those of its own deployment, or else any. */
export function clustersUsing(graph: Graph, auth: AwsAuth): Guarded<Cluster>[] {
  if (auth.cluster !== undefined) return clustersOf(graph, auth);
  const { deployment, account } = auth.site;
  const clusters = graph
    .facts("cluster")
    .filter(
      ({ site }) => !areAlternatives(site.deployment, deployment) && equals(site.account, account) !== false,
    );
  const own = clusters.filter(({ site }) => site.deployment === deployment);
  if (own.length === 1) return own.map((value) => ({ guard: true, value }));
  return (own.length > 0 ? own : clusters).map((value) => ({
    guard: open("which cluster aws-auth is for"),
    value,
  }));
}

function mayBeBound(groups: Value | undefined): Truth {
  return some(texts(groups), (group) =>
    and(not(isOneOf(group, ...NODE_GROUPS)), open("the cluster's role bindings")),
  );
}

function* administratorsOf(graph: Graph, cluster: Cluster): Iterable<Administrator> {
  function* each(
    principals: readonly Guarded<Text>[],
    through: Administrator["through"],
    { site, span }: { site: Site; span: Span | undefined },
    holds: Truth,
  ): Iterable<Administrator> {
    for (const { guard, value: principal } of principals) {
      const when = all([guard, site.guard, holds]);
      if (isPossible(when)) yield { cluster, principal, through, site, span, when };
    }
  }

  const creators =
    cluster.runners.length === 1 && !cluster.exists
      ? cluster.runners
      : texts(concat([hole("the cluster's creator", `creator:${cluster.site.address}`)]));
  yield* each(
    creators,
    "creator",
    { site: cluster.site, span: cluster.adminForCreatorSpan },
    cluster.adminForCreator,
  );

  for (const grant of graph.facts("access-policy")) {
    const belongs = belongsTo(graph, grant, cluster);
    if (belongs === false) continue;
    const isFull = some(texts(grant.policy), (arn) =>
      or(matches("*/AmazonEKSClusterAdminPolicy", arn), matches("*/AmazonEKSAdminPolicy", arn)),
    );
    const holds = all([belongs, isFull, not(isOneOf(grant.scope, "namespace"))]);
    yield* each(texts(grant.principal), "access policy", grant, holds);
  }
  for (const entry of graph.facts("access-entry")) {
    const belongs = belongsTo(graph, entry, cluster);
    if (belongs !== false)
      yield* each(texts(entry.principal), "group", entry, and(belongs, mayBeBound(entry.groups)));
  }
  for (const auth of graph.facts("aws-auth")) {
    const applies = and(
      some(clustersUsing(graph, auth), (candidate) => candidate === cluster),
      not(isOneOf(cluster.mode, "API")),
    );
    for (const { guard, principal, groups, span } of auth.mappings) {
      const isMaster = isOneOf(groups, "system:masters");
      const place = { site: auth.site, span };
      yield* each([{ guard, value: principal }], "aws-auth", place, and(applies, isMaster));
      yield* each(
        [{ guard, value: principal }],
        "group",
        place,
        all([applies, not(isMaster), mayBeBound(groups)]),
      );
    }
  }
}

/** Everyone who may administer a declared cluster. `decide(when, cluster.site.guard)` tells whether they do. */
export const clusterAdministrators: (graph: Graph) => readonly Administrator[] = query((graph) =>
  graph.facts("cluster").flatMap((cluster) => [...administratorsOf(graph, cluster)]),
);
