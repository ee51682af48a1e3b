/** A name in an address or reference, with the instance key after it as written: `this` and `["web"]`. */
export interface Step {
  readonly name: string;
  readonly key: string;
}

const KEY = String.raw`\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]`;
const STEP = new RegExp(String.raw`([^.[]+)((?:${KEY})*)`, "g");
const KEYS = new RegExp(KEY, "g");

export function stepsOf(address: string): Step[] {
  return [...address.matchAll(STEP)].map(([, name = "", key = ""]) => ({ name, key }));
}

/** The address of the block that an instance comes from. */
export function withoutKeys(address: string): string {
  return address.replaceAll(KEYS, "");
}

/** `module` is empty for the root. */
export function within(module: string, address: string): string {
  return module === "" ? address : `${module}.${address}`;
}

/** The module instance that calls this one, and the name of the call. */
export function callOf(module: string): { readonly parent: string; readonly name: string } {
  const steps = stepsOf(module);
  const parent = steps.slice(0, -2).map(({ name, key }) => name + key);
  return { parent: parent.join("."), name: steps.at(-1)?.name ?? "" };
}
