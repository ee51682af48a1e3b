// Changes to who has full control of an EKS cluster.
import { joinIdentity } from "../../graph/calls.ts";
import { clusterAdministrators } from "../../graph/eks-administrators.ts";
import type { Administrator } from "../../graph/eks-administrators.ts";
import type { Cluster } from "../../graph/facts/eks.ts";
import { describeIdentity, displayName } from "../../graph/names.ts";
import { parseIamArn } from "../../iam/arn.ts";
import { decide } from "../../value/decide.ts";
import type { Decision } from "../../value/decide.ts";
import { groupBy } from "../../value/group.ts";
import { show } from "../../value/text.ts";
import { strongest } from "../decisions.ts";
import { stated } from "../wording.ts";
import { ranked } from "./change.ts";
import type { Ranked, View } from "./change.ts";
import { pairUp } from "./pairing.ts";
import { keyOfText } from "./portable.ts";
import type { Side } from "./side.ts";
import { RISK } from "./summary.ts";

function administratorsOf(
  { graph }: Side,
  cluster: Cluster | undefined,
): Map<string, (Administrator & Decision)[]> {
  const found = clusterAdministrators(graph)
    .filter((each) => each.cluster === cluster)
    .map((each) => ({ ...each, ...decide(each.when, each.cluster.site.guard) }))
    .filter(({ answer }) => answer !== "no");
  // aws-auth names a role without its path, and an access entry with it.
  return groupBy(found, ({ principal }) => {
    const arn = parseIamArn(principal);
    return arn === undefined
      ? keyOfText(principal)
      : [arn.type, keyOfText(arn.account), keyOfText(arn.name)].join();
  });
}

export function* administratorChanges(view: View): Iterable<Ranked> {
  const { more, less, direction } = view;
  const clusters = pairUp(
    { before: less.run, after: more.run },
    ({ graph }) => graph.facts("cluster"),
    () => "",
    () => "",
  );
  for (const { before, after: cluster } of clusters) {
    if (cluster === undefined) continue;
    const theirs = administratorsOf(less, before);
    for (const [key, ways] of administratorsOf(more, cluster)) {
      const [best, other] = [strongest(ways), strongest(theirs.get(key) ?? [])];
      if (best === undefined || (other !== undefined && (other.answer === "yes" || best.answer !== "yes")))
        continue;
      const [joined, second] = joinIdentity(more.graph, best.principal, best.site);
      const identity = second === undefined ? joined?.target : undefined;
      const target = `cluster ${displayName({ ...cluster, arn: cluster.name })}`;
      const isSure = best.answer === "yes" && (direction === "gained" || other === undefined);
      const verb =
        direction === "gained"
          ? isSure
            ? "is now"
            : "may now be"
          : isSure
            ? "is no longer"
            : "may no longer be";
      const { assumes, needs } = stated(best);
      const draft = {
        type: "cluster-administrator",
        who: identity === undefined ? show(best.principal) : describeIdentity(identity),
        kind: identity === undefined ? "principal" : identity.type === "user" ? "user" : "role",
        message: `${verb} an administrator of ${target}`,
        target,
        affects: identity === undefined ? [] : more.upstream(identity),
        assumes,
        needs,
      } as const;
      yield ranked(
        view,
        draft,
        cluster.site,
        best.span ?? best.site.span,
        best.through === "group" ? RISK.write : RISK.administrator - 10,
      );
    }
  }
}
