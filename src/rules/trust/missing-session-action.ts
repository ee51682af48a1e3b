import type { Rule } from "../rule.ts";
import { brokenOfKind } from "./broken.ts";

export const missingSessionAction: Rule = {
  name: "missing-session-action",
  level: "error",
  concern: "relationship",
  summary: "A call needs sts:TagSession or sts:SetSourceIdentity, and one side does not allow it.",
  check: (graph) => brokenOfKind(graph, "session action"),
};
