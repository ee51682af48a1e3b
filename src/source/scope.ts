import { basename, dirname } from "node:path";
import { UsageError } from "./errors.ts";
import { absolute, ancestry, childOf, isWithin } from "./paths.ts";
import type { Tree } from "./tree.ts";

export const STDIN_NAME = "<stdin>";

/** A folder whose files are read. */
export interface Root {
  readonly folder: string;
  /** The top of its git repository, or else the folder itself. Nothing outside it is read. */
  readonly repository: string;
  /** `linted`: named by the user. `around`: read for the sake of a named file. `context`: never reported on. */
  readonly purpose: "linted" | "around" | "context";
  /** Its subfolders are left out. */
  readonly shallow?: boolean;
}

/** What the command line asks to read. Paths are absolute and hold no links. */
export interface Scope {
  readonly cwd: string;
  readonly roots: readonly Root[];
  /** Files that are read even if git ignores them. */
  readonly named: ReadonlyMap<string, "linted" | "context">;
  /** The repository of the first path, which report formats and `--since` refer to. */
  readonly repository: string;
}

export function gitRootOf(tree: Tree, folder: string): string | undefined {
  return ancestry(folder).find((step) => tree.follow(childOf(step, ".git")) !== undefined);
}

/** A change can commit a link at any path that a fixed command line names. `target` is where `given` leads. */
export function refuseEscape(tree: Tree, cwd: string, given: string, target: string): void {
  const written = absolute(cwd, given);
  const home = target === written ? undefined : gitRootOf(tree, cwd);
  if (home === undefined || !isWithin(home, written)) return;
  if (!isWithin(home, target) || isWithin(childOf(home, ".git"), target))
    throw new UsageError(`${given} is a link that leads outside its repository; name its target instead`);
}

function locate(tree: Tree, cwd: string, given: string): { path: string; isFolder: boolean } {
  const written = absolute(cwd, given);
  const found = tree.follow(written);
  if (found === undefined) throw new UsageError(`${given}: no such file or folder`);
  if (found.kind === "other")
    throw new UsageError(`${given} is neither a file nor a folder; pipe it in, and pass - as the path`);
  refuseEscape(tree, cwd, given, found.path);
  if (found.kind === "folder") return { path: found.path, isFolder: true };
  // A link to a file keeps its own place, which decides the Terraform module that it belongs to.
  const folder = tree.follow(dirname(written))?.path ?? dirname(written);
  const isInRepository = isWithin(gitRootOf(tree, folder) ?? folder, found.path);
  return { path: isInRepository ? childOf(folder, basename(written)) : found.path, isFolder: false };
}

/** Outside git, the working directory stands for the repository of the files below it. */
function rootAround(tree: Tree, cwd: string, file: string): Root {
  const folder = gitRootOf(tree, dirname(file)) ?? (isWithin(cwd, file) ? cwd : undefined);
  if (folder !== undefined) return { folder, repository: folder, purpose: "around" };
  return { folder: dirname(file), repository: dirname(file), purpose: "around", shallow: true };
}

export function resolveScope(
  tree: Tree,
  workingDirectory: string,
  paths: readonly string[],
  context: readonly string[],
): Scope {
  const cwd = tree.follow(absolute(workingDirectory))?.path ?? absolute(workingDirectory);
  const roots = new Map<string, Root>();
  const named = new Map<string, "linted" | "context">();
  const add = (root: Root): void => void roots.set(`${root.purpose} ${root.folder}`, root);
  const addPath = (given: string, purpose: "linted" | "context"): void => {
    if (given === "-") {
      named.set(childOf(cwd, STDIN_NAME), purpose);
      return;
    }
    const { path, isFolder } = locate(tree, cwd, given);
    if (isFolder) add({ folder: path, repository: gitRootOf(tree, path) ?? path, purpose });
    else if (!named.has(path)) {
      named.set(path, purpose).set(tree.follow(path)?.path ?? path, purpose);
      if (purpose === "linted") add(rootAround(tree, cwd, path));
    }
  };
  for (const path of paths) addPath(path, "linted");
  // The neighbours of a stray file, such as a plan in /tmp, are read only if there is nothing better.
  const strays = [...roots].filter(([, { shallow }]) => shallow === true);
  if (strays.length < roots.size) for (const [key] of strays) roots.delete(key);
  const first = [...roots.values()][0]?.folder ?? cwd;
  const repository = gitRootOf(tree, first) ?? (isWithin(cwd, first) ? cwd : first);
  for (const path of context) addPath(path, "context");
  return { cwd, roots: [...roots.values()], named, repository };
}

/** Whether findings at this path are the user's concern. The innermost folder decides. */
export function isLinted({ roots, named }: Scope, path: string): boolean {
  if (named.has(path)) return named.get(path) === "linted";
  const around = roots.filter(({ folder, purpose }) => purpose !== "around" && isWithin(folder, path));
  return around.toSorted((a, b) => b.folder.length - a.folder.length)[0]?.purpose === "linted";
}
