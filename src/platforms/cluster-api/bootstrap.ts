import type { Fact } from "../../graph/facts.ts";
import { readPolicy } from "../../iam/policy.ts";
import type { Resource } from "../../parsers/resource.ts";
import { asText, collect, get, isSet, record, texts } from "../../value/access.ts";
import { optional, toTruth } from "../../value/choice.ts";
import { template, text } from "../../value/text.ts";
import { all, and, not } from "../../value/truth.ts";
import type { Truth } from "../../value/truth.ts";
import { list } from "../../value/value.ts";
import type { Text, Value } from "../../value/value.ts";
import { attachmentFacts, inlinePolicyFacts } from "../iam/facts.ts";
import { builtInPolicy, documentOf, generatedIdentity, trustingServices } from "../iam/generated.ts";
import type { Generated, Made } from "../iam/generated.ts";
import type { Reader } from "../platform.ts";
import { field } from "./identities.ts";
import { DEFAULT_SUFFIX } from "./managed-roles.ts";

const statementsIn = (settings: Value | undefined, key: string): Value[] =>
  collect(settings, key).map(({ guard, value }) => optional(guard, value));

/** An identity with the policies that its part of the configuration adds. */
function configured(resource: Resource, settings: Value | undefined, identity: Generated): Made {
  const own = statementsIn(settings, "trustStatements");
  const trustStatements = identity.trustStatements && [...identity.trustStatements, ...own];
  const made = generatedIdentity(resource, { ...identity, trustStatements });
  const extra = statementsIn(settings, "extraStatements");
  const facts: Fact[] = [
    ...made.facts,
    builtInPolicy(made, "clusterawsadm"),
    ...attachmentFacts(made.site, collect(settings, "extraPolicyAttachments"), [made.holder]),
    ...inlinePolicyFacts(
      made.site,
      {
        document: extra.length === 0 ? undefined : documentOf(extra, get(settings, "extraStatements")?.span),
      },
      [made.holder],
    ),
  ];
  if (own.length > 0)
    facts.push({
      kind: "policy",
      site: made.site,
      use: "trust",
      policy: readPolicy(documentOf(own, get(settings, "trustStatements")?.span)),
    });
  return { ...made, facts };
}

/** `allowAssumeRole` grants `sts:AssumeRole` on the roles that are named like the allowed instance profiles. */
function assumePolicy(spec: Value | undefined, anyManagedName: Text): Value {
  const stated = get(spec, "clusterAPIControllers", "allowedEC2InstanceProfiles");
  const roles = texts(stated ?? anyManagedName).map(({ guard, value }) =>
    optional(guard, template`arn:*:iam::*:role/${value}`),
  );
  const statement = record({ Effect: text("Allow"), Action: text("sts:AssumeRole"), Resource: list(roles) });
  return documentOf([optional(toTruth(get(spec, "allowAssumeRole")), statement)]);
}

function eksRoles(resource: Resource, eks: Value | undefined, isOn: Truth): Made[] {
  const roles = [
    ["defaultControlPlaneRole", "eks-controlplane", ["eks"]],
    ["managedMachinePool", "eks-nodegroup", ["ec2", "eks"]],
    ["fargate", "eks-fargate", ["eks-fargate-pods"]],
  ] as const;
  return roles.flatMap(([key, name, services]) => {
    const settings = get(eks, key);
    const guard = all([
      isOn,
      key === "defaultControlPlaneRole" || isSet(settings),
      not(toTruth(get(settings, "disable"))),
    ]);
    const trustStatements = [trustingServices(services.map((service) => `${service}.amazonaws.com`))];
    const attachments = record({ extraPolicyAttachments: get(settings, "extraPolicyAttachments") });
    return guard === false
      ? []
      : [
          configured(resource, attachments, {
            type: "role",
            name: text(name + DEFAULT_SUFFIX),
            guard,
            trustStatements,
          }),
        ];
  });
}

/** The roles and the user that `clusterawsadm bootstrap iam` makes. */
export const readBootstrapConfiguration: Reader = function* read(resource) {
  const spec = get(resource.attributes, "spec");
  const managedName = (name: string): Text =>
    template`${asText(get(spec, "namePrefix")) ?? ""}${name}${asText(get(spec, "nameSuffix")) ?? DEFAULT_SUFFIX}`;
  const hasEks = not(toTruth(get(spec, "eks", "disable")));
  // All three roles take the control plane's path and boundary.
  const path = asText(field(get(spec, "controlPlane"), "path"));
  const boundary = field(get(spec, "controlPlane"), "permissionsBoundary");
  const role = (key: string, name: string, ...more: Value[]): Made =>
    configured(resource, get(spec, key), {
      type: "role",
      name: managedName(name),
      path,
      boundary,
      trustStatements: [trustingServices(["ec2.amazonaws.com"]), ...more],
    });

  const forPods = optional(
    hasEks,
    trustingServices(["pods.eks.amazonaws.com"], ["sts:AssumeRole", "sts:TagSession"]),
  );
  const controllers = role("clusterAPIControllers", "controllers", ...(hasEks === false ? [] : [forPods]));
  const controlPlane = role("controlPlane", "control-plane");
  const bootstrap = get(spec, "bootstrapUser");
  const hasUser = toTruth(get(bootstrap, "enable"));
  const name = asText(field(bootstrap, "userName")) ?? text(`bootstrapper${DEFAULT_SUFFIX}`);
  const users =
    hasUser === false ? [] : [configured(resource, bootstrap, { type: "user", name, guard: hasUser })];
  for (const made of [
    controllers,
    controlPlane,
    role("nodes", "nodes"),
    ...users,
    ...eksRoles(resource, get(spec, "eks"), hasEks),
  ])
    yield* made.facts;
  const group = get(bootstrap, "extraGroups");
  if (group !== undefined)
    for (const { site, holder } of users) yield { kind: "membership", site, user: holder.reference, group };

  const policy = readPolicy(assumePolicy(spec, managedName("*")));
  const isDetached = toTruth(get(spec, "controlPlane", "disableClusterAPIControllerPolicyAttachment"));
  for (const made of [...users, controllers, controlPlane]) {
    const guard = and(made.site.guard, made !== controlPlane || not(isDetached));
    if (guard === false) continue;
    yield { kind: "attachment", site: made.site, holder: made.holder, policy, guard };
    yield { kind: "controller-candidate", site: made.site, arn: made.holder.reference };
  }
};
