import type { KopsDefect } from "../../graph/facts/tenancy.ts";
import { parseJson } from "../../source/json.ts";
import { asText, entriesOf, get, spanAt } from "../../value/access.ts";
import { show, text } from "../../value/text.ts";
import { dict, unknown } from "../../value/value.ts";
import type { Dict, Entry, Value } from "../../value/value.ts";
import { documentOf } from "../iam/generated.ts";

export type Defect = Pick<KopsDefect, "problem" | "remedy" | "span" | "isIgnored">;

interface Statements {
  readonly document: Value | undefined;
  readonly defects: readonly Defect[];
}

const KEPT = ["Effect", "Principal", "Action", "Resource", "Condition"];

/** Go's JSON decoder ignores the case of field names. */
function keptEntry(entry: Entry): Entry[] {
  const key = KEPT.find((name) => name.toLowerCase() === entry.key.literal?.toLowerCase());
  return key === undefined ? [] : [{ key: text(key, entry.key.span), value: entry.value, span: entry.span }];
}

function defectOf(written: Dict, kept: Dict): Defect | undefined {
  const dropped = entriesOf(written).find(
    ({ value: entry }) => keptEntry(entry).length === 0 && !/^(?:sid)?$/i.test(entry.key.literal ?? ""),
  )?.value.key;
  if (dropped !== undefined) {
    return {
      problem: `has ${show(dropped)}, which kops silently drops`,
      remedy:
        "use only Effect, Action, Resource and Condition here, or attach a managed policy through externalPolicies",
      span: dropped.span,
    };
  }
  const effect = asText(get(kept, "Effect"));
  if (effect !== undefined && [undefined, "Allow", "Deny"].includes(effect.literal)) return undefined;
  return {
    problem: "has a statement whose Effect is not Allow or Deny",
    remedy: "write Allow or Deny, in that letter case",
    span: spanAt(kept, "Effect"),
  };
}

/** Reads a string that holds a JSON list of statements into the document that kops makes of it. What is at fault becomes unknown. */
export function readStatements(written: Value): Statements {
  const faulty = (problem: string, remedy: string, span = written.span): Statements => ({
    document: unknown("a policy that kops rejects", written.span),
    defects: [{ problem, remedy, span }],
  });
  if (written.kind === "list" || written.kind === "dict")
    return faulty("is YAML, not a string", "write the statements as a JSON list inside a string, after |");
  const source = asText(written);
  if (source === undefined || source.literal?.trim() === "") return { document: undefined, defects: [] };
  const { value, problem } = parseJson(source);
  if (problem !== undefined)
    return faulty(`is not valid JSON: ${problem.message}`, "correct the JSON", problem.span);
  if (value.kind === "unknown" || value.kind === "choice")
    return { document: unknown("the policy's text", written.span), defects: [] };
  if (value.kind !== "list")
    return faulty(
      "is not a list of statements",
      "give only the list of statements, without Version and Statement around it",
      value.span,
    );

  const defects: Defect[] = [];
  const statements = value.items.map((item) => {
    if (item.kind !== "dict") return item;
    const kept = dict(item.entries.flatMap(keptEntry), item.span);
    const defect = defectOf(item, kept);
    if (defect === undefined) return kept;
    defects.push(defect);
    return unknown("a statement that kops rejects or changes", item.span);
  });
  return { document: statements.length === 0 ? undefined : documentOf(statements, value.span), defects };
}
