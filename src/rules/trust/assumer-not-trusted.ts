import type { Rule } from "../rule.ts";
import { brokenOfKind } from "./broken.ts";

export const assumerNotTrusted: Rule = {
  name: "assumer-not-trusted",
  level: "error",
  concern: "relationship",
  summary: "A caller must assume a role whose trust policy does not admit it.",
  check: (graph) => brokenOfKind(graph, "other caller"),
};
