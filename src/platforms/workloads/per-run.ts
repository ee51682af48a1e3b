import type { Surroundings } from "../platform.ts";

/** Makes a look at the whole run that is taken once, however many resources ask for it. */
export function perRun<T extends object>(compute: (around: Surroundings) => T): (around: Surroundings) => T {
  const results = new WeakMap<Surroundings, T>();
  return (around) => {
    const result = results.get(around) ?? compute(around);
    results.set(around, result);
    return result;
  };
}
