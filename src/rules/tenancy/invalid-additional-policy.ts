import { nameOf } from "../../source/site.ts";
import type { Rule } from "../rule.ts";

export const invalidAdditionalPolicy: Rule = {
  name: "invalid-additional-policy",
  level: "error",
  concern: "validity",
  summary: "kops rejects an extra policy or its role key, or silently drops part of it.",
  *check(graph) {
    for (const { site, place, problem, remedy, span, isIgnored } of graph.facts("kops-defect")) {
      yield {
        sites: [site],
        level: isIgnored === true ? "warning" : "error",
        message: `${place} in ${nameOf(site)} ${problem}`,
        help: remedy,
        at: { span, message: "the role does not get this policy as written" },
        detail: place,
      };
    }
  },
};
