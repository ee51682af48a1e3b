import type { Rule } from "../rule.ts";
import { brokenOfKind } from "./broken.ts";

export const serviceNotTrusted: Rule = {
  name: "service-not-trusted",
  level: "error",
  concern: "relationship",
  summary: "A role is handed to an AWS service that it does not trust.",
  check: (graph) => brokenOfKind(graph, "service"),
};
