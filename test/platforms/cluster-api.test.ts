import { describe, expect, test } from "vitest";
import { lintFiles } from "../support/index.ts";

const ACCOUNT = "111122223333";
const arn = (name: string) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const object = (kind: string, metadata: object, spec: object) => ({
  apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2",
  kind,
  metadata,
  spec,
});
const CONTROLLER = { kind: "AWSClusterControllerIdentity", name: "default" };
const roleRef = (name: string) => ({ kind: "AWSClusterRoleIdentity", name });
const identity = (name: string, spec = {}) =>
  object(
    "AWSClusterRoleIdentity",
    { name },
    { roleARN: arn(name), allowedNamespaces: { list: ["shop"] }, sourceIdentityRef: CONTROLLER, ...spec },
  );
const cluster = (identityRef: object) =>
  object("AWSCluster", { name: "main", namespace: "shop" }, { identityRef });
const role = (RoleName: string, Principal: object) => ({
  Type: "AWS::IAM::Role",
  Properties: {
    RoleName,
    AssumeRolePolicyDocument: {
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal }],
    },
  },
});

function lint(objects: object[], roles: object[] = []) {
  return lintFiles({
    "k8s/objects.yaml": objects.map((each) => JSON.stringify(each, undefined, 1)).join("\n---\n"),
    "iam/stack.json": JSON.stringify({
      Resources: Object.fromEntries(roles.map((each, index) => [`R${index}`, each])),
    }),
    ".iam-lint.yaml": `accounts: [{ id: "${ACCOUNT}", paths: ["**"] }]`,
  });
}
const found = (objects: object[], roles?: object[]) =>
  lint(objects, roles).findings.map(({ level, rule }) => `${level} ${rule}`);

describe("allowedNamespaces", () => {
  const namespace = (labels: object) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name: "shop", labels },
  });
  const selector = { matchLabels: { team: "a" } };
  test.each([
    ["an empty list", { list: [] }, [], ["error namespace-not-allowed"]],
    ["an empty selector", { selector: {} }, [], ["warning identity-open-to-all-namespaces"]],
    ["a selector, and no Namespace", { selector }, [], []],
    ["a selector that fits", { selector }, [namespace({ team: "a" })], []],
    ["a selector that does not", { selector }, [namespace({ team: "b" })], ["error namespace-not-allowed"]],
    [
      "an expression on the name",
      {
        selector: {
          matchExpressions: [{ key: "kubernetes.io/metadata.name", operator: "NotIn", values: ["shop"] }],
        },
      },
      [],
      ["error namespace-not-allowed"],
    ],
  ])("with %s", (_, allowedNamespaces, more, expected) => {
    expect(found([identity("tenant", { allowedNamespaces }), cluster(roleRef("tenant")), ...more])).toEqual(
      expected,
    );
  });

  test("is checked on the sources too", () => {
    const objects = [
      identity("jump", { allowedNamespaces: { list: ["other"] } }),
      identity("tenant", { sourceIdentityRef: roleRef("jump") }),
      cluster(roleRef("tenant")),
    ];
    expect(lint(objects).findings.map(({ message }) => message)).toEqual([
      "AWSCluster shop/main may not use AWSClusterRoleIdentity jump, a source of tenant, from namespace shop",
    ]);
  });
});

test.each([
  ["no source", [identity("tenant", { sourceIdentityRef: undefined })]],
  ["a kind that never shipped", [cluster({ kind: "AWSClusterRolePrincipal", name: "tenant" })]],
  ["a controller identity of another name", [cluster({ ...CONTROLLER, name: "main" })]],
  ["itself as its source", [identity("tenant", { sourceIdentityRef: roleRef("tenant") })]],
])("a chain with %s is invalid", (_, objects) => {
  expect(found(objects)).toEqual(["error identity-chain-invalid"]);
});

test("a template's empty identityRef is left for a ClusterClass to patch", () => {
  expect(
    found([object("AWSClusterTemplate", { name: "base" }, { template: { spec: { identityRef: {} } } })]),
  ).toEqual([]);
});

test("a source's session policy limits the next hop", () => {
  const inlinePolicy = JSON.stringify({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "ec2:DescribeVpcs", Resource: "*" }],
  });
  const objects = [
    identity("jump", { inlinePolicy }),
    identity("tenant", { sourceIdentityRef: roleRef("jump") }),
  ];
  expect(found(objects, [role("tenant", { AWS: arn("jump") })])).toEqual(["error assumer-not-permitted"]);
});

test("the controller's annotated service account proves who calls", () => {
  const account = {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: {
      name: "capa-controller-manager",
      namespace: "capa-system",
      annotations: { "eks.amazonaws.com/role-arn": arn("capa") },
    },
  };
  expect(found([account, identity("tenant")], [role("tenant", { AWS: arn("someone-else") })])).toEqual([
    "error assumer-not-trusted",
  ]);
  expect(found([account, identity("tenant")], [role("tenant", { AWS: arn("capa") })])).toEqual([]);
});

describe("an AWSIAMConfiguration", () => {
  const configuration = (spec: object) => ({
    apiVersion: "bootstrap.aws.infrastructure.cluster.x-k8s.io/v1beta1",
    kind: "AWSIAMConfiguration",
    spec,
  });
  const managed = "tenant.cluster-api-provider-aws.sigs.k8s.io";
  const extraStatements = [{ Effect: "Allow", Action: ["sts:AssumeRole"], Resource: [arn("tenant")] }];
  test.each([
    ["by default", {}, "tenant", ["warning assumer-not-permitted"]],
    [
      "with allowAssumeRole, for another name",
      { allowAssumeRole: true },
      "tenant",
      ["warning assumer-not-permitted"],
    ],
    ["with allowAssumeRole, for a managed name", { allowAssumeRole: true }, managed, []],
    [
      "with a statement for the bootstrap user",
      { bootstrapUser: { enable: true, extraStatements } },
      "tenant",
      [],
    ],
  ])("%s", (_, spec, name, expected) => {
    expect(
      found(
        [configuration(spec), identity("tenant", { roleARN: arn(name) })],
        [role(name, { AWS: ACCOUNT })],
      ),
    ).toEqual(expected);
  });
});

test("a managed machine pool's role must trust EC2", () => {
  const pool = object("AWSManagedMachinePool", { name: "pool", namespace: "shop" }, { roleName: "workers" });
  expect(found([pool], [role("workers", { Service: "eks.amazonaws.com" })])).toEqual([
    "error service-not-trusted",
  ]);
});

test("a machine runs as the role in the instance profile that it names", () => {
  const Statement = {
    Effect: "Allow",
    Action: "sts:AssumeRole",
    Principal: { Service: "eks.amazonaws.com" },
  };
  const { findings } = lintFiles({
    "stack.json": JSON.stringify({
      Resources: {
        Role: { Type: "AWS::IAM::Role", Properties: { AssumeRolePolicyDocument: { Statement } } },
        Profile: {
          Type: "AWS::IAM::InstanceProfile",
          Properties: { InstanceProfileName: "nodes", Roles: [{ Ref: "Role" }] },
        },
      },
    }),
    "machines.json": JSON.stringify({
      apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2",
      kind: "AWSMachineTemplate",
      metadata: { name: "workers" },
      spec: { template: { spec: { iamInstanceProfile: "nodes" } } },
    }),
  });
  expect(findings).toMatchObject([{ level: "error", rule: "service-not-trusted", file: "stack.json" }]);
  expect(findings[0]?.related.map(({ message }) => message)).toContain(
    "AWSMachineTemplate workers fails too",
  );
});
