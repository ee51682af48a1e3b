import { Json } from "../../source/json/cursor.ts";
import { limits } from "../../value/limits.ts";
import { callOf, stepsOf, within } from "./address.ts";
import type { Step } from "./address.ts";
import { referencesOf } from "./configuration.ts";
import type { Configuration } from "./configuration.ts";
import { marksAnything } from "./data.ts";
import type { InstanceIndex } from "./instance-index.ts";
import type { Slot } from "./slots.ts";
import type { Instance } from "./snapshot.ts";

/** An attribute, unknown until apply, that an expression may stand for. */
export interface Candidate {
  readonly instance: Instance;
  readonly path: readonly (string | number)[];
}

/** Where an expression is written: the module instance, and the resource or module block that gives `each`. */
interface Scope {
  readonly module: string;
  readonly block: Json;
}

const KNOWN_WHEN_PLANNING = new Set(["count", "path", "terraform"]);

function pathOf(steps: readonly Step[]): (string | number)[] {
  return steps.flatMap(({ name, key }) =>
    /^\[\d+\]$/.test(key) ? [name, Number(key.slice(1, -1))] : [name],
  );
}

/**
 * Follows one expression's references through variables, outputs and `each`. The expression is unknown, so
 * it stands for something unknown: references to what is known are conditions, keys or branches not taken.
 */
class Search {
  readonly found: Candidate[] = [];
  /** What the search could not see past, such as a local value, which plans do not hold. */
  deadEnd: string | undefined;

  readonly #configuration: Configuration;
  readonly #index: InstanceIndex;
  readonly #slot: Slot;
  readonly #argument: string;
  readonly #followed = new Set<string>();

  constructor(configuration: Configuration, index: InstanceIndex, slot: Slot, argument: string) {
    this.#configuration = configuration;
    this.#index = index;
    this.#slot = slot;
    this.#argument = argument;
  }

  /** `last` is the attribute that was taken of the expression's value further on. */
  expression(expression: Json, scope: Scope, last?: string): void {
    let isKey = false;
    for (const reference of referencesOf(expression)) {
      if (this.deadEnd !== undefined) return;
      const steps = stepsOf(reference);
      if (!isKey || steps[0]?.name !== "each") this.#reference(reference, steps, scope, last);
      isKey = this.#needsKey(reference, scope.module);
    }
  }

  /** Whether the reference is to all instances of a `for_each` block, so that the next one picks among them. */
  #needsKey(reference: string, module: string): boolean {
    const [first = ""] = reference.startsWith("module.")
      ? this.#index.ofCall(module, reference.slice("module.".length))
      : [this.#index.ofBlock(module, reference)[0]?.address];
    return first.endsWith('"]');
  }

  #once(module: string, what: string, last: string | undefined, follow: () => void): void {
    if (this.#followed.size >= limits.nesting * limits.choices)
      this.deadEnd = "a shorter chain of references";
    else if (this.#followed.size < this.#followed.add(`${module} ${what} ${last}`).size) follow();
  }

  #reference(reference: string, steps: readonly Step[], { module, block }: Scope, outer?: string): void {
    const [{ name: root } = { name: "" }, second = { name: "", key: "" }] = steps;
    const lastAfter = (count: number): string | undefined => outer ?? steps.slice(count).at(-1)?.name;
    if (KNOWN_WHEN_PLANNING.has(root) || reference === "each.key") return;
    if (root === "each") {
      this.#once(module, `each ${block.span?.start}`, lastAfter(2), () =>
        this.expression(block.get("for_each_expression"), { module, block: Json.ABSENT }, lastAfter(2)),
      );
    } else if (root === "var") this.#variable(module, second.name, lastAfter(2));
    else if (root === "module") this.#outputs(module, second, steps[2]?.name, lastAfter(3));
    else this.#resource(reference, module, steps, outer);
  }

  #variable(module: string, name: string, last: string | undefined): void {
    if (module === "") return;
    const call = this.#configuration.module(module).call;
    this.#once(module, `var.${name}`, last, () =>
      this.expression(call.get("expressions", name), { module: callOf(module).parent, block: call }, last),
    );
  }

  #outputs(parent: string, call: Step, output: string | undefined, last: string | undefined): void {
    const address = within(parent, `module.${call.name}${call.key}`);
    const outputs = this.#configuration.module(address).body.get("outputs");
    // A module without resources leaves no instances in the plan, but may pass values on.
    const instances = call.key === "" ? this.#index.ofCall(parent, call.name) : [];
    const modules = instances.length === 0 ? [address] : instances;
    const named = output ?? (last !== undefined && outputs.has(last) ? last : undefined);
    if (!outputs.isSet) this.deadEnd = address;
    for (const module of modules) {
      if (this.deadEnd !== undefined) return;
      for (const name of named === undefined ? outputs.entries().keys() : [named]) {
        this.#once(module, `output.${name}`, last, () =>
          this.expression(outputs.get(name, "expression"), { module, block: Json.ABSENT }, output && last),
        );
      }
    }
  }

  #resource(reference: string, module: string, steps: readonly Step[], last: string | undefined): void {
    const length = steps[0]?.name === "data" ? 3 : 2;
    const block = steps
      .slice(0, length)
      .map(({ name }) => name)
      .join(".");
    if (!this.#configuration.block({ module, block }).isSet) {
      this.deadEnd = `${within(module, block)}, which a plan does not hold`;
      return;
    }
    const key = steps[length - 1]?.key ?? "";
    const written = pathOf(steps.slice(length));
    for (const instance of this.#index.ofBlock(module, block)) {
      if (this.deadEnd !== undefined) return;
      if (key !== "" && instance.address !== within(module, block) + key) continue;
      const { values, unknown } = instance.recorded();
      const isAttribute = (name: string | undefined): boolean =>
        name !== undefined && (values.has(name) || unknown.has(name));
      const supposed = [last, this.#argument].find(
        (name) => isAttribute(name) && this.#slot.accepts.test(name ?? ""),
      );
      const path = written.length > 0 ? written : [supposed ?? this.#slot.usual];
      if (!values.isSet) continue;
      if (!isAttribute(String(path[0]))) this.deadEnd = within(module, reference);
      else if (marksAnything(unknown.get(String(path[0]))))
        this.#add({ instance, path }, within(module, reference));
    }
  }

  #add(candidate: Candidate, reference: string): void {
    const name = candidate.path.findLast((step) => typeof step === "string") ?? "";
    if (!this.#slot.accepts.test(name) || this.found.push(candidate) > limits.choices)
      this.deadEnd = reference;
  }
}

export interface Resolved {
  /** Empty unless the value is certainly made of these. */
  readonly candidates: readonly Candidate[];
  readonly deadEnd: string | undefined;
}

/** What an unknown argument of an instance may stand for. */
export function resolve(
  { configuration, index }: { readonly configuration: Configuration; readonly index: InstanceIndex },
  instance: Instance,
  expression: Json,
  slot: Slot,
  argument: string,
): Resolved {
  const search = new Search(configuration, index, slot, argument);
  search.expression(expression, { module: instance.module, block: configuration.block(instance) });
  const distinct = new Map(search.found.map((one) => [`${one.instance.address} ${one.path.join(".")}`, one]));
  return { candidates: search.deadEnd === undefined ? [...distinct.values()] : [], deadEnd: search.deadEnd };
}
