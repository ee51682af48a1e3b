/** The edits (insert, delete, replace, swap) between two strings, ignoring case; above `most`, some larger number. */
export function editDistance(first: string, second: string, most = Infinity): number {
  if (Math.abs(first.length - second.length) > most) return most + 1;
  const [a, b] = [first.toLowerCase(), second.toLowerCase()];
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i += 1) {
    const row = [i];
    for (let j = 1; j <= b.length; j += 1) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (previous[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (previous[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        isSwap ? (older[j - 2] ?? 0) + 1 : Infinity,
      );
    }
    if (row.every((distance) => distance > most)) return most + 1;
    [older, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}

/** The candidates within `most` edits of `name`, nearest first. */
export function nearest(
  name: string,
  candidates: Iterable<string>,
  most = Math.ceil(name.length / 3),
): string[] {
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, distance: editDistance(name, candidate, most) }))
    .filter(({ distance }) => distance <= most)
    .toSorted((left, right) => left.distance - right.distance)
    .map(({ candidate }) => candidate);
}
