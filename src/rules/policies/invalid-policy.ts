import type { Rule } from "../rule.ts";
import { grammarFlaws, grammarReports } from "./checks/grammar.ts";

export const invalidPolicy: Rule = {
  name: "invalid-policy",
  level: "error",
  concern: "validity",
  summary: "AWS rejects a policy's syntax, elements, Sids, actions, ARNs or principals.",
  check: (graph) => grammarReports(graph, ({ use }) => use !== "trust", grammarFlaws),
};
