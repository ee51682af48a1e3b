import { expect, test } from "vitest";
import { roleName } from "../../src/platforms/kops/names.ts";
import { text } from "../../src/value/text.ts";
import { lintFiles } from "../support/index.ts";

const READ = { Effect: "Allow", Action: "s3:GetObject", Resource: "arn:aws:s3:::assets/*" };
const found = (spec: object, version = "v1alpha2") =>
  lintFiles({
    "cluster.yaml": JSON.stringify(
      { apiVersion: `kops.k8s.io/${version}`, kind: "Cluster", metadata: { name: "k8s.example.com" }, spec },
      undefined,
      1,
    ),
  }).findings.map(({ level, rule }) => `${level} ${rule}`);
const forNodes = (policy: unknown) => ({ additionalPolicies: { node: JSON.stringify(policy) } });
const account = (aws: object) => ({ name: "api", namespace: "shop", aws });

test.each([
  ["a whole document", forNodes({ Version: "2012-10-17", Statement: [READ] })],
  ["a lower-case effect", forNodes([{ ...READ, Effect: "allow" }])],
  ["a list in YAML", { additionalPolicies: { node: [READ] } }],
  ["a policy's name for its ARN", { externalPolicies: { node: ["ReadOnlyAccess"] } }],
  ["a service account without a policy", { iam: { serviceAccountExternalPermissions: [account({})] } }],
])("kops rejects %s", (_, spec) => {
  expect(found(spec)).toEqual(["error invalid-additional-policy"]);
});

test("master is a key only before v1alpha3", () => {
  const spec = { additionalPolicies: { master: JSON.stringify([READ]) } };
  expect(found(spec)).toEqual([]);
  expect(found(spec, "v1alpha3")).toEqual(["error invalid-additional-policy"]);
});

test("the policy rules see extra statements, whatever the case of their fields", () => {
  const everything = [{ effect: "Allow", action: "*", resource: "*" }];
  expect(found(forNodes(everything))).toEqual(["error over-broad-action"]);
  expect(
    found({
      iam: { serviceAccountExternalPermissions: [account({ inlinePolicy: JSON.stringify(everything) })] },
    }),
  ).toEqual(["error over-broad-action"]);
});

test("a cluster in another cloud is left alone", () => {
  expect(found({ cloudProvider: "gce", externalPolicies: { nodes: ["x"] } })).toEqual([]);
});

test("a long role name is cut and hashed as kops does", () => {
  expect(
    roleName(text("aws-node-termination-handler.kube-system.sa.nthimdsprocessor.longclustername.example.com"))
      .literal,
  ).toBe("aws-node-termination-handler.kube-system.sa.nthimdsproces-vt9566");
});
