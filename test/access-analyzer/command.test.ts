import { expect, test, vi } from "vitest";
import { folderWith, repositoryWith, writeFiles } from "../support/command.ts";
import { brief } from "../support/index.ts";
import { allow, role, service, stack, user } from "../support/stacks.ts";
import { analyzer, failure } from "./server.ts";

vi.setConfig({ testTimeout: 60_000 });

const ASK = ["--access-analyzer", "--format", "json"];
const MAIN = `variable "bucket" {}
resource "aws_iam_policy" "p" {
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect = "Allow"
      Action = [
        "s3:GetObject",
        "s3:GetObjct",
      ]
      Resource = "arn:aws:s3:::\${var.bucket}/*"
    }]
  })
}
`;
const finding = (issueCode: string, findingType: string, ...steps: (string | number)[]) => ({
  issueCode,
  findingType,
  findingDetails: `About ${issueCode}.`,
  learnMoreLink: "https://example.com/check",
  locations: [
    {
      path: ["Statement", 0, ...steps].map((step) =>
        typeof step === "number" ? { index: step } : { value: step },
      ),
    },
  ],
});
const findingsIn = ({ stdout }: { stdout: string }) => JSON.parse(stdout).findings.map(brief);
const reads = (name: string) => allow("s3:GetObject", `arn:aws:s3:::${name}/*`);

test("without the flag, the SDK is not loaded and nothing connects", async () => {
  const { seen, run } = await analyzer();
  const folder = folderWith({
    "main.tf": `# iam-lint: ignore access-analyzer accepted\n${MAIN.slice(MAIN.indexOf("resource"))}variable "bucket" {}`,
    "spy.cjs": `process.on("exit", () => console.error(Object.keys(require.cache).join()))`,
  });
  const spied = { NODE_OPTIONS: "--require ./spy.cjs" };
  const plain = await run(folder, ["--format", "json"], spied);
  expect([seen.connections, findingsIn(plain)]).toEqual([0, ["warning unknown-action main.tf:9"]]);
  expect(plain.stderr).not.toContain("aws-sdk");
  expect((await run(folder, ASK, spied)).stderr).toContain("aws-sdk");
});

test("pages, outlasts throttling, maps to lines, and drops repeats and stand-ins", async () => {
  const { seen, run } = await analyzer(({ token }, count) => {
    if (count === 1) return failure(429, "ThrottlingException");
    return token === null
      ? { nextToken: "more", findings: [finding("INVALID_ACTION", "ERROR", "Action", 1)] }
      : {
          findings: [
            finding("REDUNDANT_ACTION", "SUGGESTION", "Action", 0),
            finding("INVALID_ARN_RESOURCE", "ERROR", "Resource"),
          ],
        };
  });
  const result = await run(folderWith({ "main.tf": MAIN }), ASK);
  expect(findingsIn(result)).toEqual(["note access-analyzer main.tf:8", "warning unknown-action main.tf:9"]);
  expect([result.status, result.stderr, seen.calls.map(({ token }) => token)]).toEqual([
    0,
    "",
    [null, null, "more"],
  ]);
  expect(seen.calls[0]?.body.policyDocument).toContain('"arn:aws:s3:::standin0/*"');
});

test("sends each distinct document once, with its types, a few at a time, and none of the context", async () => {
  const { seen, run } = await analyzer();
  const roles = Array.from({ length: 12 }, (_, at) => [`r${at}`, role(service("lambda"), [reads(`b${at}`)])]);
  const context = folderWith(stack({ u: user([reads("elsewhere")]) }));
  await run(folderWith(stack(Object.fromEntries(roles))), [...ASK, "--context", context]);
  const types = seen.calls.map(({ operation, body }) =>
    [operation, body.policyType, body.validatePolicyResourceType].join(),
  );
  expect(types.toSorted()).toEqual([
    ...Array(12).fill("validation,IDENTITY_POLICY,"),
    "validation,RESOURCE_POLICY,AWS::IAM::AssumeRolePolicyDocument",
  ]);
  expect(seen.mostOpen).toBeLessThanOrEqual(4);
});

test("ExternalIds and sensitive values are neither sent nor printed", async () => {
  const { seen, run } = await analyzer(({ body }) => ({
    findings: [{ ...finding("ECHO", "WARNING", "Effect"), findingDetails: body.policyDocument }],
  }));
  const main = `variable "token" {
  default   = "hush-token"
  sensitive = true
}
resource "aws_iam_role" "r" {
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { AWS = "444455556666" }
      Condition = {
        StringEquals = { "STS:externalid" = ["hush-external", "hush", 7654321], "aws:UserAgent" = "hush-external" }
        StringLike   = { "aws:Referer" = "x-\${var.token}" }
      }
    }]
  })
}
resource "aws_iam_policy" "p" {
  policy = sensitive(jsonencode({ Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "arn:aws:s3:::hush/*" }] }))
}`;
  const { stdout } = await run(folderWith({ "main.tf": main }), ["--access-analyzer"]);
  expect(stdout).toContain("ECHO");
  expect(JSON.stringify(seen.calls) + stdout).not.toMatch(/hush|7654321/);
});

test.for<[string, object, NodeJS.ProcessEnv, number]>([
  ["the caller needs access-analyzer:ValidatePolicy", failure(403, "AccessDeniedException"), {}, 1],
  ["kept throttling", failure(429, "ThrottlingException"), { AWS_MAX_ATTEMPTS: "2" }, 2],
  ["ValidatePolicy failed: the server says no", failure(400, "ValidationException"), {}, 1],
  ["no usable AWS credentials", {}, { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined }, 0],
  ["set AWS_REGION", {}, { AWS_REGION: undefined }, 0],
])("exits 2 after the offline findings: %s", async ([words, answer, env, calls]) => {
  const { seen, run } = await analyzer(() => answer);
  const result = await run(folderWith({ "main.tf": MAIN }), ASK, env);
  expect([result.status, seen.calls.length]).toEqual([2, calls]);
  expect(findingsIn(result)).toEqual(["warning unknown-action main.tf:9"]);
  expect(result.stderr).toContain(words);
});

test.for([
  ["check-no-new-access", "--check-no-new-access", "existingPolicyDocument"],
  ["check-access-not-granted", "--check-access-not-granted=s3:GetObject", "access"],
  ["check-no-public-access", "--check-no-public-access", "resourceType"],
])(
  "%s is called only on its own option, and old findings stay old",
  async ([name, option = "", field = ""]) => {
    const { seen, run } = await analyzer(({ operation, body }) => {
      if (operation === "validation") return { findings: [finding("OLD", "WARNING", "Effect")] };
      const isNew = /new\/|sns/.test(body.newPolicyDocument ?? body.policyDocument);
      return isNew ? { result: "FAIL", message: "Too much.", reasons: [{ statementIndex: 0 }] } : {};
    });
    const folder = repositoryWith(stack({ a: role(service("lambda"), [reads("old")]) }));
    writeFiles(folder, stack({ a: role(service("sns"), [reads("new")]) }));
    const { status, stdout } = await run(folder, [...ASK, "--since", "HEAD", option]);
    const charged = seen.calls.filter(({ operation }) => operation !== "validation");
    expect([...new Set(charged.map(({ operation }) => operation))]).toEqual([name]);
    expect(charged[0]?.body).toHaveProperty(field);
    expect(status).toBe(1);
    for (const { message } of JSON.parse(stdout).findings)
      expect(message).toMatch(/fails Check\w+: Too much$/);
    expect((await run(folder, [option])).stderr).toContain("needs --access-analyzer");
  },
);

test("no config switches it on, and one that turns the rule off spares the calls", async () => {
  const { seen, run } = await analyzer();
  const configured = (config: string, ...args: string[]) =>
    run(folderWith({ "main.tf": MAIN, ".iam-lint.yaml": config }), args);
  expect((await configured("accessAnalyzer: true")).stderr).toContain("unknown key");
  expect((await configured("rules: { access-analyzer: error }")).status).toBe(0);
  expect(
    (await configured("rules: { access-analyzer: off }", ...ASK, "--check-access-not-granted=s3:GetObject"))
      .status,
  ).toBe(0);
  expect(seen.connections).toBe(0);
});

test("a misspelt action is refused before it is paid for", async () => {
  const { seen, run } = await analyzer();
  const { status, stderr } = await run(folderWith({ "main.tf": MAIN }), [
    ...ASK,
    "--check-access-not-granted=s3:GetObjct",
  ]);
  expect([status, seen.connections, stderr]).toEqual([
    2,
    0,
    expect.stringContaining('did you mean "s3:GetObject"'),
  ]);
});

test("an unknown region becomes a region outside an ARN too", async () => {
  const { seen, run } = await analyzer();
  await run(
    folderWith(stack({ a: role({ Service: { "Fn::Sub": "logs.${AWS::Region}.amazonaws.com" } }) })),
    ASK,
  );
  expect(seen.calls[0]?.body.policyDocument).toContain("logs.us-east-1.amazonaws.com");
});
