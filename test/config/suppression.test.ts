import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { lintFiles } from "../support/index.ts";
import type { Files } from "../support/index.ts";
import { BROKEN, edited, HOLDING, policyTemplate } from "../support/samples.ts";

const RULE = "service-account-not-trusted";
const IGNORE = `iam-lint: ignore ${RULE} moving soon`;
const UNUSED = "unused-suppression";

const rulesIn = (files: Files) =>
  lintFiles(files)
    .findings.map(({ rule }) => rule)
    .toSorted();
const broken = (file: keyof typeof BROKEN, line: number, change: object) => ({
  ...BROKEN,
  [file]: edited(BROKEN[file], line, change),
});

const terraformPolicy = (name: string) => `data "aws_iam_policy_document" "${name}" {
  statement {
    actions   = ["*"]
    resources = ["*"]
  }
}
resource "aws_iam_policy" "${name}" {
  policy = data.aws_iam_policy_document.${name}.json
}
`;

describe("comments", () => {
  test.for<[keyof typeof BROKEN, number, object]>([
    ["k8s/app.yaml", 7, { ending: ` # ${IGNORE}` }],
    ["k8s/app.yaml", 7, { above: `    # ${IGNORE}\n    # more words` }],
    ["k8s/app.yaml", 3, { above: `# ${IGNORE}` }],
    ["k8s/app.yaml", 1, { above: `# ${IGNORE}\n---` }],
    ["iam/main.tf", 9, { ending: ` // ${IGNORE}` }],
    ["iam/main.tf", 5, { above: `    /* ${IGNORE} */` }],
    ["iam/main.tf", 1, { above: `#${IGNORE}\n` }],
    ["iam/main.tf", 1, { ending: ` # iam-lint: ignore ${RULE} until 2999-01-01` }],
  ])("%s:%i %j silences the finding", ([file, line, change]) => {
    const { findings, summary } = lintFiles(broken(file, line, change));
    expect([findings, summary.suppressed]).toEqual([[], 1]);
  });

  test("one on another line does not", () => {
    expect(rulesIn(broken("k8s/app.yaml", 4, { ending: ` # ${IGNORE}` }))).toEqual([RULE, UNUSED]);
  });

  test("text in a string is no comment", () => {
    expect(
      rulesIn(broken("iam/main.tf", 9, { above: `      Sid = lower("# ${IGNORE}") == "" ? "a" : "b"` })),
    ).toEqual([RULE]);
  });

  test("one block's comment does not reach the next", () => {
    const text = `# iam-lint: ignore over-broad-action\n${terraformPolicy("a")}${terraformPolicy("b")}`;
    expect(lintFiles({ "main.tf": text }).findings.map(({ line }) => line)).toEqual([13]);
  });

  test.for<[string, Files]>([
    ["in the module", { "m/main.tf": `# iam-lint: ignore over-broad-action\n${terraformPolicy("a")}` }],
    [
      "above its call",
      { "main.tf": '# iam-lint: ignore over-broad-action\nmodule "m" {\n  source = "./m"\n}\n' },
    ],
  ])("a finding in a local module is suppressed %s", ([, change]) => {
    const files = { "main.tf": 'module "m" {\n  source = "./m"\n}\n', "m/main.tf": terraformPolicy("a") };
    expect([rulesIn(files), rulesIn({ ...files, ...change })]).toEqual([["over-broad-action"], []]);
  });

  test.for([
    [`ignore ${RULE} until 2020-01-01 later`, `The suppression of ${RULE} expired on 2020-01-01`],
    [
      `ignore ${RULE} until 2999-02-30`,
      `The suppression of ${RULE} has no effect, because 2999-02-30 is not a date`,
    ],
    [
      "ignore service-acount-not-trusted",
      "The suppression names service-acount-not-trusted, which is not a rule",
    ],
    [`disable ${RULE}`, "This suppression is malformed, so it has no effect"],
    ["ignore", "This suppression is malformed, so it has no effect"],
  ])("%s leaves the finding, and says why", ([directive, message]) => {
    const { findings } = lintFiles(broken("k8s/app.yaml", 7, { ending: ` # iam-lint: ${directive}` }));
    expect(findings.map((found) => (found.rule === UNUSED ? found.message : found.rule))).toEqual([
      RULE,
      message,
    ]);
  });

  test("each rule of a list must earn its place", () => {
    const { findings } = lintFiles(
      broken("k8s/app.yaml", 7, { ending: ` # iam-lint: ignore unknown-role, ${RULE} why` }),
    );
    expect(findings.map(({ message }) => message)).toEqual([
      "The suppression of unknown-role matches no finding",
    ]);
  });

  test("one for a rule that is off is not unused", () => {
    const files = { ...HOLDING, "k8s/app.yaml": `# ${IGNORE}\n${HOLDING["k8s/app.yaml"]}` };
    expect([rulesIn(files), rulesIn({ ...files, ".iam-lint.yaml": `rules: { ${RULE}: off }` })]).toEqual([
      [UNUSED],
      [],
    ]);
  });
});

/** A template with a second, unsuppressed policy, in both syntaxes. */
function leftBy(metadata: object) {
  const { Policy } = parse(policyTemplate()).Resources;
  const json = JSON.stringify({ Resources: { Policy: { Metadata: metadata, ...Policy }, Second: Policy } });
  const yaml =
    edited(policyTemplate(), 3, { above: `    Metadata: ${JSON.stringify(metadata)}` }) +
    policyTemplate().replace("Resources:\n  Policy", "  Second");
  const [first, second] = [{ "t.json": json }, { "t.yaml": yaml }].map((files) =>
    lintFiles(files).findings.map(({ addresses }) => addresses[0]),
  );
  expect(first).toEqual(second);
  return first;
}

test.for([
  { "iam-lint": { ignore: [{ rule: "over-broad-action", reason: "break glass", until: "2999-01-01" }] } },
  { "iam-lint": { ignore: ["over-broad-action break glass"] } },
  { "iam-lint": "ignore over-broad-action break glass" },
  { cfn_nag: { rules_to_suppress: [{ id: "F5", reason: "break glass" }] } },
  { checkov: { skip: [{ id: "CKV_AWS_63" }] } },
])("Metadata %j silences its resource alone", (metadata) => {
  expect(leftBy(metadata)).toEqual(["Second"]);
});

test("the config suppresses by address and path", () => {
  const files = { "a/t.yaml": policyTemplate(), "b/t.yaml": policyTemplate() };
  const left = (entry: string) =>
    lintFiles({ ...files, ".iam-lint.yaml": `ignore: [{ rule: over-broad-action, ${entry} }]` }).findings.map(
      ({ file }) => file,
    );
  expect(left('address: "Pol*"')).toEqual([]);
  expect(left("address: Policy, paths: [a]")).toEqual(["b/t.yaml"]);
  expect(left("address: Other")).toEqual([".iam-lint.yaml", "a/t.yaml", "b/t.yaml"]);
});

describe("other tools' comments", () => {
  test.for<[number, string, string[]]>([
    [2, "  #checkov:skip=CKV_AWS_49: break glass", []],
    [6, "#checkov:skip=CKV_AWS_1", []],
    [1, "#tfsec:ignore:aws-s3-enable-versioning tfsec:ignore:aws-iam-no-policy-wildcards", []],
    [3, "    # trivy:ignore:avd-aws-0057:exp:2999-01-01", []],
    [3, "    # trivy:ignore:AVD-AWS-0057:exp:2020-01-01", ["over-broad-action"]],
    [2, "  #checkov:skip=CKV_AWS_18: about logging", ["over-broad-action"]],
  ])("before line %i, %s", ([line, above, left]) => {
    expect(rulesIn({ "main.tf": edited(terraformPolicy("a"), line, { above }) })).toEqual(left);
  });

  test("never silence a broken relationship", () => {
    const above = "  #checkov:skip=CKV_AWS_1,CKV_AWS_356\n  #tfsec:ignore:aws-iam-no-policy-wildcards";
    expect(rulesIn(broken("iam/main.tf", 3, { above }))).toEqual([RULE]);
  });
});

test.for([
  `${RULE} (until 2020-01-01) soon`,
  `${RULE}, until 2020-01-01`,
  `${RULE} soon, expires: 2020-01-01`,
])("the date of `%s` counts", (directive) => {
  const { findings } = lintFiles(broken("iam/main.tf", 1, { above: `# iam-lint: ignore ${directive}` }));
  expect(findings.map(({ message }) => message)).toEqual([
    `The suppression of ${RULE} expired on 2020-01-01`,
    expect.stringContaining("cannot assume"),
  ]);
});

test.for([
  `# iam-lint: ignore[${RULE}]`,
  `# iam-lint: ignore ${RULE}.`,
  `/*\n * ${IGNORE}\n */`,
  `# ${IGNORE} until 2 teams agree`,
])("%j silences the finding", (above) => expect(rulesIn(broken("iam/main.tf", 1, { above }))).toEqual([]));

test("a misspelt until in Metadata does not make a suppression last for ever", () => {
  const above = "    Metadata: { iam-lint: { ignore: [{ rule: over-broad-action, untill: 2020-01-01 }] } }";
  expect(rulesIn({ "t.yaml": edited(policyTemplate(), 3, { above }) })).toEqual([
    "over-broad-action",
    UNUSED,
  ]);
});
