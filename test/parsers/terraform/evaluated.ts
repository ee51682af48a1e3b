import { parseTerraform } from "../../../src/parsers/terraform/index.ts";
import { get } from "../../../src/value/access.ts";
import { positionOf } from "../../../src/value/span.ts";
import type { Span } from "../../../src/value/span.ts";
import { show } from "../../../src/value/text.ts";
import type { Value } from "../../../src/value/value.ts";
import { loadFiles, ROOT } from "../../support/index.ts";
import type { Files } from "../../support/index.ts";

/** A value as plain data. A choice is `{ either: […] }`, and one that may be absent `{ maybe: […] }`. */
export function plain(value: Value | undefined): unknown {
  if (value === undefined || value.kind === "null") return null;
  if (value.kind === "text") return value.decoded === undefined ? show(value) : plain(value.decoded);
  if (value.kind === "unknown") return `‹${value.hole.label}›`;
  if (value.kind === "list") return value.items.map(plain);
  if (value.kind === "dict")
    return Object.fromEntries(value.entries.map((entry) => [show(entry.key), plain(entry.value)]));
  if (value.kind !== "choice") return value.value;
  return {
    [value.partial === true ? "maybe" : "either"]: value.options.map((option) => plain(option.value)),
  };
}

export const place = (span: Span | undefined) =>
  span && `${span.file.path.slice(ROOT.length + 1)}:${positionOf(span.file, span.start).line}`;

/** Every resource of a repository, or of one main.tf. */
export function evaluated(files: Files | string) {
  const { workspace } = loadFiles(typeof files === "string" ? { "main.tf": files } : files);
  const resources = [...parseTerraform(workspace, () => true)];
  const all = (address: string) => resources.filter((resource) => resource.address === address);
  const one = (address: string) => {
    const [found] = all(address);
    if (found === undefined)
      throw new Error(`no ${address} in ${resources.map((each) => each.address).join()}`);
    return found;
  };
  const value = (address: string, ...path: (string | number)[]) => get(one(address).attributes, ...path);
  return {
    workspace,
    resources,
    addresses: resources.map(({ address }) => address),
    all,
    one,
    value,
    read: (address: string, ...path: (string | number)[]) => plain(value(address, ...path)),
  };
}

/** A resource `probe.it` whose `value` is the expression. */
export const probe = (expression: string) => `\nresource "probe" "it" {\n  value = ${expression}\n}\n`;
