import { Minimatch } from "minimatch";
import { childOf, isWithin } from "../source/paths.ts";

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
