import type { Policy } from "../iam/policy.ts";
import { texts } from "../value/access.ts";
import { append } from "../value/group.ts";
import type { Span } from "../value/span.ts";
import type { Guarded } from "../value/truth.ts";
import { isHole } from "../value/value.ts";
import type { Text } from "../value/value.ts";
import type { Run } from "./run.ts";

export const HIDDEN = "‹sensitive›";

export interface Secrets {
  /** By path. */
  readonly spans: ReadonlyMap<string, readonly Span[]>;
  /** Matches a known secret wherever it stands by itself. */
  readonly pattern: RegExp | undefined;
}

/** Shorter values, and account ids, are too likely to stand elsewhere for another reason. */
const isDistinctive = (value: string): boolean =>
  value.length >= 8 && value.length <= 1224 && !/^\d{12}$/.test(value);

function policiesOf({ graph }: Run): Set<Policy> {
  const policies = [
    ...graph.facts("policy").map(({ policy }) => policy),
    ...graph.facts("identity").map(({ trust }) => trust),
    ...graph.facts("attachment").map(({ policy }) => ("statements" in policy ? policy : undefined)),
    ...graph
      .facts("relationship")
      .map(({ caller }) => (caller.type === "identity" ? caller.sessionPolicy : undefined)),
  ];
  return new Set(policies.filter((policy) => policy !== undefined));
}

/** Every ExternalId and sensitive value that the run met. Each may be written far from where it is used. */
export function secretsOf(run: Run): Secrets {
  const spans = new Map([...run.workspace.concealed].map(([path, concealed]) => [path, [...concealed]]));
  const values = new Set<string>();
  const hide = (value: Text, isWholly: boolean): void => {
    const literals = value.pieces.flatMap((piece) => (isHole(piece) ? [] : [piece]));
    const secret = literals.filter(({ sensitive }) => isWholly || sensitive === true);
    for (const { span, text } of secret)
      if (span !== undefined && text !== "") append(spans, span.file.path, span);
    if (value.literal !== undefined && secret.length === literals.length) values.add(value.literal);
  };
  const hideMarked = (found: readonly Guarded<Text>[]): void => {
    for (const { value } of found) if (value.sensitive === true) hide(value, false);
  };
  for (const { statements } of policiesOf(run)) {
    for (const { conditions, actions, resources, principals } of statements) {
      for (const { value } of conditions) hideMarked(value.values);
      for (const { items } of [...actions, ...resources]) hideMarked(items);
      for (const { items } of principals) hideMarked(items.flatMap(({ value }) => texts(value.id)));
    }
  }
  for (const { name } of run.graph.facts("identity")) hideMarked(texts(name));
  for (const { role, externalId } of run.graph.facts("relationship")) {
    hideMarked(texts(role));
    for (const { value } of texts(externalId)) hide(value, true);
  }
  const escaped = [...values]
    .filter(isDistinctive)
    .map((value) => value.replaceAll(/[^\w]/g, String.raw`\$&`));
  const pattern =
    escaped.length === 0
      ? undefined
      : new RegExp(String.raw`(?<![\w:/-])(?:${escaped.join("|")})(?![\w:/-])`, "g");
  return { spans, pattern };
}

export function withoutSecrets({ pattern }: Secrets, text: string): string {
  return pattern === undefined ? text : text.replaceAll(pattern, HIDDEN);
}
