/** Computes a value when it is first asked for. */
export function once<T extends object>(compute: () => T): () => T {
  let result: T | undefined;
  return () => (result ??= compute());
}

/** The value under a key, made when it is first asked for. */
export function cached<Key, T>(cache: Map<Key, T>, key: Key, make: () => T): T {
  const known = cache.get(key) ?? make();
  cache.set(key, known);
  return known;
}

/** Makes a function whose result is computed once for each object, and lives as long as that object. */
export function perObject<Key extends object, T extends object>(compute: (key: Key) => T): (key: Key) => T {
  const results = new WeakMap<Key, T>();
  return (key) => {
    const result = results.get(key) ?? compute(key);
    results.set(key, result);
    return result;
  };
}
