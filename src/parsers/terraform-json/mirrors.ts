import { get, stringAt } from "../../value/access.ts";
import type { Value } from "../../value/value.ts";
import { sets } from "./configuration.ts";
import { digest, itemsOf, stringsOf } from "./data.ts";
import type { Instance, InstanceIndex } from "./snapshot.ts";

/** Arguments that the provider fills in from AWS when the source leaves them out. */
const MIRRORS: Readonly<Record<string, readonly string[]>> = {
  aws_iam_role: ["inline_policy", "managed_policy_arns"],
  aws_eks_access_entry: ["user_name", "kubernetes_groups"],
  aws_s3_bucket: ["policy", "replication_configuration"],
  aws_rds_cluster: ["iam_roles"],
  aws_redshift_cluster: ["iam_roles"],
};

/** For a type whose policy `TYPE_policy` may manage instead: the policy's argument, and the one by which that resource names it. */
const OWN_POLICIES: Readonly<Record<string, readonly [policy: string, target: string]>> = {
  aws_s3_bucket: ["policy", "bucket"],
  aws_sqs_queue: ["policy", "queue_url"],
  aws_sns_topic: ["policy", "arn"],
  aws_kms_key: ["policy", "key_id"],
  aws_secretsmanager_secret: ["policy", "secret_arn"],
  aws_vpc_endpoint: ["policy", "vpc_endpoint_id"],
  aws_api_gateway_rest_api: ["policy", "rest_api_id"],
  aws_opensearch_domain: ["access_policies", "domain_name"],
  aws_elasticsearch_domain: ["access_policies", "domain_name"],
};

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

  /** Whether an existing resource of the type has these values in these arguments. */
  #manages(type: string, wanted: Readonly<Record<string, string | undefined>>): boolean {
    let known = this.#managed.get(type);
    if (known === undefined) {
      const keys = this.#index.ofType(type).flatMap((instance) => {
        const [first = "", second = ""] = Object.keys(wanted);
        const { before } = instance.recorded();
        const owners = [stringAt(before, first), ...stringsOf(get(before, first))];
        return owners.map((owner) => `${owner}\n${stringAt(before, second)}`);
      });
      known = new Set(keys);
      this.#managed.set(type, known);
    }
    const [first, second] = Object.values(wanted);
    return first !== undefined && known.has(`${first}\n${second}`);
  }

  /** Whether the argument only reflects what exists. `expressions` is undefined in state. */
  reflects(instance: Instance, name: string, expressions: Value | undefined): boolean {
    const [policy, target = ""] = OWN_POLICIES[instance.type] ?? [];
    if (name !== policy && MIRRORS[instance.type]?.includes(name) !== true) return false;
    if (sets(expressions, name)) return false;
    const { values, before } = instance.recorded();
    const planned = get(values, name);
    // A value that the plan changes comes from the source, through a dynamic block.
    if (planned !== undefined && digest(planned) !== digest(get(before, name))) return false;
    if (name !== policy || expressions !== undefined) return true;
    return ["id", "arn", "domain_name"].some((key) =>
      this.#manages(`${instance.type}_policy`, { [target]: stringAt(values, key) }),
    );
  }

  straysOf(role: Instance, expressions: Value | undefined): Stray[] {
    const { values } = role.recorded();
    const name = stringAt(values, "name");
    const isManaged = {
      inline_policy: (policy: Value): boolean =>
        (stringAt(policy, "policy") ?? "") === "" ||
        this.#manages("aws_iam_role_policy", { role: name, name: stringAt(policy, "name") }),
      managed_policy_arns: (arn: Value): boolean =>
        this.#manages("aws_iam_role_policy_attachment", { role: name, policy_arn: stringAt(arn) }) ||
        this.#manages("aws_iam_policy_attachment", { roles: name, policy_arn: stringAt(arn) }),
    };
    return (["inline_policy", "managed_policy_arns"] as const)
      .filter((argument) => this.reflects(role, argument, expressions))
      .flatMap((argument) =>
        itemsOf(get(values, argument)).flatMap((item, index) =>
          isManaged[argument](item) ? [] : [{ argument, index }],
        ),
      );
  }
}
