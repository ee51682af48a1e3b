import { fromData, get, stringAt } from "../../value/access.ts";
import { groupBy } from "../../value/group.ts";
import type { SourceFile, Span } from "../../value/span.ts";
import { NULL } from "../../value/value.ts";
import type { Value } from "../../value/value.ts";
import { stepsOf, within } from "./address.ts";
import { has, isTrue, itemsOf, stringsOf } from "./data.ts";

/** What a plan or state records of one instance. */
export interface Recorded {
  /** Undefined for what a plan deletes or forgets. */
  readonly values: Value | undefined;
  /** Trees of the shape of `values`, with `true` at each marked part. */
  readonly unknown?: Value | undefined;
  readonly sensitive: Value | undefined;
  /** What exists now. In state that is `values` itself. */
  readonly before: Value | undefined;
  readonly actions: readonly string[];
  readonly account: string | undefined;
  /** The blocks that it depends on. Only state lists them. */
  readonly dependencies?: readonly string[] | undefined;
}

export interface Instance {
  readonly address: string;
  /** The address of its module instance. Empty for the root. */
  readonly module: string;
  /** `aws_iam_role`, `data.aws_iam_role`. */
  readonly type: string;
  /** Its block in that module: `aws_iam_role.this`. */
  readonly block: string;
  /** Only raw state tells a provider's aliases apart here. A plan does so in its configuration. */
  readonly provider: string;
  readonly span: Span | undefined;
  /** Read on first use, since most instances of a large plan never matter. */
  recorded(): Recorded;
}

/** A plan or a state, in any of Terraform's three JSON formats. */
export interface Snapshot {
  readonly file: SourceFile;
  readonly kind: "plan" | "state";
  readonly document: Value;
  readonly instances: readonly Instance[];
  /** Why it may leave out resources that will exist. */
  readonly gap: string | undefined;
}

interface Place {
  readonly module: string;
  readonly address?: string | undefined;
  readonly key?: string | undefined;
  readonly span: Span | undefined;
}

function instance(entry: Value, { module, address, key = "", span }: Place, read: () => Recorded): Instance {
  const type = (stringAt(entry, "mode") === "data" ? "data." : "") + (stringAt(entry, "type") ?? "");
  const block = `${type}.${stringAt(entry, "name") ?? ""}`;
  let recorded: Recorded | undefined;
  return {
    address: address ?? within(module, block) + key,
    module,
    type,
    block,
    provider: stringAt(entry, "provider") ?? "",
    span,
    recorded: () => (recorded ??= read()),
  };
}

function ofChanges(changes: Value | undefined): Instance[] {
  return itemsOf(changes)
    .filter((entry) => !has(entry, "deposed"))
    .map((entry) => {
      const module = stringAt(entry, "module_address") ?? "";
      return instance(entry, { module, address: stringAt(entry, "address"), span: entry.span }, () => {
        const change = get(entry, "change");
        return {
          values: get(change, "after"),
          unknown: get(change, "after_unknown"),
          sensitive: get(change, "after_sensitive"),
          get before(): Value | undefined {
            return get(change, "before");
          },
          actions: stringsOf(get(change, "actions")),
          account: stringAt(change, "after_identity", "account_id"),
        };
      });
    });
}

function existing(entry: Value, values: Value | undefined, sensitive: Value | undefined): Recorded {
  return {
    values,
    sensitive,
    before: values,
    actions: [],
    account: stringAt(entry, "identity", "account_id"),
    dependencies: stringsOf(get(entry, "depends_on") ?? get(entry, "dependencies")),
  };
}

function ofModule(tree: Value | undefined, only?: "data"): Instance[] {
  const module = stringAt(tree, "address") ?? "";
  const own = itemsOf(get(tree, "resources"))
    .filter((entry) => (only === undefined || stringAt(entry, "mode") === only) && !has(entry, "deposed_key"))
    .map((entry) =>
      instance(entry, { module, address: stringAt(entry, "address"), span: entry.span }, () =>
        existing(entry, get(entry, "values"), get(entry, "sensitive_values")),
      ),
    );
  return [...own, ...itemsOf(get(tree, "child_modules")).flatMap((child) => ofModule(child, only))];
}

/** Raw state lists the paths of what is sensitive. The whole attribute is hidden for any path into it. */
function sensitiveAttributes(paths: Value | undefined): Value {
  return fromData(Object.fromEntries(itemsOf(paths).map((path) => [stringAt(path, 0, "value"), true])));
}

function ofRawState(resources: Value | undefined): Instance[] {
  return itemsOf(resources).flatMap((resource) =>
    itemsOf(get(resource, "instances"))
      .filter((entry) => !has(entry, "deposed"))
      .map((entry) => {
        const index = get(entry, "index_key");
        const written = index?.kind === "text" ? JSON.stringify(index.literal) : stringAt(index);
        const key = written === undefined ? "" : `[${written}]`;
        return instance(resource, { module: stringAt(resource, "module") ?? "", key, span: entry.span }, () =>
          existing(entry, get(entry, "attributes"), sensitiveAttributes(get(entry, "sensitive_attributes"))),
        );
      }),
  );
}

function gapOf(plan: Value, instances: readonly Instance[]): string | undefined {
  if (isTrue(get(plan, "errored"))) return "Terraform failed while making this plan";
  if (stringAt(plan, "complete") === "false") return "this plan is partial, as with -target";
  const forgotten = instances.find(
    (one) => one.type.startsWith("aws_iam_") && one.recorded().actions.includes("forget"),
  );
  return forgotten && `this plan forgets ${forgotten.address} without deleting it`;
}

function ofPlan(file: SourceFile, document: Value): Snapshot {
  const changed = has(document, "resource_changes")
    ? ofChanges(get(document, "resource_changes"))
    : ofModule(get(document, "planned_values", "root_module"));
  // A data source that was read while planning stands only in the prior state.
  const read = ofModule(get(document, "prior_state", "values", "root_module"), "data");
  const instances = [...new Map([...read, ...changed].map((one) => [one.address, one])).values()];
  return { file, kind: "plan", document, instances, gap: gapOf(document, instances) };
}

/** Undefined for any other JSON, such as that of `terraform validate` or of a backend's settings. */
export function readSnapshot(file: SourceFile, document: Value): Snapshot | undefined {
  if (has(document, "planned_values") || has(document, "resource_changes")) return ofPlan(file, document);
  const state = (instances: Instance[]): Snapshot => ({
    file,
    kind: "state",
    document,
    instances,
    gap: undefined,
  });
  if (has(document, "lineage") && has(document, "resources"))
    return state(ofRawState(get(document, "resources")));
  const isEmpty = document.kind === "dict" && document.entries.length === 1;
  if (has(document, "format_version") && (has(document, "values") || isEmpty))
    return state(ofModule(get(document, "values", "root_module") ?? NULL));
  return undefined;
}

/** Finds instances by what a reference names. */
export class InstanceIndex {
  readonly #instances: readonly Instance[];
  #byBlock: Map<string, Instance[]> | undefined;
  #byType: Map<string, Instance[]> | undefined;
  #modules: Map<string, string[]> | undefined;

  constructor({ instances }: Snapshot) {
    this.#instances = instances;
  }

  ofBlock(module: string, block: string): readonly Instance[] {
    this.#byBlock ??= groupBy(this.#instances, (one) => within(one.module, one.block));
    return this.#byBlock.get(within(module, block)) ?? [];
  }

  ofType(type: string): readonly Instance[] {
    this.#byType ??= groupBy(this.#instances, (one) => one.type);
    return this.#byType.get(type) ?? [];
  }

  /** The addresses of a module call's instances, as far as they hold resources. */
  ofCall(module: string, name: string): readonly string[] {
    if (this.#modules === undefined) {
      const addresses = [...new Set(this.#instances.map((one) => one.module))].flatMap((address) => {
        const written = stepsOf(address).map((step) => step.name + step.key);
        return written.flatMap((_, index) => (index % 2 === 1 ? written.slice(0, index + 1).join(".") : []));
      });
      this.#modules = groupBy(new Set(addresses), (address) =>
        address.slice(0, address.length - (stepsOf(address).at(-1)?.key.length ?? 0)),
      );
    }
    return this.#modules.get(within(module, `module.${name}`)) ?? [];
  }
}
