import { posix } from "node:path";
import { fileText } from "../../../source/flat-text.ts";
import { parseJson } from "../../../source/json.ts";
import type { Workspace } from "../../../source/workspace.ts";
import { elements, get, stringAt } from "../../../value/access.ts";

export const isLocalSource = (source: string): boolean => /^\.\.?(?:[/\\]|$)/.test(source);

export const resolvePath = (folder: string, path: string): string => {
  const written = path.replaceAll("\\", "/");
  const isAbsolute = /^(?:[A-Za-z]:)?\//.test(written);
  return posix.normalize(isAbsolute ? written : `${folder}/${written}`).replace(/(?<=.)\/$/, "");
};

/** One spelling for a remote source: without its protocol, user, `.git`, revision or default registry. */
function canonical(source: string): string {
  return source
    .trim()
    .replace(/\?[^/]*(?:\/[^/]+)*/, "")
    .replace(/^(?:\w+::)?(?:\w+:\/\/)?(?:[^@/]+@)?/, "")
    .replace(/^registry\.(?:terraform\.io|opentofu\.org)\//, "")
    .replace(/^([\w.-]+):/, "$1/")
    .replace(/\.git(?=\/|$)/, "")
    .replaceAll(/\/+/g, "/")
    .replace(/\/$/, "");
}

/** The folder that the config's `modules` give for a source, or for the package that holds it. */
function configuredFolder(source: string, modules: Readonly<Record<string, string>>): string | undefined {
  const wanted = canonical(source);
  const [best] = Object.entries(modules)
    .map(([key, folder]) => ({ key, known: canonical(key), folder }))
    .filter(({ key }) => !key.includes("?") || source.endsWith(key.slice(key.indexOf("?"))))
    .filter(({ known }) => `${wanted}/`.toLowerCase().startsWith(`${known}/`.toLowerCase()))
    .toSorted((left, right) => right.known.length - left.known.length || right.key.length - left.key.length);
  return best && resolvePath(best.folder, `.${wanted.slice(best.known.length)}`);
}

/** Where a source lies among the user's own files. */
export function ownFolder(workspace: Workspace, caller: string, source: string): string | undefined {
  return isLocalSource(source)
    ? resolvePath(caller, source)
    : configuredFolder(source, workspace.settings(caller).modules);
}

/** Where `terraform init` put the call with this dotted key, unless its source has changed since. */
export function downloadedFolder(
  workspace: Workspace,
  root: string,
  key: string,
  source: string,
): string | undefined {
  const manifest = workspace.read(`${root}/.terraform/modules/modules.json`);
  if (manifest === undefined) return undefined;
  const record = elements(get(parseJson(fileText(manifest)).value, "Modules")).find(
    ({ value }) =>
      stringAt(value, "Key") === key && canonical(stringAt(value, "Source") ?? "") === canonical(source),
  );
  const folder = stringAt(record?.value, "Dir");
  return folder === undefined ? undefined : resolvePath(root, folder);
}
