import { asText, collect, elements, get, numberAt, stringAt, texts } from "../../../value/access.ts";
import { toTruth } from "../../../value/choice.ts";
import { withAt } from "../../../value/edit.ts";
import type { Path } from "../../../value/edit.ts";
import { once } from "../../../value/memo.ts";
import { concat, split, text } from "../../../value/text.ts";
import { unknown } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import { documentSpans, readDocument } from "../documents.ts";
import { currentBody, edited } from "../manifest.ts";
import type { Manifest } from "../manifest.ts";
import { assuming, mapManifests } from "./bundle.ts";
import type { Bundle, Scope } from "./bundle.ts";
import { leftAlone } from "./patches.ts";
import { selects } from "./select.ts";

/** The places that `spec.containers.[name=app].env.0` or `metadata.annotations.[a.b/c]` means. */
function pathsTo(body: Value, fieldPath: string): Path[] {
  let paths: Path[] = [[]];
  for (const step of fieldPath.match(/\[[^\]]*\]|(?:\\\.|[^.])+/g) ?? []) {
    const key = step.replaceAll(/^\[|\]$|\\(?=\.)/g, "");
    const [member = "", expected] = key.split("=");
    paths = paths.flatMap((path): Path[] => {
      const parent = get(body, ...path);
      if (parent?.kind !== "list") return expected === undefined && key !== "*" ? [[...path, key]] : [];
      const picks = (item: Value, index: number): boolean =>
        expected === undefined ? key === "*" || key === `${index}` : stringAt(item, member) === expected;
      return parent.items.flatMap((item, index) => (picks(item, index) ? [[...path, index]] : []));
    });
  }
  return paths;
}

function sourceValue(replacement: Value, manifests: readonly Manifest[]): Value {
  const source = get(replacement, "source");
  const missing = get(replacement, "sourceValue") ?? unknown("a Kustomize replacement", replacement.span);
  const [only, ...others] = manifests.filter((manifest) => source && selects(source, manifest) !== false);
  if (only === undefined || others.length > 0) return missing;
  const body = currentBody(only);
  const [path] = pathsTo(body, stringAt(source, "fieldPath") ?? "metadata.name");
  const value = path && get(body, ...path);
  const delimiter = stringAt(source, "options", "delimiter");
  if (delimiter === undefined) return value ?? missing;
  return split(asText(value) ?? text(""), delimiter)[numberAt(source, "options", "index") ?? 0] ?? missing;
}

function replaced(old: Value | undefined, value: Value, options: Value | undefined): Value {
  const delimiter = stringAt(options, "delimiter");
  if (delimiter === undefined) return value;
  const index = numberAt(options, "index") ?? 0;
  const parts = split(asText(old) ?? text(""), delimiter).toSpliced(
    Math.max(index, 0),
    index < 0 ? 0 : 1,
    asText(value) ?? text(""),
  );
  return concat(parts.flatMap((part) => [delimiter, part]).slice(1), old?.span);
}

function applyTarget(manifest: Manifest, target: Value, value: () => Value): Manifest {
  const isPicked = selects(get(target, "select"), manifest);
  const isRejected = collect(target, "reject").some((reject) => selects(reject.value, manifest) === true);
  if (isPicked === false || isRejected) return manifest;
  if (isPicked === undefined) return assuming(manifest, leftAlone(target));
  const fieldPaths = texts(get(target, "fieldPaths") ?? text("metadata.name")).flatMap(
    (path) => path.value.literal ?? [],
  );
  const options = get(target, "options");
  const write = (body: Value, path: Path): Value => {
    const old = get(body, ...path);
    const isWritten = old !== undefined || toTruth(get(options, "create")) === true;
    return isWritten ? withAt(body, path, replaced(old, value(), options)) : body;
  };
  return edited(
    manifest,
    (body) => fieldPaths.flatMap((fieldPath) => pathsTo(body, fieldPath)).reduce(write, body),
    fieldPaths.some((fieldPath) => /^\.?metadata\.name(?:space)?$/.test(fieldPath)),
  );
}

/** Applies `replacements`. What comes from a source that was not read is unknown. */
export function applyReplacements(original: Bundle, entries: Value | undefined, scope: Scope): Bundle {
  const replacements = elements(entries).flatMap(({ value: entry }) => {
    const file = get(entry, "path") && scope.claim(get(entry, "path"));
    if (file === undefined) return [entry];
    return documentSpans(file).flatMap((span) =>
      elements(readDocument(scope.workspace, span)).map(({ value }) => value),
    );
  });
  let bundle = original;
  for (const replacement of replacements) {
    const { manifests } = bundle;
    const value = once(() => sourceValue(replacement, manifests));
    for (const { value: target } of collect(replacement, "targets"))
      bundle = mapManifests(bundle, (manifest) => applyTarget(manifest, target, value));
  }
  return bundle;
}
