import { Json } from "../../source/json/cursor.ts";
import { callOf, stepsOf } from "./address.ts";
import { digest, marksAnything } from "./data.ts";
import type { Instance } from "./snapshot.ts";

interface Module {
  /** The `module` block that calls it. */
  readonly call: Json;
  readonly body: Json;
  readonly calls: ReadonlyMap<string, Json>;
  readonly blocks: ReadonlyMap<string | undefined, Json>;
}

function readModule(call: Json, body: Json): Module {
  const blocks = body
    .get("resources")
    .items()
    .map((block): [string | undefined, Json] => [block.get("address").string, block]);
  return { call, body, calls: body.get("module_calls").entries(), blocks: new Map(blocks) };
}

/** A plan's `configuration`: one tree for each module call, whose expressions are constants or lists of references. */
export class Configuration {
  readonly #byAddress = new Map<string, Module>();
  readonly #byCall = new Map<Json, Module>();

  constructor(document: Json) {
    this.#byAddress.set("", readModule(Json.ABSENT, document.get("configuration", "root_module")));
  }

  module(address: string): Module {
    let module = this.#byAddress.get(address);
    if (module === undefined) {
      const { parent, name } = callOf(address);
      const call = this.module(parent).calls.get(name) ?? Json.ABSENT;
      module = this.#byCall.get(call) ?? readModule(call, call.get("module"));
      this.#byCall.set(call, module);
      this.#byAddress.set(address, module);
    }
    return module;
  }

  block({ module, block }: Pick<Instance, "module" | "block">): Json {
    return this.module(module).blocks.get(block) ?? Json.ABSENT;
  }
}

/** Terraform follows each reference with its prefixes, down to the resource or the module instance. This leaves them out. */
export function referencesOf(expression: Json): string[] {
  return expression
    .get("references")
    .strings()
    .filter((reference, index, all) => {
      const previous = all[index - 1] ?? "";
      const next = previous.startsWith(reference) ? previous.charAt(reference.length) : "";
      const isWholeCall = reference.startsWith("module.") && stepsOf(reference).length === 2;
      return next !== "." && (next !== "[" || isWholeCall);
    });
}

/** Whether a planned block can have come from a written one, by the leaves that both know. */
function agrees(written: Json, block = Json.ABSENT, unknown = Json.ABSENT): boolean {
  return [...written.entries()].every(([name, expression]) => {
    const marks = unknown.get(name);
    if (expression.isList) {
      const [planned, nestedMarks] = [block.get(name).items(), marks.items()];
      return (
        marks.isTrue ||
        expression.items().every((nested) => planned.some((one, at) => agrees(nested, one, nestedMarks[at])))
      );
    }
    const constant = expression.get("constant_value");
    return !constant.isSet || (!marksAnything(marks) && digest(constant) === digest(block.get(name)));
  });
}

/**
 * The written block that the planned block at `index` came from, if that is certain. Dynamic blocks are
 * not in the configuration, and sets of blocks are planned in another order.
 */
export function writtenBlock(
  written: readonly Json[],
  planned: readonly Json[],
  unknown: readonly Json[],
  index: number,
  isOrdered: boolean,
): Json {
  const hasDynamic = written.length !== planned.length;
  if (!hasDynamic && (isOrdered || written.length === 1)) return written[index] ?? Json.ABSENT;
  const fits = (one: Json, at: number): boolean => agrees(one, planned[at], unknown[at]);
  const [only, ...others] = written.filter((one) => fits(one, index));
  if (only === undefined || others.length > 0) return Json.ABSENT;
  return hasDynamic && planned.some((_, at) => at !== index && fits(only, at)) ? Json.ABSENT : only;
}

/** Whether the source gives the argument a value. */
export function isWritten(expression: Json): boolean {
  return expression.isSet && (!expression.has("constant_value") || expression.get("constant_value").isSet);
}
