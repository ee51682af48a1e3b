import { expect, test } from "vitest";
import { lintFiles } from "../support/index.ts";

const GITHUB = "token.actions.githubusercontent.com";

function lint(call: object, subject: string, operator = "StringEquals", condition = "") {
  const statement = {
    Effect: "Allow",
    Action: "sts:AssumeRoleWithWebIdentity",
    Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${GITHUB}` },
    Condition: { [operator]: { [`${GITHUB}:sub`]: subject } },
  };
  const Properties = { RoleName: "deploy", AssumeRolePolicyDocument: { Statement: [statement] } };
  const { findings, summary } = lintFiles({
    "stack.json": JSON.stringify({ Resources: { Role: { Type: "AWS::IAM::Role", Properties } } }),
    ".github/workflows/deploy.yml": `
on:
  workflow_call:
    inputs:
      role: { type: string, default: deploy }
      environment: { type: string }
jobs:
  apply:
    ${condition}
    environment: \${{ inputs.environment }}
    steps:
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: arn:aws:iam::111122223333:role/\${{ inputs.role }}
`,
    ".github/workflows/main.yml": JSON.stringify({
      on: { push: { branches: ["main"] } },
      jobs: {
        prod: { uses: "./.github/workflows/deploy.yml", permissions: { "id-token": "write" }, ...call },
      },
    }),
    ".iam-lint.yaml": "repository: acme/site",
  });
  return { ...findings[0], relationships: summary.relationships };
}

const MAIN = "repo:acme/site:ref:refs/heads/main";

test("a called workflow runs on its caller's trigger, with the defaults of its inputs", () => {
  expect(lint({}, MAIN).relationships).toMatchObject({ hold: 1, broken: 0, undecided: 0 });
});

test("an input can change the subject", () => {
  const { level, message, help } = lint({ with: { environment: "prod" } }, MAIN);
  expect(level).toBe("warning");
  expect(message).toMatch(/^Job prod \/ apply cannot assume role deploy/);
  expect(help).toContain("repo:acme/site:environment:prod");
});

test("a caller without the permission for a token is told to add it", () => {
  expect(lint({ permissions: { contents: "read" } }, MAIN).help).toContain("add id-token: write");
});

test("a subject that no format can give is an error", () => {
  expect(lint({}, "repo:acme/site:*")).toMatchObject({ level: "error", rule: "assumer-not-trusted" });
});

test("a subject that differs only in letter case says so", () => {
  expect(lint({}, "repo:Acme/site:*", "StringLike").related?.[0]?.message).toContain("letter case counts");
});

test("a job that an input switches may not run for a caller that could not sign in", () => {
  const { rule } = lint({ permissions: { contents: "read" } }, MAIN, "StringEquals", "if: inputs.apply");
  expect(rule).toBeUndefined();
});
