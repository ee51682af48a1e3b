import type { Span } from "../../value/span.ts";
import type { Rule } from "../rule.ts";
import { fileSite } from "./file-site.ts";

export interface IdleSuppression {
  readonly span: Span;
  /** The rule that it names, as written. */
  readonly rule: string;
  readonly cause:
    | { readonly is: "unmatched" | "malformed" }
    | { readonly is: "expired" | "misdated"; readonly until: string }
    | { readonly is: "unknown rule"; readonly nearest: string | undefined };
}

function words({ rule, cause }: IdleSuppression): { message: string; help: string } {
  switch (cause.is) {
    case "unmatched":
      return {
        message: `The suppression of ${rule} matches no finding`,
        help: "remove it, or move it to the finding's line or above its block",
      };
    case "malformed":
      return {
        message: "This suppression is malformed, so it has no effect",
        help: "write it as `iam-lint: ignore RULE[,RULE] [until YYYY-MM-DD] reason`, or in Metadata with the keys rule, until and reason",
      };
    case "expired":
      return {
        message: `The suppression of ${rule} expired on ${cause.until}`,
        help: "fix the finding and remove the suppression, or set a later date",
      };
    case "misdated":
      return {
        message: `The suppression of ${rule} has no effect, because ${cause.until} is not a date`,
        help: "write the date as YYYY-MM-DD",
      };
    case "unknown rule":
      return {
        message: `The suppression names ${rule}, which is not a rule`,
        help:
          cause.nearest === undefined ? "`iam-lint rules` lists the names" : `did you mean ${cause.nearest}?`,
      };
  }
}

/** It depends on what the other rules found, so the engine runs it last. */
export function unusedSuppression(idle: readonly IdleSuppression[]): Rule {
  return {
    name: "unused-suppression",
    level: "note",
    concern: "validity",
    summary: "A suppression matches nothing or has expired.",
    check: () =>
      idle.map((suppression) => ({
        ...words(suppression),
        sites: [fileSite("suppression", suppression.span)],
        at: { span: suppression.span, message: "" },
        detail: `${suppression.rule} ${suppression.cause.is}`,
      })),
  };
}
