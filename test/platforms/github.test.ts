import { expect, test } from "vitest";
import { lintFiles } from "../support/index.ts";

const arn = (name: string) => `arn:aws:iam::111122223333:role/${name}`;
const GITHUB = "token.actions.githubusercontent.com";
const role = (RoleName: string, statement: object) => ({
  Type: "AWS::IAM::Role",
  Properties: {
    RoleName,
    AssumeRolePolicyDocument: { Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] },
  },
});
const forSubject = (subject: string) =>
  role("deploy", {
    Action: "sts:AssumeRoleWithWebIdentity",
    Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${GITHUB}` },
    Condition: { StringLike: { [`${GITHUB}:sub`]: subject } },
  });
const step = (inputs: object) => ({ uses: "aws-actions/configure-aws-credentials@v4", with: inputs });
const DEPLOY = step({ "role-to-assume": arn("deploy") });
const MAIN = "repo:acme/site:ref:refs/heads/main";

function lint(workflow: object, job: object, roles: object[]) {
  const { findings, summary } = lintFiles({
    ".github/workflows/deploy.yml": JSON.stringify(
      {
        on: { push: { branches: ["main"] } },
        permissions: { "id-token": "write" },
        ...workflow,
        jobs: { deploy: { steps: [DEPLOY], ...job } },
      },
      undefined,
      1,
    ),
    "stack.json": JSON.stringify({
      Resources: Object.fromEntries(roles.map((each, index) => [`R${index}`, each])),
    }),
    ".iam-lint.yaml": 'repository: acme/site\naccounts: [{ id: "111122223333", paths: ["**"] }]',
  });
  const { hold, undecided } = summary.relationships;
  return findings.length > 0
    ? findings.map(({ level, rule }) => `${level} ${rule}`).join()
    : `${hold} hold, ${undecided} undecided`;
}

test.each([
  ["a push to the trusted branch", {}, {}, MAIN, "1 hold, 0 undecided"],
  ["the form with ids", {}, {}, "repo:acme@*/site@*:ref:refs/heads/main", "1 hold, 0 undecided"],
  ["another repository", {}, {}, "repo:acme/shop:*", "warning assumer-not-trusted"],
  ["a pull request too", { on: ["push", "pull_request"] }, {}, MAIN, "warning assumer-not-trusted"],
  [
    "a pull request that a condition may leave out",
    { on: ["push", "pull_request"] },
    { if: "github.ref == 'refs/heads/main'" },
    MAIN,
    "1 hold, 0 undecided",
  ],
  ["a tag", { on: { push: { tags: ["v*"] } } }, {}, MAIN, "warning assumer-not-trusted"],
  [
    "a computed environment",
    {},
    { environment: "${{ inputs.stage }}" },
    "repo:acme/site:environment:prod",
    "0 hold, 1 undecided",
  ],
  [
    "a matrix of environments",
    {},
    { strategy: { matrix: { stage: ["prod", "test"] } }, environment: { name: "${{ matrix.stage }}" } },
    "repo:acme/site:environment:prod",
    "warning assumer-not-trusted",
  ],
  [
    "a reusable workflow",
    { on: "workflow_call", permissions: undefined },
    {},
    "repo:acme/shop:*",
    "0 hold, 1 undecided",
  ],
  ["no id-token permission", { permissions: { contents: "read" } }, {}, MAIN, "error assumer-not-trusted"],
  [
    "a role from env and a secret",
    { env: { ROLE: "deploy" } },
    { steps: [step({ "role-to-assume": "arn:aws:iam::${{ secrets.ACCOUNT }}:role/${{ env.ROLE }}" })] },
    MAIN,
    "1 hold, 0 undecided",
  ],
])("a workflow with %s", (_, workflow, job, subject, expected) => {
  expect(lint(workflow, job, [forSubject(subject)])).toBe(expected);
});

test("a chained step tags its session, and lasts at most an hour", () => {
  const chained = (inputs: object) => ({
    steps: [DEPLOY, step({ "role-to-assume": arn("target"), "role-chaining": true, ...inputs })],
  });
  const roles = [
    forSubject(MAIN),
    role("target", { Action: "sts:AssumeRole", Principal: { AWS: arn("deploy") } }),
  ];
  expect(lint({}, chained({}), roles)).toBe("error missing-session-action");
  expect(lint({}, chained({ "role-skip-session-tagging": true }), roles)).toBe("2 hold, 0 undecided");
  expect(lint({}, chained({ "role-skip-session-tagging": true, "role-duration-seconds": 7200 }), roles)).toBe(
    "error session-too-long",
  );
});

test("a variable that is named like a placeholder keeps its value", () => {
  const job = { steps: [step({ "role-to-assume": "arn:aws:iam::${{ env.ACCOUNT_ID }}:role/deploy" })] };
  expect(lint({ env: { ACCOUNT_ID: "111122223333" } }, job, [forSubject(MAIN)])).toBe("1 hold, 0 undecided");
  expect(lint({ env: { ACCOUNT_ID: "444455556666" } }, job, [forSubject(MAIN)])).toBe("0 hold, 1 undecided");
});
