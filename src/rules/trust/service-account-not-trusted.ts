import type { Rule } from "../rule.ts";
import { brokenOfKind } from "./broken.ts";

export const serviceAccountNotTrusted: Rule = {
  name: "service-account-not-trusted",
  level: "error",
  concern: "relationship",
  summary: "An IRSA role does not admit the service account that is given it.",
  check: (graph) => brokenOfKind(graph, "service account"),
};
