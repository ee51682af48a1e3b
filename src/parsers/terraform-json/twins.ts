import { posix } from "node:path";
import type { Workspace } from "../../source/workspace.ts";
import { groupBy } from "../../value/group.ts";
import type { Snapshot } from "./snapshot.ts";

const SOURCE_NAME = /\.(?:tf|tofu)(?:\.json)?$/;
const DECLARATION = /^[ \t]*(?:resource[ \t]+"?([\w-]+)"?|module)[ \t]+"?([\w-]+)/gm;

/** What a root module declares itself: `aws_iam_role.ci`, `module.eks`. */
type Outline = ReadonlySet<string>;

function outlineOf({ instances }: Snapshot): Outline {
  const managed = instances.filter(({ type }) => !type.startsWith("data."));
  return new Set(managed.map(({ module, block }) => /^module\.[^.[]+/.exec(module)?.[0] ?? block));
}

function sourceOutline(workspace: Workspace, paths: readonly string[], wanted: readonly Outline[]): Outline {
  const blocks = paths.flatMap((path) => {
    const source = workspace.read(path)?.text ?? "";
    if (!path.endsWith(".json"))
      return [...source.matchAll(DECLARATION)].map(([, type = "module", name]) => `${type}.${name}`);
    const keys = new Set(source.match(/[\w-]+(?="\s*:)/g));
    return wanted.flatMap((outline) =>
      [...outline].filter((block) => block.split(".").every((key) => keys.has(key))),
    );
  });
  return new Set(blocks);
}

function resemble(first: Outline, second: Outline): boolean {
  const [fewer, more] = first.size < second.size ? [first, second] : [second, first];
  return fewer.size > 0 && [...fewer].filter((block) => more.has(block)).length * 2 >= fewer.size;
}

/**
 * `Deployment.twins` for each snapshot. Nothing in one says where it was made, and people keep it anywhere,
 * so it counts as a picture of the source that it lies beside and of every root with much the same blocks.
 */
export function twinsOf(workspace: Workspace, snapshots: readonly Snapshot[]): Set<string>[] {
  const outlines = snapshots.map(outlineOf);
  const sources = workspace.files.filter((path) => SOURCE_NAME.test(path));
  const roots = [
    ...snapshots.map(({ file }, index) => ({
      root: file.path,
      outline: outlines[index] ?? new Set<string>(),
    })),
    ...[...groupBy(sources, (path) => posix.dirname(path))].map(([root, paths]) => ({
      root,
      outline: sourceOutline(workspace, paths, outlines),
    })),
  ];
  return roots.slice(0, snapshots.length).map((own) => {
    const isTwin = ({ root, outline }: typeof own): boolean =>
      root !== own.root && (root === posix.dirname(own.root) || resemble(own.outline, outline));
    return new Set(roots.filter(isTwin).map(({ root }) => root));
  });
}
