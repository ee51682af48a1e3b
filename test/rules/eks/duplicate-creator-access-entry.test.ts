import { describe, expect, it } from "vitest";
import { cluster, eksModule, entry, findingsOf, IAM } from "./cluster.ts";

const lint = findingsOf("duplicate-creator-access-entry");
const deployers = (...names) => `deployers: [${names.map((name) => `"${IAM}:role/${name}"`).join()}]`;
const listing = (arn, key = "listed") =>
  eksModule(`enable_cluster_creator_admin_permissions = true
  access_entries = { ${key} = { principal_arn = "${arn}" } }`);
const error = [expect.stringMatching(/^error/)];

describe("the module's entry for whoever runs Terraform", () => {
  it("collides with the provider's role", () => {
    const provider = `provider "aws" {\n assume_role { role_arn = "${IAM}:role/ci/deploy" }\n}`;
    expect(lint({ "main.tf": provider + listing(`${IAM}:role/ci/deploy`) })).toEqual(error);
  });

  it("collides with any one of several deployers", () => {
    expect(lint({ "main.tf": listing(`${IAM}:role/b`), ".iam-lint.yaml": deployers("a", "b") })).toEqual(
      error,
    );
  });

  it("is replaced by an entry under its own key", () => {
    const files = {
      "main.tf": listing(`${IAM}:role/a`, "cluster_creator"),
      ".iam-lint.yaml": deployers("a"),
    };
    expect(lint(files)).toEqual([]);
  });

  it("leaves a namesake in another account alone", () => {
    const files = {
      "main.tf": listing("arn:aws:iam::444455556666:role/a"),
      ".iam-lint.yaml": deployers("a"),
    };
    expect(lint(files)).toEqual([]);
  });

  it("warns of the hand-over to a role named for Atlantis", () => {
    expect(lint({ "main.tf": listing(`${IAM}:role/atlantis`) })).toEqual([
      expect.stringMatching(/^warning: The first apply as role atlantis fails/),
    ]);
  });

  it("warns of the hand-over to Atlantis under Pod Identity", () => {
    const pod = `
resource "aws_eks_pod_identity_association" "this" {
  cluster_name    = "tools"
  namespace       = "ci"
  service_account = "atlantis"
  role_arn        = "${IAM}:role/robot"
}`;
    expect(lint({ "main.tf": listing(`${IAM}:role/robot`) + pod })).toEqual([
      expect.stringMatching(/^warning.*Atlantis/),
    ]);
  });

  it("does not guess once the deployers are stated", () => {
    expect(lint({ "main.tf": listing(`${IAM}:role/atlantis`), ".iam-lint.yaml": deployers("a") })).toEqual(
      [],
    );
  });

  it("says nothing of an ordinary principal", () => {
    expect(lint({ "main.tf": listing(`${IAM}:role/support`) })).toEqual([]);
  });
});

describe("the entry that EKS adds", () => {
  const caller = `
data "aws_caller_identity" "me" {}
data "aws_iam_session_context" "me" { arn = data.aws_caller_identity.me.arn }
${entry("me", "${data.aws_iam_session_context.me.issuer_arn}")}`;

  it("collides with an entry for the caller, whoever that is", () => {
    expect(lint({ "main.tf": cluster() + caller })).toEqual(error);
    expect(lint({ "main.tf": cluster("API", false) + caller })).toEqual([]);
  });

  it("may be imported into the explicit one", () => {
    const adopted = `\nimport {\n to = aws_eks_access_entry.me\n id = "main:${IAM}:role/a"\n}`;
    expect(lint({ "main.tf": cluster() + caller + adopted })).toEqual([]);
  });

  it("does not move to Atlantis", () => {
    expect(lint({ "main.tf": cluster() + entry("a", `${IAM}:role/atlantis`) })).toEqual([]);
  });

  it("is on by default in CloudFormation", () => {
    const template = `
Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties: { AccessConfig: { AuthenticationMode: API } }
  Deployer:
    Type: AWS::EKS::AccessEntry
    Properties:
      ClusterName: !Ref Cluster
      PrincipalArn: !Sub arn:aws:iam::\${AWS::AccountId}:role/a
`;
    expect(lint({ "eks.yaml": template, ".iam-lint.yaml": deployers("a") })).toEqual(error);
  });
});

describe("a workflow with a listed role", () => {
  const files = (command) => ({
    "infra/main.tf": listing(`${IAM}:role/robot`),
    ".github/workflows/deploy.yml": `
on: push
permissions: { id-token: write }
jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - uses: aws-actions/configure-aws-credentials@v4
        with: { role-to-assume: "${IAM}:role/robot" }
      - run: ${command}
`,
  });

  it("takes over if it applies", () => {
    expect(lint(files("terraform -chdir=infra apply -auto-approve"))).toEqual([
      expect.stringMatching(/^warning.*deploy/),
    ]);
  });

  it("does not if it only uses the cluster", () => {
    expect(lint(files("kubectl apply -f k8s"))).toEqual([]);
  });
});
