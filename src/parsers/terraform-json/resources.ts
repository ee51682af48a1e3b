import type { Site } from "../../source/site.ts";
import { asText, get, record } from "../../value/access.ts";
import type { Span } from "../../value/span.ts";
import { show } from "../../value/text.ts";
import { unknown } from "../../value/value.ts";
import { AWS_PROVIDER } from "../resource.ts";
import type { Resource, Wanted } from "../resource.ts";
import { kubernetesObjects, mayBeWantedObject } from "../terraform/kubernetes.ts";
import { dependencyTest } from "./dependencies.ts";
import { POLICY_DOCUMENT } from "./evaluation.ts";
import type { Evaluation } from "./evaluation.ts";
import type { Instance, Snapshot } from "./snapshot.ts";

function toResource(evaluation: Evaluation, instance: Instance, span: Span): Resource {
  const subject = evaluation.subject(instance);
  const { type, address, attributes, account, region } = subject;
  // EKS gave access to whoever created an existing cluster, who need not be the one that plans now.
  const wasCreated = type === "aws_eks_cluster" && !instance.recorded().actions.includes("create");
  return {
    type,
    address,
    span,
    guard: true,
    deployment: evaluation.deployment,
    account,
    region,
    attributes,
    arn: () => asText(evaluation.output(instance, "arn")),
    output: (name) => evaluation.output(instance, name),
    runner: () => (wasCreated ? unknown(`who created ${address}`) : subject.runner?.()),
    dependsOn: dependencyTest(evaluation.configuration, instance),
  };
}

/**
 * The policies of a role that no resource accounts for, as the resources that would. In a plan they may be
 * out of date, so they count only as something that may grant or deny more.
 */
function strayPolicies(evaluation: Evaluation, role: Instance, site: Site, { kind }: Snapshot): Resource[] {
  return evaluation.mirrors.straysOf(role, evaluation.expressionsOf(role)).map(({ argument, index }) => {
    const item = get(evaluation.output(role, argument), index);
    const isInline = argument === "inline_policy";
    const name = asText(isInline ? get(item, "name") : item);
    const address = `${role.address}.${argument}[${name === undefined ? index : JSON.stringify(show(name))}]`;
    const holder = evaluation.output(role, "name");
    const policy = kind === "plan" ? unknown(`whether ${address} stays`, item?.span) : get(item, "policy");
    return {
      ...site,
      address,
      title: role.address,
      ...(isInline || kind === "plan"
        ? { type: "aws_iam_role_policy", attributes: record({ role: holder, policy }, item?.span) }
        : {
            type: "aws_iam_role_policy_attachment",
            attributes: record({ role: holder, policy_arn: item }, item?.span),
          }),
    };
  });
}

function matters(instance: Instance, wanted: Wanted): boolean {
  if (!wanted(instance.type) && !mayBeWantedObject(instance.type, wanted)) return false;
  const { values } = instance.recorded();
  // A finished document is checked where it is used, which holds a copy.
  return values.isSet && (instance.type !== POLICY_DOCUMENT || !values.get("json").isSet);
}

/** What will exist once the plan is applied, or what the state holds. */
export function* resourcesOf(snapshot: Snapshot, evaluation: Evaluation, wanted: Wanted): Iterable<Resource> {
  const { deployment, providers } = evaluation;
  const start = { file: snapshot.file, start: 0, end: 0 };
  for (const [key, attributes] of providers.configured) {
    yield {
      type: AWS_PROVIDER,
      address: `provider.${key}`,
      span: attributes.span ?? start,
      guard: true,
      deployment,
      account: providers.account(key),
      region: providers.region(key),
      attributes,
    };
  }
  for (const instance of snapshot.instances) {
    if (!matters(instance, wanted)) continue;
    const resource = toResource(evaluation, instance, instance.span ?? start);
    if (!mayBeWantedObject(instance.type, wanted)) yield resource;
    else
      for (const { type, body } of kubernetesObjects(resource)) yield { ...resource, type, attributes: body };
    if (instance.type !== "aws_iam_role") continue;
    const { address, span, guard, account, region } = resource;
    yield* strayPolicies(
      evaluation,
      instance,
      { address, span, guard, deployment, account, region },
      snapshot,
    );
  }
}
