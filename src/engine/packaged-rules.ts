import { readRules } from "../config/rule-files.ts";
import type { RuleData } from "../config/rule-schema.ts";
import { packagePath } from "../package-path.ts";
import { absolute } from "../source/paths.ts";
import { disk } from "../source/tree.ts";

const path = absolute(packagePath("rules.d"));

/** The package's own rules.d. The build puts this value in place of the module, so that no run pays for reading it. */
export const packagedRules: readonly RuleData[] = readRules(
  { tree: disk, path, bound: disk.follow(path)?.path ?? path },
  path,
).map(({ data }) => data);
