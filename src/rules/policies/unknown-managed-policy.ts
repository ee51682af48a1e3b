import { catalogueDate, managedPolicy, managedPolicyNames } from "../../iam/catalogue.ts";
import type { Site } from "../../source/site.ts";
import { nameOf } from "../../source/site.ts";
import { texts } from "../../value/access.ts";
import { nearest } from "../../value/nearest.ts";
import type { Truth } from "../../value/truth.ts";
import type { Value } from "../../value/value.ts";
import type { Report, Rule } from "../rule.ts";
import { inspect, isWhole } from "./analysis/inspect.ts";
import type { Diagnosis } from "./analysis/inspect.ts";

function unknown(arn: string): Diagnosis | undefined {
  const [, partition, path, name] = /^arn:([^:]*):iam::aws:policy(\/(?:.*\/)?)([^/]+)$/.exec(arn) ?? [];
  if (path === undefined || name === undefined || !isWhole(path + name) || name.includes("${"))
    return undefined;
  const arnOf = (policy: string): string =>
    `arn:${partition}:iam::aws:policy${managedPolicy(policy)?.path}${policy}`;
  const known = managedPolicy(name);
  if (known?.successor !== undefined) {
    return {
      says: `${name}, which AWS has withdrawn`,
      label: "it can no longer be attached",
      help: `use ${arnOf(known.successor)}`,
    };
  }
  if (known !== undefined) {
    if (known.path === path) return undefined;
    return {
      says: `${name} under the path ${path}, but its path is ${known.path}`,
      label: "the path is part of the ARN",
      help: `write ${arnOf(known.name)}`,
    };
  }
  const [meant] = nearest(name, managedPolicyNames(), Math.ceil(name.length / 4));
  return {
    says: `${name}, which is not an AWS managed policy`,
    label: "no such policy",
    help:
      meant === undefined
        ? `put your account in the ARN of a policy of your own; AWS's are known up to ${catalogueDate()}`
        : `did you mean ${arnOf(meant)}?`,
  };
}

function reportsAt(site: Site, verb: string, arns: Value | undefined, guard: Truth = true): Report[] {
  return inspect(texts(arns, guard), unknown).map((flaw) => ({
    sites: [site],
    message: `${nameOf(site)} ${verb} ${flaw.says}`,
    help: flaw.help,
    at: { span: flaw.span, message: flaw.label },
    guard: flaw.guard,
    when: flaw.when,
    detail: flaw.says.split(/[ ,]/)[0],
  }));
}

export const unknownManagedPolicy: Rule = {
  name: "unknown-managed-policy",
  level: "warning",
  concern: "validity",
  summary: "An ARN names an AWS managed policy that does not exist at that path.",
  *check(graph) {
    for (const { site, policy, guard } of graph.facts("attachment")) {
      if (!("statements" in policy)) yield* reportsAt(site, "attaches", policy, guard);
    }
    for (const { site, boundary } of graph.facts("identity"))
      yield* reportsAt(site, "is bounded by", boundary);
  },
};
