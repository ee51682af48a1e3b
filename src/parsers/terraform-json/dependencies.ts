import type { Json } from "../../source/json/cursor.ts";
import { callOf, stepsOf, within, withoutKeys } from "./address.ts";
import { referencesOf } from "./configuration.ts";
import type { Configuration } from "./configuration.ts";
import type { Instance } from "./snapshot.ts";

function referencesIn(tree: Json): string[] {
  if (tree.has("constant_value")) return [];
  return tree.has("references") ? referencesOf(tree) : tree.members().flatMap(referencesIn);
}

const orderingOf = (block: Json): string[] => [
  ...block.get("depends_on").strings(),
  ...referencesIn(block.get("count_expression")),
  ...referencesIn(block.get("for_each_expression")),
];

/** The blocks, and the whole modules, that a planned instance waits for. Like Terraform's own graph, it ignores instance keys. */
function awaited(configuration: Configuration, instance: Instance): Set<string> {
  const reached = new Set<string>();
  const pending: (readonly [module: string, reference: string])[] = [];
  const wait = (module: string, references: readonly string[]): void => {
    for (const reference of references) pending.push([module, withoutKeys(reference)]);
  };
  const waitForBlock = (module: string, name: string): void => {
    const block = configuration.block({ module, block: name });
    wait(module, [...orderingOf(block), ...referencesIn(block.get("expressions"))]);
    for (let inner = module; inner !== ""; inner = callOf(inner).parent)
      wait(callOf(inner).parent, orderingOf(configuration.module(inner).call));
  };

  waitForBlock(withoutKeys(instance.module), instance.block);
  for (const [module, reference] of pending) {
    const names = stepsOf(reference).map(({ name }) => name);
    const [root, second = "", output] = names;
    const target = names.slice(0, root === "data" || root === "module" ? 3 : 2).join(".");
    if (reached.size === reached.add(within(module, target)).size) continue;
    if (root === "var" && module !== "") {
      wait(callOf(module).parent, referencesIn(configuration.module(module).call.get("expressions", second)));
    } else if (root === "module") {
      const child = within(module, `module.${second}`);
      const declared = configuration.module(child).body.get("outputs", output ?? "");
      wait(child, [...orderingOf(declared), ...referencesIn(declared.get("expression"))]);
      if (output === undefined)
        wait(module, referencesIn(configuration.module(child).call.get("expressions")));
    } else waitForBlock(module, target);
  }
  return reached;
}

/** `Resource.dependsOn`. A plan holds no local values, so it misses what passes through one. */
export function dependencyTest(
  configuration: Configuration,
  instance: Instance,
): (address: string) => boolean {
  let reached: readonly string[] | undefined;
  return (address) => {
    reached ??= [...instance.recorded().dependencies.strings(), ...awaited(configuration, instance)];
    const block = withoutKeys(address);
    return reached.some((one) => one === block || block.startsWith(`${one}.`));
  };
}
