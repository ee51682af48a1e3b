import { judge } from "./engine/judge.ts";
import type { Loaded } from "./engine/load.ts";
import { openRun } from "./engine/run.ts";
import type { LoadOptions } from "./engine/run.ts";
import { toResult } from "./report/result.ts";
import type { LintResult } from "./report/result.ts";

export function lint(options: LoadOptions = {}): LintResult {
  return toResult(judge(openRun(options)));
}

export function loadGraph(options: LoadOptions = {}): Loaded {
  return openRun(options);
}
