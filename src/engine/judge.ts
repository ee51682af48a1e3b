import { configError, suggestion } from "../config/parse.ts";
import { unreadableFile } from "../rules/input/unreadable-file.ts";
import type { Rule } from "../rules/rule.ts";
import { isLinted } from "../source/scope.ts";
import type { Site } from "../source/site.ts";
import { spanAt } from "../value/access.ts";
import type { Span } from "../value/span.ts";
import { check } from "./check.ts";
import type { Fault } from "./check.ts";
import { identify } from "./fingerprint.ts";
import type { Identified } from "./fingerprint.ts";
import type { Run } from "./run.ts";

export interface Judged {
  readonly run: Run;
  /** Unsuppressed, in the order of their places. */
  readonly findings: readonly Identified[];
  readonly failures: readonly string[];
}

function checkRuleNames(run: Run): void {
  const names = run.rules.map(({ name }) => name);
  for (const { data, file, value } of run.configs) {
    const unknown = Object.keys(data.rules ?? {}).find((name) => !names.includes(name));
    if (unknown === undefined) continue;
    const message = `unknown rule "${unknown}"; ${suggestion(unknown, names, "`iam-lint rules` lists the names")}`;
    throw configError(run.scope.cwd, file, spanAt(value, "rules", unknown), message);
  }
}

/** Whether something with these ends belongs in the report. A deployment answers for the modules that it calls. */
export function isShown(run: Run, main: Span, others: readonly Span[], sites: readonly Site[]): boolean {
  const ends = [main, ...others, ...sites.map(({ span }) => span)].map(({ file }) => file.path);
  if (!run.isExcluded(main.file.path)) ends.push(...sites.map(({ deployment }) => deployment.root));
  return ends.some((path) => isLinted(run.scope, path) && !run.isExcluded(path));
}

/** The fault at the level that the config gives its rule, or nothing if that is off. */
function configured(run: Run, fault: Fault): Fault[] {
  const level = run.configOf(fault.at.span.file.path)?.data.rules?.[fault.rule.name] ?? fault.level;
  if (level === "off") return [];
  return [{ ...fault, level: level === "error" && !fault.proven ? "warning" : level }];
}

/** Runs the rules over a loaded run, and applies its config. `rules` replaces those of the same name. */
export function judge(run: Run, rules: readonly Rule[] = []): Judged {
  checkRuleNames(run);
  const all = [...new Map([...run.rules, ...rules].map((rule) => [rule.name, rule])).values()];
  const checked = all.map((rule) => {
    run.workspace.tick("checking");
    return check(run.graph, [rule]);
  });
  // Values are evaluated on demand, so a rule may be the first to meet an unreadable file.
  checked.push(check(run.graph, [unreadableFile([...run.workspace.unreadable.values()])]));
  const faults = checked.flatMap((result) => result.faults).flatMap((fault) => configured(run, fault));
  const findings = identify(faults).filter(({ at, related, sites }) =>
    isShown(
      run,
      at.span,
      related.map(({ span }) => span),
      sites,
    ),
  );
  return { run, findings, failures: [...run.failures, ...checked.flatMap((result) => result.failures)] };
}
