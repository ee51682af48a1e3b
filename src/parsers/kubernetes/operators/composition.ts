import { asText, collect, get, stringAt } from "../../../value/access.ts";
import { withAt } from "../../../value/edit.ts";
import type { Path } from "../../../value/edit.ts";
import { show } from "../../../value/text.ts";
import { unknown } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import { COMPOSITION } from "../../resource.ts";
import type { Resource, Wanted } from "../../resource.ts";

/** `metadata.annotations[crossplane.io/external-name]`, `spec.rules[0].role`. A `[*]` ends it, so that the whole list is meant. */
function fieldPath(written: string): Path {
  const steps = [...written.matchAll(/\[["']?([^\]]*?)["']?\]|[^.[]+/g)].map(
    ([plain, bracketed]) => bracketed ?? plain,
  );
  const end = steps.indexOf("*");
  return steps.slice(0, end < 0 ? undefined : end).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** The base with each field that a patch writes made unknown. */
function patched(
  base: Value,
  patches: readonly Value[],
  sets: ReadonlyMap<string | undefined, readonly Value[]>,
): Value {
  const own = patches.flatMap((patch) =>
    stringAt(patch, "type") === "PatchSet" ? (sets.get(stringAt(patch, "patchSetName")) ?? []) : [patch],
  );
  return own.reduce((value, patch) => {
    const target = stringAt(patch, "toFieldPath") ?? stringAt(patch, "fromFieldPath");
    if (target === undefined || /^(?:Combine)?To/.test(stringAt(patch, "type") ?? "")) return value;
    return withAt(
      value,
      fieldPath(target),
      unknown(`what the Composition patches into ${target}`, patch.span),
    );
  }, base);
}

/** The resources that a Composition makes, from its `resources` or from those of a patch-and-transform step. Undefined for anything else. */
export function composedBy(composition: Resource, wanted: Wanted): Resource[] | undefined {
  if (composition.type !== COMPOSITION) return undefined;
  const { attributes, address, span, guard, account, region } = composition;
  // Each composite makes its own copies, so they meet no other resource's.
  const deployment = {
    ...composition.deployment,
    id: `${composition.deployment.id}:${address}`,
    root: `${span.file.path}/${address}`,
    incomplete: false,
  };
  const holders = [...collect(attributes, "spec"), ...collect(attributes, "spec", "pipeline", "input")].map(
    ({ value }) => value,
  );
  const values = (from: Value, key: string): Value[] => collect(from, key).map(({ value }) => value);
  return holders.flatMap((holder) => {
    const sets = new Map(
      values(holder, "patchSets").map((set) => [stringAt(set, "name"), values(set, "patches")]),
    );
    return values(holder, "resources").flatMap((item, index): Resource[] => {
      const base = get(item, "base");
      const type = `${stringAt(base, "apiVersion")?.split("/")[0]}/${stringAt(base, "kind")}`;
      if (base === undefined || !/\.(?:upbound|crossplane)\.io\//.test(type) || !wanted(type)) return [];
      const name = asText(get(item, "name"));
      const own = `${address} (${name === undefined ? `resource ${index + 1}` : show(name)})`;
      return [
        {
          type,
          address: own,
          span: item.span ?? span,
          guard,
          account,
          region,
          deployment,
          attributes: patched(base, values(item, "patches"), sets),
        },
      ];
    });
  });
}
