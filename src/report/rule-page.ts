import { existsSync, readFileSync } from "node:fs";
import { packagePath } from "../package-path.ts";
import type { Rule } from "../rules/rule.ts";

/** The rule's page as Markdown, without the markers that the docs are generated from. */
export function rulePage({ name, summary, page }: Rule): string {
  if (page !== undefined) return page;
  const path = packagePath(`docs/rules/${name}.md`);
  if (!/^[\w-]+$/.test(name) || !existsSync(path)) return `# ${name}\n\n${summary}\n`;
  return readFileSync(path, "utf8").replaceAll(/^<!--.*-->\n+/gm, "");
}
