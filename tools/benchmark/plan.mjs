// A made-up plan of any size, as `terraform show -json` prints one that creates everything.
const PROVIDER = "registry.terraform.io/hashicorp/aws";

const document = (...statements) => JSON.stringify({ Statement: statements, Version: "2012-10-17" });
const tagsOf = (name) => ({
  Name: name,
  Environment: "production",
  Owner: "platform",
  ManagedBy: "terraform",
});

/** A function with its role and policy. Each row is a type, its known values, its unknown ones, and references. */
function identityResources(name, index) {
  const service = index % 100 === 7 ? "ec2" : "lambda";
  const trust = {
    Action: "sts:AssumeRole",
    Effect: "Allow",
    Principal: { Service: `${service}.amazonaws.com` },
  };
  const policy = document(
    { Action: ["s3:GetObject", "s3:PutObject"], Effect: "Allow", Resource: `arn:aws:s3:::${name}/*` },
    {
      Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage"],
      Effect: "Allow",
      Resource: `arn:aws:sqs:eu-west-1:111122223333:${name}`,
    },
  );
  const common = { description: null, name, path: "/", tags: tagsOf(name), tags_all: tagsOf(name) };
  const role = {
    assume_role_policy: document(trust),
    max_session_duration: 3600,
    permissions_boundary: null,
  };
  return [
    [
      "aws_iam_role",
      { ...common, ...role, force_detach_policies: false },
      ["arn", "create_date", "id", "inline_policy", "managed_policy_arns", "name_prefix", "unique_id"],
    ],
    ["aws_iam_policy", { ...common, policy }, ["arn", "attachment_count", "id", "name_prefix", "policy_id"]],
    [
      "aws_iam_role_policy_attachment",
      { role: name },
      ["id", "policy_arn"],
      { role: ["aws_iam_role", "name"], policy_arn: ["aws_iam_policy", "arn"] },
    ],
    [
      "aws_lambda_function",
      { function_name: name, handler: "index.handler", runtime: "nodejs22.x", tags: tagsOf(name) },
      ["arn", "id", "invoke_arn", "qualified_arn", "role", "version"],
      { role: ["aws_iam_role", "arn"] },
    ],
  ];
}

function otherResources(name) {
  const ingress = [22, 80, 443, 5432].map((port) => ({
    cidr_blocks: ["10.0.0.0/8"],
    description: `port ${port}`,
    from_port: port,
    protocol: "tcp",
    to_port: port,
  }));
  return [
    [
      "aws_security_group",
      { name, ingress, tags: tagsOf(name) },
      ["arn", "egress", "id", "owner_id", "vpc_id"],
    ],
    ["aws_route53_record", { name, records: ["192.0.2.1"], ttl: 300, type: "A" }, ["fqdn", "id", "zone_id"]],
  ];
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function sections(name, [type, values, unknown, references = {}]) {
  const head = { address: `${type}.${name}`, mode: "managed", type, name };
  const change = {
    actions: ["create"],
    before: null,
    after: values,
    after_unknown: Object.fromEntries(unknown.map((key) => [key, true])),
    before_sensitive: false,
    after_sensitive: {},
  };
  const expressions = {
    ...mapValues(values, (value) => ({ constant_value: value })),
    ...mapValues(references, ([to, key]) => ({ references: [`${to}.${name}.${key}`, `${to}.${name}`] })),
  };
  return [
    { ...head, provider_name: PROVIDER, schema_version: 0, values, sensitive_values: {} },
    { ...head, provider_name: PROVIDER, change },
    { ...head, provider_config_key: "aws", expressions, schema_version: 0 },
  ];
}

/** One group of resources in `every` is about identity. */
export function generatedPlan(bytes, every) {
  const rows = [];
  for (let index = 0, size = 0; size < bytes; index++) {
    const name = `app${index}`;
    const made = index % every === 0 ? identityResources(name, index / every) : otherResources(name);
    const added = made.map((resource) => sections(name, resource));
    size += JSON.stringify(added).length;
    rows.push(...added);
  }
  const section = (index) => rows.map((row) => row[index]);
  return JSON.stringify({
    format_version: "1.2",
    terraform_version: "1.9.0",
    planned_values: { root_module: { resources: section(0) } },
    resource_changes: section(1),
    configuration: {
      provider_config: { aws: { name: "aws", full_name: PROVIDER } },
      root_module: { resources: section(2) },
    },
  });
}
