import { posix } from "node:path";
import { fileText } from "../../../source/flat-text.ts";
import { asText, collect, get, record, stringAt, texts } from "../../../value/access.ts";
import { once } from "../../../value/memo.ts";
import { outline, slice, split, text } from "../../../value/text.ts";
import { dict, list, unknown } from "../../../value/value.ts";
import type { Entry, Text, Value } from "../../../value/value.ts";
import { HELM_CHART } from "../../resource.ts";
import { readValues } from "../helm-values.ts";
import { edited, manifestsIn } from "../manifest.ts";
import type { Manifest } from "../manifest.ts";
import { merge } from "../merge.ts";
import type { Bundle, Scope } from "./bundle.ts";
import { namesakes } from "./select.ts";

function assignment(line: Text): Entry[] {
  const [key, value] = split(line, "=", 2);
  if (key === undefined || value === undefined || outline(key).startsWith("#")) return [];
  return [
    { key, value: /^(["']).*\1$/s.test(outline(value)) ? slice(value, 1, outline(value).length - 1) : value },
  ];
}

function configData(generator: Value, { claim }: Scope): Value {
  const content = (reference: Text): Text | undefined => {
    const file = claim(reference);
    return file && fileText(file);
  };
  const lines = texts(get(generator, "envs")).flatMap(({ value }) => split(content(value) ?? text(""), "\n"));
  const literals = texts(get(generator, "literals")).map(({ value }) => value);
  const files = texts(get(generator, "files")).map(({ value }): Entry => {
    const [first = value, path] = split(value, "=", 2);
    const key = path === undefined ? text(posix.basename(outline(value)), value.span) : first;
    return { key, value: content(path ?? value) ?? unknown("a missing file", value.span) };
  });
  return dict([...[...lines, ...literals].flatMap(assignment), ...files], generator.span);
}

/** Adds the ConfigMaps of `configMapGenerator`, under their names before the hash is appended. */
export function withConfigMaps(bundle: Bundle, kustomization: Value, scope: Scope): Bundle {
  let { manifests } = bundle;
  for (const { value: generator } of collect(kustomization, "configMapGenerator")) {
    const { span } = generator;
    const metadata = record({ name: get(generator, "name"), namespace: get(generator, "namespace") }, span);
    const data = configData(generator, scope);
    const body = record({ apiVersion: text("v1"), kind: text("ConfigMap"), metadata, data }, span);
    const [made] = span === undefined ? [] : manifestsIn(body, span);
    if (made === undefined) continue;
    const behavior = stringAt(generator, "behavior") ?? "create";
    const [old] = behavior === "create" ? [] : namesakes(made, manifests);
    const change = (below: Value): Value => (behavior === "merge" ? merge(below, body) : body);
    manifests =
      old === undefined
        ? [...manifests, { ...made, edited: true }]
        : manifests.map((each) => (each === old ? edited(old, change) : each));
  }
  return { ...bundle, manifests };
}

/** Adds the values of `helmCharts`. What the charts render is an unread source. */
export function withCharts(bundle: Bundle, kustomization: Value, { workspace, claim }: Scope): Bundle {
  const charts = collect(kustomization, "helmCharts").flatMap(({ value: chart }): Manifest[] => {
    const { span } = chart;
    if (span === undefined) return [];
    const filesAt = (key: string): (() => Value[]) => {
      const files = texts(get(chart, key)).map(({ value }) => claim(value));
      return () =>
        files.flatMap((file) => (file && readValues(workspace, file.path)) ?? unknown("a values file"));
    };
    const [main, additional] = [filesAt("valuesFile"), filesAt("additionalValuesFiles")];
    const releaseName = get(chart, "releaseName");
    const body = once(() => {
      const inline = collect(chart, "valuesInline").map(({ value }) => value);
      const mode = stringAt(chart, "valuesMerge");
      const layers =
        mode === "merge" ? [...inline, ...main()] : [...(mode === "replace" ? [] : main()), ...inline];
      return record(
        { chart: get(chart, "name"), releaseName, layers: list([...layers, ...additional()]) },
        span,
      );
    });
    const [name, namespace] = [asText(releaseName ?? get(chart, "name")), asText(get(chart, "namespace"))];
    return [{ apiVersion: "", kind: HELM_CHART, name, namespace, span, body, earlier: [], edited: true }];
  });
  if (charts.length === 0) return bundle;
  return {
    manifests: [...bundle.manifests, ...charts],
    unread: [...bundle.unread, { label: "a Helm chart" }],
  };
}
