import { readFileSync } from "node:fs";
import { packagePath } from "./package-path.ts";

export function version(): string {
  return /"version": "(.*?)"/.exec(readFileSync(packagePath("package.json"), "utf8"))?.[1] ?? "";
}
