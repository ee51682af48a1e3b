import { braceExpand, Minimatch } from "minimatch";
import { childOf, isWithin } from "../source/paths.ts";
import { limits } from "../value/limits.ts";

export type PathTest = (path: string, isFolder?: boolean) => boolean;

/** Tests absolute paths against globs relative to `base`. A glob that matches a folder matches all that is in it. */
export function globTest(base: string, globs: readonly string[]): PathTest {
  const matchers = globs
    .map((glob) => glob.replace(/^\.?\/|^\.$/, "").replace(/\/$/, "") || "**")
    .flatMap((glob) => [glob, `${glob}/**`])
    .map((glob) => new Minimatch(glob, { dot: true, nonegate: true, nocomment: true }));
  const skip = childOf(base, "").length;
  return (path, isFolder = false) =>
    isWithin(base, path) &&
    matchers.some((matcher) => matcher.match(path.slice(skip) + (isFolder && path !== base ? "/" : "")));
}

/** What a pattern's braces stand for. One past the limit is enough to refuse it. */
export const alternativesOf = (pattern: string): string[] =>
  braceExpand(pattern, { braceExpandMax: limits.patternAlternatives + 1 });

/** Tests names against globs. An address such as `role[0]` also matches itself, brackets and all. */
export function nameTest(globs: readonly string[]): (name: string) => boolean {
  const options = { dot: true, nonegate: true, nocomment: true, noext: true, nobrace: true };
  let matchers: Minimatch[] | undefined;
  return (name) =>
    globs.includes(name) ||
    (matchers ??= globs.flatMap(alternativesOf).map((glob) => new Minimatch(glob, options))).some((matcher) =>
      matcher.match(name),
    );
}
