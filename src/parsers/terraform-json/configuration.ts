import { get, stringAt } from "../../value/access.ts";
import type { Value } from "../../value/value.ts";
import { callOf, stepsOf } from "./address.ts";
import { digest, has, isTrue, itemsOf, marksAnything, stringsOf } from "./data.ts";
import type { Instance } from "./snapshot.ts";

/** A plan's `configuration`: one tree for each module call, whose expressions are constants or lists of references. */
export class Configuration {
  readonly #root: Value | undefined;
  readonly #modules = new Map<string, Value | undefined>();
  readonly #blocks = new Map<Value | undefined, Map<string | undefined, Value>>();

  constructor(document: Value) {
    this.#root = get(document, "configuration", "root_module");
  }

  /** The `module` block that makes a module instance. */
  call(module: string): Value | undefined {
    const { parent, name } = callOf(module);
    return get(this.module(parent), "module_calls", name);
  }

  module(module: string): Value | undefined {
    if (module === "") return this.#root;
    if (!this.#modules.has(module)) this.#modules.set(module, get(this.call(module), "module"));
    return this.#modules.get(module);
  }

  block({ module, block }: Pick<Instance, "module" | "block">): Value | undefined {
    const tree = this.module(module);
    let blocks = this.#blocks.get(tree);
    if (blocks === undefined) {
      blocks = new Map(itemsOf(get(tree, "resources")).map((one) => [stringAt(one, "address"), one]));
      this.#blocks.set(tree, blocks);
    }
    return blocks.get(block);
  }
}

/** Terraform follows each reference with its prefixes, down to the resource or the module instance. This leaves them out. */
export function referencesOf(expression: Value | undefined): string[] {
  return stringsOf(get(expression, "references")).filter((reference, index, all) => {
    const previous = all[index - 1] ?? "";
    const next = previous.startsWith(reference) ? previous.charAt(reference.length) : "";
    const isWholeCall = reference.startsWith("module.") && stepsOf(reference).length === 2;
    return next === "" || !(next === "." || (next === "[" && !isWholeCall));
  });
}

/** Whether a planned block can have come from a written one, by the leaves that both know. */
function agrees(written: Value, block: Value | undefined, unknown: Value | undefined): boolean {
  return (written.kind === "dict" ? written.entries : []).every(({ key, value: expression }) => {
    const name = key.literal ?? "";
    const marks = get(unknown, name);
    if (expression.kind === "list") {
      const planned = itemsOf(get(block, name));
      return (
        isTrue(marks) ||
        expression.items.every((nested) =>
          planned.some((one, index) => agrees(nested, one, get(marks, index))),
        )
      );
    }
    const constant = get(expression, "constant_value");
    return constant === undefined || (!marksAnything(marks) && digest(constant) === digest(get(block, name)));
  });
}

/**
 * The written block that the planned block at `index` came from, if that is certain. Dynamic blocks are
 * not in the configuration, and sets of blocks are planned in another order.
 */
export function writtenBlock(
  written: readonly Value[],
  planned: readonly Value[],
  unknown: Value | undefined,
  index: number,
  isOrdered: boolean,
): Value | undefined {
  const hasDynamic = written.length !== planned.length;
  if (!hasDynamic && (isOrdered || written.length === 1)) return written[index];
  const fits = (one: Value, at: number): boolean => agrees(one, planned[at], get(unknown, at));
  const [only, ...others] = written.filter((one) => fits(one, index));
  if (only === undefined || others.length > 0) return undefined;
  return hasDynamic && planned.some((_, at) => at !== index && fits(only, at)) ? undefined : only;
}

/** Whether the block's source gives the argument a value. */
export function sets(expressions: Value | undefined, name: string): boolean {
  const expression = get(expressions, name);
  const isNull = has(expression, "constant_value") && get(expression, "constant_value") === undefined;
  return expression !== undefined && !isNull;
}
