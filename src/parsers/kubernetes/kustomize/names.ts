import { asText, entriesOf, get, stringAt } from "../../../value/access.ts";
import { withAt } from "../../../value/edit.ts";
import { at } from "../../../value/marks.ts";
import { concat } from "../../../value/text.ts";
import { identityOf } from "../../../value/value.ts";
import type { Text, Value } from "../../../value/value.ts";
import { edited, groupOf, renamed, typeOf } from "../manifest.ts";
import type { Manifest } from "../manifest.ts";
import { POD_PATHS } from "../pod-paths.ts";
import { mapManifests } from "./bundle.ts";
import type { Bundle } from "./bundle.ts";
import { namespaceOf } from "./select.ts";

function nonEmpty(value: Value | undefined): Text | undefined {
  const written = asText(value);
  return written?.literal === "" ? undefined : written;
}

/** Moves every object to a namespace or, with `unsetOnly`, those that name none. */
export function withNamespace(bundle: Bundle, value: Value | undefined, unsetOnly = false): Bundle {
  const namespace = nonEmpty(value);
  if (namespace === undefined) return bundle;
  const manifests = bundle.manifests.map((manifest) => {
    if (typeOf(manifest) === "Namespace")
      return unsetOnly ? manifest : renamed(manifest, { name: namespace });
    return unsetOnly && manifest.namespace !== undefined ? manifest : renamed(manifest, { namespace });
  });
  return {
    manifests,
    unread: unsetOnly ? bundle.unread : bundle.unread.map((each) => ({ ...each, namespace })),
  };
}

export function withAffixes(bundle: Bundle, before: Value | undefined, after: Value | undefined): Bundle {
  const [prefix = "", suffix = ""] = [nonEmpty(before), nonEmpty(after)];
  if (prefix === "" && suffix === "") return bundle;
  return {
    manifests: bundle.manifests.map((manifest) => {
      const { name } = manifest;
      if (name === undefined || typeOf(manifest) === "Namespace") return manifest;
      return renamed(manifest, { name: concat([prefix, name, suffix], name.span) });
    }),
    unread: bundle.unread.map((each) => ({
      ...each,
      prefix: concat([prefix, each.prefix ?? ""]),
      suffix: concat([each.suffix ?? "", suffix]),
    })),
  };
}

/** Adds labels or annotations to every object. */
export function withMetadata(bundle: Bundle, member: string, pairs: Value | undefined): Bundle {
  const entries = entriesOf(pairs).map(({ value }) => value);
  if (entries.length === 0) return bundle;
  const add = (body: Value): Value =>
    entries.reduce(
      (result, { key, value }) => withAt(result, ["metadata", member, identityOf(key)], value),
      body,
    );
  return mapManifests(bundle, (manifest) => edited(manifest, add));
}

/** Lets each pod of a built-in kind follow its service account to a new name. */
export function withAccountReferences(bundle: Bundle): Bundle {
  const accounts = bundle.manifests.filter((manifest) => typeOf(manifest) === "ServiceAccount");
  const isRenamed = ({ name, earlier }: Manifest): boolean => earlier.some((id) => id.name !== name);
  if (!accounts.some(isRenamed)) return bundle;
  return mapManifests(bundle, (pod) => {
    const podPath = POD_PATHS.get(typeOf(pod));
    if (podPath === undefined || groupOf(pod).includes(".")) return pod;
    const path = [...podPath, "spec", "serviceAccountName"];
    return edited(pod, (body) => {
      const reference = stringAt(body, ...path);
      const [only, ...others] = accounts.filter(
        (account) =>
          namespaceOf(account) === namespaceOf(pod) &&
          [account, ...account.earlier].some(
            ({ name }) => reference !== undefined && name?.literal === reference,
          ),
      );
      if (only?.name === undefined || others.length > 0) return body;
      return withAt(body, path, at(only.name, get(body, ...path)?.span));
    });
  });
}
