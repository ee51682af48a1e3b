import { fileText } from "../../source/flat-text.ts";
import { parseJson } from "../../source/json.ts";
import { parseYaml } from "../../source/yaml.ts";
import { collect, elements, entriesOf, get, stringAt } from "../../value/access.ts";
import type { SourceFile, Span } from "../../value/span.ts";
import type { Value } from "../../value/value.ts";
import { parseDirective, touches } from "./suppression.ts";
import type { Directive, Suppression } from "./suppression.ts";

export interface Annotated {
  readonly metadata: Value | undefined;
  /** The resource, or the whole template. */
  readonly range: Span;
}

/** The `Metadata` of a CloudFormation template and of each of its resources. */
export function metadataOf(file: SourceFile): Annotated[] {
  if (!/\bMetadata["']?\s*:/.test(file.text)) return [];
  const json = /^\s*\{/.test(file.text) ? parseJson(fileText(file), { lenient: true }).value : undefined;
  const template = json?.kind === "dict" ? json : parseYaml(fileText(file)).documents[0];
  const resources = entriesOf(get(template, "Resources")).map(({ value: { key, value } }) => ({
    metadata: get(value, "Metadata"),
    // A YAML mapping ends where the next key starts.
    range: { file, start: key.span?.start ?? 0, end: (value.span?.end ?? 1) - 1 },
  }));
  return [
    { metadata: get(template, "Metadata"), range: { file, start: 0, end: file.text.length } },
    ...resources,
  ];
}

const KEYS = new Set(["rule", "until", "reason"]);

function directiveOf(item: Value): Directive {
  if (item.kind !== "dict") return parseDirective(stringAt(item)?.replace(/^ignore\s+/, "") ?? "");
  // A misspelt `until` would make it last for ever, so an unknown key makes it malformed.
  if (item.entries.some(({ key }) => !KEYS.has(key.literal ?? ""))) return { rules: [], reason: "" };
  const rules = collect(item, "rule").flatMap(({ value }) => parseDirective(stringAt(value) ?? "").rules);
  return { rules, until: stringAt(item, "until"), reason: stringAt(item, "reason") ?? "" };
}

/** `Metadata: { iam-lint: { ignore: [{ rule, until, reason }] } }`; an item may also be the text of a comment. */
export function metadataSuppressions(file: SourceFile): Suppression[] {
  if (!/(?:^[ \t]*|[{,]\s*)["']?iam-lint["']?\s*:/m.test(file.text)) return [];
  return metadataOf(file).flatMap(({ metadata, range }) => {
    const own = get(metadata, "iam-lint");
    return elements(get(own, "ignore") ?? own).map(({ value }): Suppression => ({
      ...directiveOf(value),
      span: value.span ?? range,
      origin: "file",
      covers: (target) => touches(range, target),
    }));
  });
}
