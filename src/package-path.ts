import { join } from "node:path";

/** The path of a file shipped in the package. This module and the bundles both lie one folder below its root. */
export function packagePath(relative: string): string {
  return join(import.meta.dirname, "..", relative);
}
