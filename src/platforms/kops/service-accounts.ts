import type { Fact } from "../../graph/facts.ts";
import { iamArn } from "../../iam/arn.ts";
import type { Resource } from "../../parsers/resource.ts";
import { asText, collect, get, record, spanAt } from "../../value/access.ts";
import { concat, outline, show, template, text } from "../../value/text.ts";
import { dict, hole } from "../../value/value.ts";
import type { Single, Text, Value } from "../../value/value.ts";
import { generatedIdentity } from "../iam/generated.ts";
import { objectName, tokenCaller } from "../workloads/service-account.ts";
import { defectFact, externalPolicyFacts, statementFacts } from "./instance-roles.ts";
import { roleName } from "./names.ts";

const PLACE = "iam.serviceAccountExternalPermissions";

function trustStatement(cluster: Resource, namespace: Text, name: Text): Value {
  const issuer = concat([hole("the cluster's issuer", `issuer:${cluster.deployment.id}:${cluster.address}`)]);
  const subject = { ...template`system:serviceaccount:${namespace}:${name}`, span: name.span };
  return record({
    Effect: text("Allow"),
    Action: text("sts:AssumeRoleWithWebIdentity"),
    Principal: record({ Federated: iamArn("oidc-provider", cluster.account, issuer) }),
    Condition: record({ StringLike: dict([{ key: template`${issuer}:sub`, value: subject }]) }),
  });
}

function problemOf(item: Single, namespace: Text | undefined, name: Text | undefined): string | undefined {
  if (namespace === undefined || name === undefined) return "has an item without a name or a namespace";
  if (outline(name).includes("*")) return "has a * in a name, where only a namespace may have one";
  const given = ["policyARNs", "inlinePolicy"].filter((key) => collect(item, "aws", key).length > 0);
  return given.length === 1 || get(item, "aws")?.kind === "unknown"
    ? undefined
    : `needs exactly one of aws.policyARNs and aws.inlinePolicy for ${show(name)}`;
}

/** The role that kops makes for each listed service account. */
export function* serviceAccountFacts(cluster: Resource): Iterable<Fact> {
  const seen = new Set<string>();
  for (const { guard, value: item } of collect(
    cluster.attributes,
    "spec",
    "iam",
    "serviceAccountExternalPermissions",
  )) {
    if (item.kind !== "dict") continue;
    const [namespace, name] = [asText(get(item, "namespace")), asText(get(item, "name"))];
    const account = [namespace, name].map((part) => (part === undefined ? "" : show(part))).join("/");
    const problem =
      problemOf(item, namespace, name) ??
      (seen.size === seen.add(account).size ? `lists ${account} twice` : undefined);
    if (problem !== undefined || namespace === undefined || name === undefined) {
      const remedy =
        "give each service account one item, with name, namespace, and either aws.policyARNs or aws.inlinePolicy";
      yield defectFact(cluster, PLACE, { problem: problem ?? "", remedy, span: spanAt(item, "name") });
      continue;
    }
    const role = generatedIdentity(cluster, {
      type: "role",
      name: roleName(template`${name}.${namespace}.sa.${objectName(cluster).name}`),
      guard,
      trustStatements: [trustStatement(cluster, namespace, name)],
      boundary: get(cluster.attributes, "spec", "iam", "permissionsBoundary"),
    });
    yield* role.facts;
    const place = `${PLACE} of ${account}`;
    const inline = get(item, "aws", "inlinePolicy");
    if (inline !== undefined) yield* statementFacts(cluster, place, inline, role);
    yield* externalPolicyFacts(cluster, place, get(item, "aws", "policyARNs"), role);
    const caller = tokenCaller({ namespace, name }, text("amazonaws.com"));
    yield { kind: "relationship", site: role.site, caller, role: role.holder.reference, span: name.span };
  }
}
