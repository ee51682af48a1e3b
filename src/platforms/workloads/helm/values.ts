import { parseWithPlaceholders } from "../../../parsers/kubernetes/documents.ts";
import { ROLE_KEY } from "../../../parsers/kubernetes/helm-values.ts";
import { merge } from "../../../parsers/kubernetes/merge.ts";
import type { Problem } from "../../../source/flat-text.ts";
import { asText, elements, get } from "../../../value/access.ts";
import { branch, optionsOf } from "../../../value/choice.ts";
import { withAt } from "../../../value/edit.ts";
import type { Path } from "../../../value/edit.ts";
import { outline, text } from "../../../value/text.ts";
import type { Guarded, Truth } from "../../../value/truth.ts";
import { dict, identityOf, NULL } from "../../../value/value.ts";
import type { Piece, Single, Text, Value } from "../../../value/value.ts";

/** One `--set`. */
export interface Setting {
  readonly guard: Truth;
  readonly name: Text | undefined;
  readonly value: () => Value | undefined;
}

export interface Values {
  readonly merged: Value;
  /** Some of them could not be read. */
  readonly isPartial: boolean;
  /** The paths of the files that they are written in. */
  readonly files: readonly string[];
  readonly problems: readonly Problem[];
}

/** The keys of a `--set` name: dots part them unless escaped, and quotes are characters like any other. */
function pathOf(name: string): Path {
  return (name.match(/(?:\\.|[^.\\])+/g) ?? []).flatMap((step) => {
    const [, key = step, index] = /^(.*)\[(\d{1,4})\]$/.exec(step) ?? [];
    return [key.replaceAll(/\\(.)/g, "$1"), ...(index === undefined ? [] : [Number(index)])];
  });
}

function applySetting(values: Value, { guard, name, value }: Setting): Value {
  const path = pathOf(name?.literal ?? "");
  const key = path.at(-1);
  if (key === undefined || !/account|annotation|name|role/i.test(name?.literal ?? "")) return values;
  const member = branch(
    guard,
    () => value() ?? NULL,
    () => get(values, ...path) ?? NULL,
  );
  if (typeof key === "number") return withAt(values, path, member);
  // The key stands where the name is written, so that a finding about it points there.
  const leaf = dict([{ key: text(key, name?.span), value: member }], name?.span);
  const parent = path.slice(0, -1);
  return withAt(values, parent, merge(get(values, ...parent) ?? NULL, leaf));
}

/** Undefined if the layer cannot be read. YAML that is certainly at fault is added to `problems`. */
function documentsOf(layer: Single, problems: Problem[]): readonly Value[] | undefined {
  if (layer.kind !== "text") return layer.kind === "dict" ? [layer] : undefined;
  const parsed = parseWithPlaceholders(layer);
  // Reading `literal` would write out an encoded value, which has no problems.
  const isAsWritten =
    parsed.problems.length > 0 &&
    layer.literal !== undefined &&
    layer.assumes === undefined &&
    layer.sensitive !== true;
  if (isAsWritten && !/[{$%]\{|\{%/.test(outline(layer)) && mayNameRole(layer))
    problems.push(...parsed.problems);
  const isRead =
    parsed.problems.length === 0 &&
    parsed.documents.every(({ kind }) => kind === "dict" || kind === "choice");
  return isRead ? parsed.documents : undefined;
}

function mayNameRole(layer: Single): boolean {
  return layer.kind === "text" && layer.decoded === undefined
    ? ROLE_KEY.test(outline(layer))
    : layer.kind !== "unknown";
}

/** What Helm makes of values, as dicts or YAML, lowest first, and of settings. Undefined if they name no role. */
export function mergeValues(
  sources: readonly (Value | undefined)[],
  settings: readonly Setting[] = [],
): Values | undefined {
  const layers: Guarded<Single>[] = sources.flatMap((source) => elements(source));
  const setsRole = settings.some(({ name }) => /role|annotations/i.test(name?.literal ?? ""));
  if (!setsRole && !layers.some(({ value }) => mayNameRole(value))) return undefined;
  let isPartial = settings.some(({ name }) => name?.literal === undefined);
  const problems: Problem[] = [];
  let merged: Value = dict([]);
  for (const { guard, value: layer } of layers) {
    const documents = documentsOf(layer, problems);
    const below: Value = merged;
    if (documents === undefined) isPartial = true;
    else
      merged = branch(
        guard,
        () => documents.reduce((result, document) => merge(result, document), below),
        () => below,
      );
  }
  const places = layers.flatMap(({ value }): readonly (Piece | Value)[] =>
    value.kind === "text" && value.decoded === undefined ? value.pieces : [value],
  );
  const files = places.flatMap((place) => ("span" in place ? (place.span?.file.path ?? []) : []));
  return { merged: settings.reduce(applySetting, merged), isPartial, files, problems };
}

/** A value as text, unless it is unset or empty. Values that take several forms mostly agree on any one member. */
export function nonEmpty(value: Value | undefined): Text | undefined {
  const forms = optionsOf(value ?? NULL).map((option) => asText(option.value));
  const written =
    new Set(forms.map((form) => form && identityOf(form))).size === 1 ? forms[0] : asText(value);
  return written?.literal === "" ? undefined : written;
}
