import { join } from "node:path";
import { filesIn } from "../support/index.ts";

/** Terraform, CloudFormation, Kubernetes and a workflow, in one account. */
export const SHOP = Object.fromEntries(
  Object.entries(filesIn(join(import.meta.dirname, "shop"))).map(([path, bytes]) => [path, String(bytes)]),
);

/** The files with each text replaced, which must be there. */
export function edited(files: Record<string, string>, ...edits: [from: string, to: string][]) {
  const result = { ...files };
  for (const [from, to] of edits) {
    const paths = Object.keys(result).filter((path) => result[path]?.includes(from));
    if (paths.length === 0) throw new Error(`no file holds ${from}`);
    for (const path of paths) result[path] = result[path]?.replaceAll(from, () => to) ?? "";
  }
  return result;
}
