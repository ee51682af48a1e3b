/** Builders for the parts of Terraform's JSON that a test is about. */

export const trusting = (service: string) =>
  JSON.stringify({
    Version: "2012-10-17",
    Statement: [
      { Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: `${service}.amazonaws.com` } },
    ],
  });

export const allowing = (Action: string, Resource = "*") =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] });

export const refers = (...references: string[]) => ({ references });

export interface Planned {
  address: string;
  after: object | null;
  before?: object;
  actions?: string[];
  unknown?: object;
  sensitive?: object;
  expressions?: object;
  provider?: string;
}

function header(address: string) {
  const [, data, type, name] = /^(data\.)?(\w+)\.(\w+)/.exec(address) ?? [];
  return { address, mode: data === undefined ? "managed" : "data", type, name };
}

/** A plan of a root module. Those with `actions: []` are data sources that were read while planning. */
export function plan(resources: Planned[], { providers = {}, ...rest }: Record<string, unknown> = {}) {
  const wasRead = (one: Planned) => one.actions?.length === 0;
  return JSON.stringify({
    format_version: "1.2",
    terraform_version: "1.15.5",
    resource_changes: resources
      .filter((one) => !wasRead(one))
      .map(({ address, after, before = null, actions = ["create"], unknown = {}, sensitive = {} }) => ({
        ...header(address),
        change: { actions, before, after, after_unknown: unknown, after_sensitive: sensitive },
      })),
    prior_state: {
      values: {
        root_module: {
          resources: resources.filter(wasRead).map((one) => ({ ...header(one.address), values: one.after })),
        },
      },
    },
    configuration: {
      provider_config: providers,
      root_module: {
        resources: resources.map(({ address, expressions = {}, provider = "aws" }) => ({
          ...header(address.replace(/\[.*/, "")),
          provider_config_key: provider,
          expressions,
        })),
      },
    },
    ...rest,
  });
}

export function rawState(resources: Record<string, object>, extra: object = {}) {
  return JSON.stringify({
    version: 4,
    terraform_version: "1.15.5",
    serial: 1,
    lineage: "0",
    resources: Object.entries(resources).map(([address, attributes]) => ({
      ...header(address),
      provider: 'provider["registry.terraform.io/hashicorp/aws"]',
      instances: [{ attributes, ...extra }],
    })),
  });
}

export const newRole = (address: string, service: string): Planned => ({
  address,
  after: { name: address.replaceAll(/\W/g, "-"), path: "/", assume_role_policy: trusting(service) },
  unknown: { arn: true, id: true, inline_policy: true, managed_policy_arns: true },
});

export const newFunction = (...references: string[]): Planned => ({
  address: "aws_lambda_function.f",
  after: { function_name: "f" },
  unknown: { role: true, arn: true },
  expressions: { role: refers(...references) },
});

export const existingRole = (name: string, more: object = {}) => ({
  name,
  id: name,
  path: "/",
  arn: `arn:aws:iam::111122223333:role/${name}`,
  assume_role_policy: trusting("ec2"),
  permissions_boundary: "",
  ...more,
});
