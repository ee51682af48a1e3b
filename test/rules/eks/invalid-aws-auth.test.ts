import { expect, it } from "vitest";
import { lintFiles } from "../../support/index.ts";
import { cluster, eksModule, findingsOf, IAM } from "./cluster.ts";

const lint = findingsOf("invalid-aws-auth");
const configMap = (lines, key = "mapRoles") => `
apiVersion: v1
kind: ConfigMap
metadata: { name: aws-auth, namespace: kube-system }
data:
  ${key}: |
${lines.map((line) => `    ${line}`).join("\n")}
`;
const OPS = `- rolearn: ${IAM}:role/ops`;

it.each([
  [[OPS, " username: ops"], "not valid YAML"],
  [[OPS.slice(2)], "is not a list"],
  [[`- userarn: ${IAM}:role/ops`], "has no rolearn"],
  [[OPS, "  groups: system:masters"], "not a list"],
  [["- rolearn: arn:aws:sts::111122223333:assumed-role/ops/me"], "is a session"],
  [[`- rolearn: ${IAM}:instance-profile/nodes`], "is an instance profile"],
  [["- rolearn: arn:aws:iam::${ACCOUNT}:role/team/${NAME}"], "includes the path /team/"],
  [[OPS, "  groups: [a]", OPS, "  groups: [b]"], "replaced by a later one"],
])("rejects %j", (lines, message) => {
  const findings = lint({ "auth.yaml": configMap(lines) });
  expect(findings).toEqual([expect.stringContaining(message)]);
  expect(findings[0]).toMatch(/^error/);
});

it.each([
  [[`- roleARN: ${IAM}:role/ops`]],
  [[OPS, "  username: system:node:{{EC2PrivateDNSName}}"]],
  [[`- rolearn: ${IAM}:role/team/ops`, OPS]],
  [[OPS, "  groups: [a]", OPS, "  groups: [a, b]"]],
  [["- rolearn: <ARN of instance role (not instance profile)>"]],
  [["- rolearn: ${ROLE_ARN}"]],
  [[OPS, "${MORE_ROLES}"]],
  [["[]"]],
])("accepts %j", (lines) => {
  expect(lint({ "auth.yaml": configMap(lines) })).toEqual([]);
});

it("keeps a user's path", () => {
  expect(lint({ "auth.yaml": configMap([`- userarn: ${IAM}:user/team/ann`], "mapUsers") })).toEqual([]);
});

it("finds a misspelt key", () => {
  expect(lint({ "auth.yaml": configMap([OPS], "maproles") })).toEqual([
    "error: In aws-auth, the key maproles is never read",
  ]);
});

it("reads the module's inputs only if it manages the ConfigMap", () => {
  const roles = `aws_auth_roles = [{ rolearn = aws_iam_role.ops.arn, groups = ["ops"] }]`;
  const role = `\nresource "aws_iam_role" "ops" { path = "/team/" }`;
  const managed = eksModule(`${roles}\nmanage_aws_auth_configmap = true`, "19.21.0");
  expect(lint({ "main.tf": managed + role })).toEqual([expect.stringMatching(/^error.*path \/team\//)]);
  expect(lint({ "main.tf": eksModule(roles, "19.21.0") + role })).toEqual([]);
});

it("is ignored only if every cluster that it may be for is in mode API", () => {
  const files = { "auth.yaml": configMap([OPS]), "a/main.tf": cluster("API") };
  expect(lint(files)).toEqual([expect.stringMatching(/^warning.*no effect/)]);
  expect(lint({ ...files, "b/main.tf": cluster("API_AND_CONFIG_MAP") })).toEqual([]);
});

it("a missing dash loses the mapping before it", () => {
  const mapRoles = [
    "- rolearn: arn:aws:iam::111122223333:role/nodes",
    "  rolearn: arn:aws:iam::111122223333:role/ops",
  ].join("\n");
  const manifest = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "aws-auth" },
    data: { mapRoles },
  };
  const { findings } = lintFiles({ "aws-auth.json": JSON.stringify(manifest) });
  expect(findings).toMatchObject([
    { level: "error", message: "In aws-auth, mapRoles[0] has rolearn twice, so the first mapping is lost" },
  ]);
});
