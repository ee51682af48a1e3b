import type { Fact } from "../../graph/facts.ts";
import type { IdentityType } from "../../graph/facts/iam.ts";
import { iamArn } from "../../iam/arn.ts";
import { readPolicy } from "../../iam/policy.ts";
import { nameOf } from "../../source/site.ts";
import type { Site } from "../../source/site.ts";
import { fromData, record } from "../../value/access.ts";
import { optional } from "../../value/choice.ts";
import { show, text } from "../../value/text.ts";
import { open } from "../../value/truth.ts";
import type { Truth } from "../../value/truth.ts";
import { list } from "../../value/value.ts";
import type { Dict, Text, Value } from "../../value/value.ts";

/** A role or user that a tool makes from its own configuration. */
export interface Generated {
  readonly type: IdentityType;
  readonly name: Text;
  readonly path?: Text | undefined;
  readonly guard?: Truth | undefined;
  readonly trustStatements?: readonly Value[] | undefined;
  readonly boundary?: Value | undefined;
}

export interface Made {
  readonly site: Site;
  readonly holder: { readonly type: IdentityType; readonly reference: Text };
  readonly facts: readonly Fact[];
}

export function documentOf(statements: readonly Value[], span?: Value["span"]): Dict {
  return record({ Version: text("2012-10-17"), Statement: list(statements, span) }, span);
}

export function trustingServices(
  services: readonly string[],
  actions: readonly string[] = ["sts:AssumeRole"],
): Value {
  return fromData({ Effect: "Allow", Action: actions, Principal: { Service: services } });
}

export function generatedIdentity(
  from: Site,
  { type, name, path, guard = true, trustStatements, boundary }: Generated,
): Made {
  const suffix = ` (${type} ${show(name)})`;
  const site: Site = { ...from, address: from.address + suffix, title: nameOf(from) + suffix, guard };
  const ref = { deployment: site.deployment.id, address: site.address, type, attribute: "arn" };
  const arn = { ...iamArn(type, site.account, name, path), ref };
  const trust = trustStatements && readPolicy(documentOf(trustStatements));
  return {
    site,
    holder: { type, reference: arn },
    facts: [{ kind: "identity", site, type, name, arn, trust, boundary, generated: true }],
  };
}

/** The tool's own policy for an identity. It differs between versions, and never has an action of STS. */
export function builtInPolicy({ site, holder }: Made, tool: string): Fact {
  const statement = fromData({ Effect: "Allow", NotAction: "sts:*", Resource: "*" });
  const policy = readPolicy(documentOf([optional(open(`the policy that ${tool} generates`), statement)]));
  return { kind: "attachment", site, holder, policy };
}
