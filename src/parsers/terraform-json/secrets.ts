import type { Json } from "../../source/json/cursor.ts";
import { marked } from "../../value/marks.ts";
import { concat, slice } from "../../value/text.ts";
import type { Text } from "../../value/value.ts";
import type { InstanceIndex } from "./instance-index.ts";

/** A shorter value would be found in names that have nothing to do with it. */
const SHORTEST = 4;

function stringsIn(json: Json | undefined): string[] {
  return json?.isString === true ? [json.string ?? ""] : (json?.members().flatMap(stringsIn) ?? []);
}

function markedStrings(json: Json | undefined, marks: Json): string[] {
  if (marks.isTrue || json === undefined) return stringsIn(json);
  const items = marks.isList ? json.items() : [];
  return [
    ...marks.items().flatMap((mark, at) => markedStrings(items[at], mark)),
    ...[...marks.entries()].flatMap(([key, mark]) => markedStrings(json.get(key), mark)),
  ];
}

/** Terraform drops the sensitive mark on the way through a policy document, so secrets are also known by their text. */
export function secretsOf(document: Json, index: InstanceIndex): string[] {
  const variables = [...document.get("configuration", "root_module", "variables").entries()]
    .filter(([, declared]) => declared.get("sensitive").isTrue)
    .flatMap(([name]) => stringsIn(document.get("variables", name, "value")));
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
