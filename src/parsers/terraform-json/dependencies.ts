import { get } from "../../value/access.ts";
import type { Value } from "../../value/value.ts";
import { callOf, stepsOf, within, withoutKeys } from "./address.ts";
import { referencesOf } from "./configuration.ts";
import type { Configuration } from "./configuration.ts";
import { has, membersOf, stringsOf } from "./data.ts";
import type { Instance } from "./snapshot.ts";

function referencesIn(tree: Value | undefined): string[] {
  if (tree === undefined || has(tree, "constant_value")) return [];
  return has(tree, "references") ? referencesOf(tree) : membersOf(tree).flatMap(referencesIn);
}

const orderingOf = (block: Value | undefined): string[] => [
  ...stringsOf(get(block, "depends_on")),
  ...referencesIn(get(block, "count_expression")),
  ...referencesIn(get(block, "for_each_expression")),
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
    wait(module, [...orderingOf(block), ...referencesIn(get(block, "expressions"))]);
    for (let inner = module; inner !== ""; inner = callOf(inner).parent)
      wait(callOf(inner).parent, orderingOf(configuration.call(inner)));
  };

  waitForBlock(withoutKeys(instance.module), instance.block);
  for (const [module, reference] of pending) {
    const names = stepsOf(reference).map(({ name }) => name);
    const [root, second = "", output] = names;
    const target = names.slice(0, root === "data" || root === "module" ? 3 : 2).join(".");
    if (reached.size === reached.add(within(module, target)).size) continue;
    if (root === "var" && module !== "") {
      wait(callOf(module).parent, referencesIn(get(configuration.call(module), "expressions", second)));
    } else if (root === "module") {
      const child = within(module, `module.${second}`);
      const declared = get(configuration.module(child), "outputs", output ?? "");
      wait(child, [...orderingOf(declared), ...referencesIn(get(declared, "expression"))]);
      if (output === undefined) wait(module, referencesIn(get(configuration.call(child), "expressions")));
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
    reached ??= instance.recorded().dependencies ?? [...awaited(configuration, instance)];
    const block = withoutKeys(address);
    return reached.some((one) => one === block || block.startsWith(`${one}.`));
  };
}
