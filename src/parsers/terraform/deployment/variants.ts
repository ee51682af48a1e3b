import { posix } from "node:path";
import type { DeploymentSettings } from "../../../config/settings.ts";
import type { Workspace } from "../../../source/workspace.ts";
import { append, groupBy } from "../../../value/group.ts";
import type { SourceFile } from "../../../value/span.ts";
import { hasDefault } from "../instance/variables.ts";
import { isConfiguration, isDownloaded } from "../module/library.ts";
import type { Library } from "../module/library.ts";
import type { Module } from "../module/module.ts";
import type { Contents } from "../module/section.ts";

export interface VarFile {
  readonly file: SourceFile;
  readonly body: Contents;
  /** Only its name and content suggest that it is meant for the root. */
  readonly isGuessed?: boolean;
}

/** One set of inputs that a root is deployed with. */
export interface Variant {
  readonly name?: string | undefined;
  /** The environment that its files are named after: `prod`. */
  readonly environment?: string | undefined;
  /** Later ones win. */
  readonly files: readonly VarFile[];
  /** Variables that a file outside `files` may set as well. */
  readonly contested: ReadonlySet<string>;
  readonly configured?: DeploymentSettings | undefined;
}

const VAR_FILE = /\.tfvars(?:\.json)?$/;
const AUTOMATIC = /(?:^terraform|\.auto)\.tfvars(?:\.json)?$/;
const NOT_INPUTS = /(?:^|[._/-])(?:backend|examples?|samples?|templates?)(?:[._/-]|$)/i;
const SHARED = /^_?(?:common|globals?|shared|base|defaults?|all|secrets?|tags)$/i;
const ENVIRONMENT =
  /(?:^|[._-])(?:dev|develop(?:ment)?|test(?:ing)?|qa|uat|int|integration|stag(?:e|ing)|stg|(?:pre|non)-?prod(?:uction)?|prod(?:uction)?|prd|live|sandbox|demo|ephemeral)\d*(?:[._-]|$)/i;

const stemOf = (path: string): string => posix.basename(path).replace(/(?:\.auto)?\.tfvars(?:\.json)?$/, "");
const folderNameOf = (path: string): string => posix.basename(posix.dirname(path));
const namesIn = ({ body }: VarFile): string[] => [...body.attributes.keys()];
const isShared = ({ file }: VarFile): boolean => SHARED.test(stemOf(file.path));

/** Finds the variable files of each root, and how they combine. */
export class Variants {
  readonly #workspace: Workspace;
  readonly #library: Library;
  /** By module folder: the files in it, or in folders below it that hold no module. */
  readonly #own = new Map<string, string[]>();
  /** By the nearest folder above them that holds any module: the files that lie in no module's folder. */
  readonly #apart = new Map<string, string[]>();

  constructor(workspace: Workspace, library: Library) {
    this.#workspace = workspace;
    this.#library = library;
    const files = workspace.files.filter((path) => !isDownloaded(path));
    const modules = new Set(
      files.filter((path) => isConfiguration(posix.basename(path))).map((path) => posix.dirname(path)),
    );
    const above = new Set([...modules].flatMap(ancestors));
    for (const path of files.filter((each) => VAR_FILE.test(each))) {
      const home = ancestors(path).find((folder) => modules.has(folder) || above.has(folder)) ?? "";
      append(modules.has(home) ? this.#own : this.#apart, home, path);
    }
  }

  #read(paths: readonly string[]): VarFile[] {
    return paths.flatMap((path) => {
      const file = this.#workspace.read(path);
      return file === undefined ? [] : [{ file, body: this.#library.parse(file, "variables") }];
    });
  }

  /** What Terraform loads unasked, in its order. Files that git ignores are not the repository's word. */
  #automatic(folder: string): VarFile[] {
    const paths = (this.#own.get(folder) ?? []).filter(
      (path) => posix.dirname(path) === folder && AUTOMATIC.test(posix.basename(path)),
    );
    return this.#read([
      ...paths.filter((path) => !path.includes(".auto.tfvars")),
      ...paths.filter((path) => path.includes(".auto.tfvars")),
    ]);
  }

  #candidates(root: Module, paths: readonly string[]): VarFile[] {
    const inputs = paths.filter((path) => !NOT_INPUTS.test(posix.relative(root.folder, path)));
    return this.#read(inputs).filter(
      (each) => each.body.incomplete || namesIn(each).some((name) => root.variables.has(name)),
    );
  }

  /** Files kept apart from every module are the root's if they are named after it, or give it what it requires. */
  #guessed(root: Module, candidates: readonly VarFile[]): VarFile[] {
    const name = posix.basename(root.folder);
    const required = [...root.variables].filter(([, variable]) => !hasDefault(variable)).map(([key]) => key);
    const isGeneral = ({ file }: VarFile): boolean =>
      SHARED.test(stemOf(file.path)) || ENVIRONMENT.test(stemOf(file.path));
    const named = candidates.filter(
      ({ file }) => stemOf(file.path) === name || folderNameOf(file.path) === name,
    );
    const general = candidates.filter(
      (each) =>
        !named.includes(each) &&
        isGeneral(each) &&
        (named.length > 0 ? isShared(each) : required.some((key) => each.body.attributes.has(key))),
    );
    return [...general, ...named].map((each) => ({ ...each, isGuessed: true }));
  }

  of(root: Module): Variant[] {
    const { folder } = root;
    const automatic = this.#automatic(folder);
    const configured = this.#workspace
      .settings(folder)
      .deployments.filter((deployment) => deployment.root === folder);
    if (configured.length > 0) {
      return configured.map((each) => ({
        name:
          [each.workspace ?? [], each.varFiles.map((path) => posix.relative(folder, path))]
            .flat()
            .join(", ") || undefined,
        environment: each.workspace,
        files: [...automatic, ...this.#read(each.varFiles)],
        contested: new Set(),
        configured: each,
      }));
    }
    const isLoaded = (path: string): boolean =>
      posix.dirname(path) === folder && AUTOMATIC.test(posix.basename(path));
    const own = this.#candidates(
      root,
      (this.#own.get(folder) ?? []).filter((path) => !isLoaded(path)),
    );
    const repository = this.#workspace.rootOf(folder);
    const homes = ancestors(folder).filter((home) => home.length >= repository.length);
    const apart = this.#candidates(
      root,
      homes.flatMap((home) => [...(this.#apart.get(home) ?? [])]),
    );
    const chosen = own.length > 0 ? own : this.#guessed(root, apart);
    const unplaced = apart.filter(({ file }) => !chosen.some((each) => each.file === file)).flatMap(namesIn);
    const variants = combine(folder, chosen);
    return (variants.length === 0 ? [{ files: [] }] : variants).map((variant) => {
      const set = new Set(variant.files.flatMap(namesIn));
      // A file that shares no variable with these may be given beside them rather than in their place.
      const beside = chosen.filter((each) => !namesIn(each).some((name) => set.has(name))).flatMap(namesIn);
      return {
        ...variant,
        files: [...automatic, ...variant.files],
        contested: new Set([...unplaced, ...beside]),
      };
    });
  }
}

function ancestors(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

/** A folder that is named after an environment is one variant, and any other file is one, over the shared files. */
function combine(root: string, files: readonly VarFile[]): Omit<Variant, "contested">[] {
  const isByFolder = ({ file: { path } }: VarFile): boolean =>
    posix.dirname(path) !== root && ENVIRONMENT.test(folderNameOf(path));
  const shared = files.filter((each) => isShared(each) && !isByFolder(each));
  const specific = files.filter((each) => !shared.includes(each));
  const groups = groupBy(specific, (each) =>
    isByFolder(each) ? posix.dirname(each.file.path) : each.file.path,
  );
  if (groups.size === 0) return shared.length === 0 ? [] : [{ files: shared }];
  return [...groups].flatMap(([path, group]) => {
    const base = [...shared, ...group.filter(isShared)];
    const rest = group.filter((each) => !isShared(each));
    const names = rest.flatMap(namesIn);
    const environment = stemOf(path);
    // Files that set one variable are alternatives, such as the regions of an environment.
    if (new Set(names).size === names.length)
      return [{ name: posix.relative(root, path), environment, files: [...base, ...rest] }];
    return rest.map((each) => ({
      name: posix.relative(root, each.file.path),
      environment,
      files: [...base, each],
    }));
  });
}
