import { groupBy } from "../../value/group.ts";
import { stepsOf, within } from "./address.ts";
import type { Instance, Snapshot } from "./snapshot.ts";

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
