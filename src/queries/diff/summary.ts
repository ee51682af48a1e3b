// Gained or lost permissions in a few words, and how much they matter.
import type { Action } from "../../iam/catalogue.ts";
import { plural } from "../../report/escape.ts";
import { isSensitive, managesPermissions, worstOf, writes } from "../../rules/policies/analysis/power.ts";
import { groupBy } from "../../value/group.ts";
import { series, unique } from "../wording.ts";
import { NAMED_UP_TO } from "./action-classes.ts";
import type { Excess } from "./excess.ts";

export interface Permissions {
  /** `14 write actions on s3, such as s3:PutObject, on arn:aws:s3:::assets/*`. */
  readonly summary: string;
  /** All of a service's are given as `s3:*`, and all of AWS's as `*`. */
  readonly actions: readonly string[];
  readonly exceptActions: readonly string[];
  readonly resources: readonly string[];
  readonly except: readonly string[];
  readonly conditions: readonly string[];
  readonly assumes: readonly string[];
  readonly needs: readonly string[];
}

export const RISK = {
  administrator: 100,
  permissions: 70,
  sensitive: 50,
  write: 40,
  unknown: 30,
  read: 15,
} as const;

function levelOf(action: Action): "permission-management" | "write" | "tagging" | "read" | "unlisted" {
  if (action.accessLevels.length === 0) return "unlisted";
  if (managesPermissions(action)) return "permission-management";
  if (writes(action) || action.accessLevels.includes("Permissions management")) return "write";
  return action.accessLevels.includes("Tagging") ? "tagging" : "read";
}

function riskOfAction(action: Action): number {
  const level = levelOf(action);
  if (level === "permission-management") return RISK.permissions;
  if (isSensitive(action)) return RISK.sensitive;
  return level === "write" ? RISK.write : level === "unlisted" ? RISK.unknown : RISK.read;
}

function wordsFor({ actions, patterns, exceptActions }: Excess): string {
  if (patterns[0] === "*")
    return exceptActions.length === 0 ? "every action" : `every action but ${series(exceptActions)},`;
  const worst = worstOf(actions);
  if (patterns.length <= NAMED_UP_TO)
    return series(unique([...worst.filter((name) => patterns.includes(name)), ...patterns]), NAMED_UP_TO);
  const byLevel = groupBy(actions, levelOf);
  const counts = (["permission-management", "write", "tagging", "read", "unlisted"] as const).flatMap(
    (level) => (byLevel.has(level) ? `${byLevel.get(level)?.length} ${level}` : []),
  );
  const services = unique(
    [...worst, ...actions.map(({ name }) => name)].map((name) => name.split(":")[0] ?? ""),
  );
  const examples = unique([...worst.slice(0, 2), ...actions.slice(0, 2).map(({ name }) => name)]).slice(0, 2);
  const where = services.length > NAMED_UP_TO ? plural(services.length, "service") : series(services);
  return `${series(counts, 5)} actions of ${where} (${examples.join(", ")}, …)`;
}

export const isNearlyEverything = ({ patterns, resources }: Excess): boolean =>
  patterns[0] === "*" && resources.includes("*");

export interface Summarised {
  readonly permissions: Permissions;
  readonly risk: number;
}

/** `otherwise` introduces the conditions under which the other revision allows the same. */
export function summarise(excess: Excess, otherwise: string): Summarised {
  const { actions, patterns, resources, except, conditions, otherConditions, assumes, needs } = excess;
  const isEverywhere = resources.includes("*");
  const summary = [
    `${wordsFor(excess)} on ${isEverywhere ? "any resource" : series(resources, 2)}`,
    ...(except.length === 0 ? [] : [`other than ${series(except, 2)}`]),
    ...conditions.slice(0, 2),
    ...(conditions.length > 2 ? [`under ${plural(conditions.length - 2, "further condition")}`] : []),
    ...(otherConditions.length === 0 ? [] : [`${otherwise} only ${series(otherConditions, 1, "or")}`]),
    ...(needs.length === 0 ? [] : [`depending on ${series(needs, 2)}`]),
  ].join(", ");
  const level = isNearlyEverything(excess)
    ? RISK.administrator
    : actions.reduce((most, action) => Math.max(most, riskOfAction(action)), 0);
  return {
    permissions: {
      summary,
      actions: patterns,
      exceptActions: excess.exceptActions,
      resources,
      except,
      conditions,
      assumes,
      needs,
    },
    risk: level + (isEverywhere ? 5 : 0) - (conditions.length + needs.length > 0 ? 5 : 0),
  };
}
