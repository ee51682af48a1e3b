import { parseKubernetes } from "../../../src/parsers/kubernetes/index.ts";
import { typeOf } from "../../../src/parsers/kubernetes/manifest.ts";
import { POD_PATHS } from "../../../src/parsers/kubernetes/pod-paths.ts";
import type { Workspace } from "../../../src/source/workspace.ts";
import { parseYaml } from "../../../src/source/yaml.ts";
import { asText, collect, entriesOf, get } from "../../../src/value/access.ts";
import { show } from "../../../src/value/text.ts";
import type { Value } from "../../../src/value/value.ts";

const shown = (value: Value | undefined) => {
  const written = asText(value);
  return written === undefined ? "" : show(written).replace("‹namespace›", "");
};

/** A line that tells what bears on identity in a service account or a pod. Nothing for another object. */
function identityLine(type: string, object: Value) {
  const name = `${type} ${shown(get(object, "metadata", "namespace"))}/${shown(get(object, "metadata", "name"))}`;
  if (type === "ServiceAccount") {
    const annotations = entriesOf(get(object, "metadata", "annotations"))
      .filter(({ value }) => value.value.kind !== "null")
      .map(({ value }) => `${show(value.key)}=${shown(value.value)}`);
    return [[name, ...annotations.toSorted()].join(" ")];
  }
  const path = POD_PATHS.get(type);
  const spec = path && get(object, ...path, "spec");
  const containers = collect(spec, "containers").map(({ value }) => shown(get(value, "name")));
  return spec === undefined
    ? []
    : [`${name} as ${shown(get(spec, "serviceAccountName"))}: ${containers.join(" ")}`];
}

/** Those lines for each folder that is deployed as it stands, with neither Flux's changes nor an unread base. */
export function identitiesByFolder(workspace: Workspace) {
  const lines = new Map<string, string[]>();
  const wanted = (type: string) => type === "ServiceAccount" || POD_PATHS.has(type);
  for (const { type, attributes, deployment } of parseKubernetes(workspace, wanted)) {
    if (deployment.variant !== undefined || deployment.incomplete === true) continue;
    lines.set(
      deployment.root,
      [...(lines.get(deployment.root) ?? []), ...identityLine(type, attributes)].toSorted(),
    );
  }
  return lines;
}

/** Those lines for rendered manifests. */
export function identitiesIn(rendered: string) {
  return parseYaml(rendered)
    .documents.flatMap((object) =>
      identityLine(
        typeOf({ apiVersion: shown(get(object, "apiVersion")), kind: shown(get(object, "kind")) }),
        object,
      ),
    )
    .toSorted();
}
