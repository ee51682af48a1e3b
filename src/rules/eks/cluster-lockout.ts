import { clusterAdministrators } from "../../graph/eks-administrators.ts";
import { isOneOf } from "../../graph/eks.ts";
import { show } from "../../value/text.ts";
import { any, not, or } from "../../value/truth.ts";
import type { Rule } from "../rule.ts";

export const clusterLockout: Rule = {
  name: "cluster-lockout",
  level: "warning",
  summary: "No principal gets administrator access to an EKS cluster.",
  concern: "validity",
  *check(graph) {
    for (const cluster of graph.facts("cluster")) {
      if (cluster.adminForCreator === true || cluster.site.deployment.incomplete === true || cluster.handedOn)
        continue;
      const administrators = clusterAdministrators(graph).filter((found) => found.cluster === cluster);
      yield {
        sites: [cluster.site],
        message: `Nobody gets administrator access to cluster ${show(cluster.name)}, not even its creator`,
        help: "add an access entry with AmazonEKSClusterAdminPolicy at cluster scope for an administrator's role",
        at: { span: cluster.adminForCreatorSpan, message: "the creator gets no access" },
        // In CONFIG_MAP mode the cluster is not even created, which invalid-access-entry reports.
        when: not(or(any(administrators.map(({ when }) => when)), isOneOf(cluster.mode, "CONFIG_MAP"))),
      };
    }
  },
};
