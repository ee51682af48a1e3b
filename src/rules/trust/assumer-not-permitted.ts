import type { Rule } from "../rule.ts";
import { brokenOfKind } from "./broken.ts";

export const assumerNotPermitted: Rule = {
  name: "assumer-not-permitted",
  level: "error",
  concern: "relationship",
  summary: "A role admits the caller, but the caller's own policies do not let it assume the role.",
  check: (graph) => brokenOfKind(graph, "caller's side"),
};
