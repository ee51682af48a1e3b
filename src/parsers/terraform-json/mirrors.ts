import type { Json } from "../../source/json/cursor.ts";
import { isWritten } from "./configuration.ts";
import { digest } from "./data.ts";
import type { InstanceIndex } from "./instance-index.ts";
import type { Instance } from "./snapshot.ts";

/** Arguments that the provider fills in from AWS when the source leaves them out. */
const MIRRORS = new Map(
  Object.entries<readonly string[]>({
    aws_iam_role: ["inline_policy", "managed_policy_arns"],
    aws_eks_access_entry: ["user_name", "kubernetes_groups"],
    aws_s3_bucket: ["policy", "replication_configuration"],
    aws_rds_cluster: ["iam_roles"],
    aws_redshift_cluster: ["iam_roles"],
  }),
);

/** For a type whose policy `TYPE_policy` may manage instead: the policy's argument, and the one by which that resource names it. */
const OWN_POLICIES = new Map(
  Object.entries<readonly [policy: string, target: string]>({
    aws_s3_bucket: ["policy", "bucket"],
    aws_sqs_queue: ["policy", "queue_url"],
    aws_sns_topic: ["policy", "arn"],
    aws_kms_key: ["policy", "key_id"],
    aws_secretsmanager_secret: ["policy", "secret_arn"],
    aws_vpc_endpoint: ["policy", "vpc_endpoint_id"],
    aws_api_gateway_rest_api: ["policy", "rest_api_id"],
    aws_opensearch_domain: ["access_policies", "domain_name"],
    aws_elasticsearch_domain: ["access_policies", "domain_name"],
  }),
);

type Argument = readonly [name: string, value: string | undefined];

/** A policy that a role holds, and that no resource of the plan or state accounts for. */
export interface Stray {
  readonly argument: "inline_policy" | "managed_policy_arns";
  readonly index: number;
}

/** Tells what the source says from what the provider copied back, which in a plan is out of date. */
export class Mirrors {
  readonly #index: InstanceIndex;
  readonly #managed = new Map<string, Set<string>>();

  constructor(index: InstanceIndex) {
    this.#index = index;
  }

  /** Whether an existing resource of the type gives this owner, and this policy, in the arguments named. */
  #manages(
    type: string,
    [ownerKey, owner]: Argument,
    [policyKey, policy]: Argument = ["", undefined],
  ): boolean {
    let known = this.#managed.get(type);
    if (known === undefined) {
      const pairs = this.#index.ofType(type).flatMap((instance) => {
        const { before } = instance.recorded();
        const owners = before.get(ownerKey);
        return (owners.isList ? owners.strings() : [owners.string]).map(
          (one) => `${one}\n${before.get(policyKey).string}`,
        );
      });
      known = new Set(pairs);
      this.#managed.set(type, known);
    }
    return owner !== undefined && known.has(`${owner}\n${policy}`);
  }

  /** Whether the argument only reflects what exists. `expressions` is not set in state. */
  reflects(instance: Instance, name: string, expressions: Json): boolean {
    const [policy, target = ""] = OWN_POLICIES.get(instance.type) ?? [];
    if (name !== policy && MIRRORS.get(instance.type)?.includes(name) !== true) return false;
    if (isWritten(expressions.get(name))) return false;
    const { values, before } = instance.recorded();
    // A value that the plan changes comes from the source, through a dynamic block.
    if (values !== before && values.get(name).isSet && digest(values.get(name)) !== digest(before.get(name)))
      return false;
    if (name !== policy || expressions.isSet) return true;
    return ["id", "arn", "domain_name"].some((key) =>
      this.#manages(`${instance.type}_policy`, [target, values.get(key).string]),
    );
  }

  straysOf(role: Instance, expressions: Json): Stray[] {
    const { values } = role.recorded();
    const name = values.get("name").string;
    const isManaged = {
      inline_policy: (policy: Json): boolean =>
        (policy.get("policy").string ?? "") === "" ||
        this.#manages("aws_iam_role_policy", ["role", name], ["name", policy.get("name").string]),
      managed_policy_arns: (arn: Json): boolean =>
        this.#manages("aws_iam_role_policy_attachment", ["role", name], ["policy_arn", arn.string]) ||
        this.#manages("aws_iam_policy_attachment", ["roles", name], ["policy_arn", arn.string]),
    };
    return (["inline_policy", "managed_policy_arns"] as const).flatMap((argument) => {
      const strays = values
        .get(argument)
        .items()
        .flatMap((item, index) => (isManaged[argument](item) ? [] : [{ argument, index }]));
      return strays.length > 0 && this.reflects(role, argument, expressions) ? strays : [];
    });
  }
}
