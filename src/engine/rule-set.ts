import { configError } from "../config/parse.ts";
import { namedRules, readRules, repositoryFolders } from "../config/rule-files.ts";
import type { RuleFile } from "../config/rule-files.ts";
import { packagePath } from "../package-path.ts";
import { toRule } from "../rules/custom/index.ts";
import { rules } from "../rules/index.ts";
import type { Rule } from "../rules/rule.ts";
import { absolute } from "../source/paths.ts";
import type { Scope } from "../source/scope.ts";
import { disk } from "../source/tree.ts";
import type { Tree } from "../source/tree.ts";
import { spanAt } from "../value/access.ts";

let packaged: readonly RuleFile[] | undefined;

function packagedRules(): readonly RuleFile[] {
  const path = absolute(packagePath("rules.d"));
  return (packaged ??= readRules({ tree: disk, path, bound: disk.follow(path)?.path ?? path }, path));
}

/** The rules in code, then those of the package's rules.d, of the repository's, and of the `named` folders. */
export function ruleSet(scope: Scope, tree: Tree, configTree: Tree, named: readonly string[]): Rule[] {
  const { cwd } = scope;
  const own = [
    ...repositoryFolders(tree, configTree, scope).flatMap((folder) => readRules(folder, cwd)),
    ...named.flatMap((given) => namedRules(tree, configTree, cwd, given)),
  ];
  // A packaged rule has its page in the docs.
  const all = [...rules, ...packagedRules().map((each) => ({ ...toRule(each), page: undefined }))];
  const seen = new Set(packagedRules().map(({ data }) => JSON.stringify(data)));
  for (const each of own) {
    const { file, data, value } = each;
    if (seen.size === seen.add(JSON.stringify(data)).size) continue;
    if (all.some(({ name }) => name === data.name))
      throw configError(cwd, file, spanAt(value, "name"), `another rule is named ${data.name}`);
    all.push(toRule(each));
  }
  return all;
}
