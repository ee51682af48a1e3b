import { get } from "../../value/access.ts";
import { marked } from "../../value/marks.ts";
import { concat, slice } from "../../value/text.ts";
import type { Text, Value } from "../../value/value.ts";
import { isTrue, itemsOf, membersOf } from "./data.ts";
import type { InstanceIndex } from "./snapshot.ts";

/** A shorter value would be found in names that have nothing to do with it. */
const SHORTEST = 4;

function stringsIn(value: Value | undefined): string[] {
  if (value === undefined) return [];
  return value.kind === "text" ? [value.literal ?? ""] : membersOf(value).flatMap(stringsIn);
}

function markedStrings(value: Value | undefined, marks: Value | undefined): string[] {
  if (isTrue(marks)) return stringsIn(value);
  if (marks?.kind !== "dict")
    return itemsOf(marks).flatMap((mark, at) => markedStrings(get(value, at), mark));
  return marks.entries.flatMap((mark) => markedStrings(get(value, mark.key.literal ?? ""), mark.value));
}

/** Terraform drops the sensitive mark on the way through a policy document, so secrets are also known by their text. */
export function secretsOf(document: Value, index: InstanceIndex): string[] {
  const declared = get(document, "configuration", "root_module", "variables");
  const variables = (declared?.kind === "dict" ? declared.entries : [])
    .filter(({ value }) => isTrue(get(value, "sensitive")))
    .flatMap(({ key }) => stringsIn(get(document, "variables", key.literal ?? "", "value")));
  const inDocuments = index.ofType("data.aws_iam_policy_document").flatMap((instance) => {
    const { values, sensitive } = instance.recorded();
    return markedStrings(values, sensitive);
  });
  return [...new Set([...variables, ...inDocuments])].filter((secret) => secret.length >= SHORTEST);
}

const inJson = (secret: string): string => JSON.stringify(secret).slice(1, -1);
/** Go also escapes these three. */
const inGoJson = (secret: string): string =>
  inJson(secret).replaceAll(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

/** Makes the function that marks each secret within a literal text. */
export function secretMarker(secrets: readonly string[]): (value: Text) => Text {
  const spellings = [...new Set(secrets.flatMap((secret) => [secret, inJson(secret), inGoJson(secret)]))];
  return (value) => {
    let result = value;
    const literal = value.literal ?? "";
    for (const secret of spellings) {
      for (let at = literal.indexOf(secret); at >= 0; at = literal.indexOf(secret, at + secret.length)) {
        const hidden = marked(slice(result, at, at + secret.length), { sensitive: true });
        result = concat([slice(result, 0, at), hidden, slice(result, at + secret.length)], value.span);
      }
    }
    return result;
  };
}
