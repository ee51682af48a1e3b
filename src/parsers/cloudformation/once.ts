import { limits } from "../../value/limits.ts";

const PENDING = Symbol("pending");
/** Counted across all tables, since they call each other. */
let depth = 0;

/** Results by name, each computed once. */
export class Once<T> {
  readonly #known = new Map<string, T | typeof PENDING>();

  /** What depends on itself, or on too long a chain, gets `otherwise`. */
  get(key: string, compute: () => T, otherwise: () => T): T {
    const before = this.#known.get(key);
    if (before === PENDING || (before === undefined && depth >= limits.nesting)) return otherwise();
    if (before !== undefined) return before;
    this.#known.set(key, PENDING);
    depth += 1;
    try {
      const result = compute();
      this.#known.set(key, result);
      return result;
    } finally {
      depth -= 1;
    }
  }
}
