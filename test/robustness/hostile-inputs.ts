import type { Files } from "../support/index.ts";

const DEEP = 100_000;
const nested = (open: string, close: string, inner = "1") => open.repeat(DEEP) + inner + close.repeat(DEEP);
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

/** `*a12` stands for ten to the twelfth items. */
const ALIASES = `a0: &a0 x\n${lines(12, (n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}*a${n}]`)}`;
const DEEP_LIST = nested("[", "]");

const template = (action: string, before = "") => `${before}Resources:
  Policy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Statement: [{ Effect: Allow, Resource: "*", Action: ${action} }]
`;

const terraform = (action: string, before = "") => `${before}
resource "aws_iam_policy" "p" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Resource = "*", Action = ${action} }] })
}
`;

const account = (value: string, before = "") => `${before}apiVersion: v1
kind: ServiceAccount
metadata:
  name: other
  annotations:
    eks.amazonaws.com/role-arn: ${value}
`;

const workflow = (role: string, before = "", strategy = "{}") => `${before}on: push
jobs:
  deploy:
    strategy: ${strategy}
    steps:
      - uses: aws-actions/configure-aws-credentials@v4
        with: { role-to-assume: ${role} }
`;

const values = (value: string, before = "") =>
  `${before}serviceAccount:\n  annotations:\n    eks.amazonaws.com/role-arn: ${value}\n`;

/** Each of forty files names the next one twice. */
const doubling = (file: (index: number) => [string, string]) =>
  Object.fromEntries(Array.from({ length: 40 }, (_, index) => file(index)));

const TEN = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
const wrapped = (count: number, wrap: (inner: string, level: number) => string, core: string) =>
  Array.from({ length: count }).reduce<string>((inner, _, level) => wrap(inner, level), core);

const TOO_DEEP = /nested deeper than the limit of 200 levels/;
const TOO_MANY_NODES = /with its aliases expanded, it is past the limit of 2000000 nodes/;
const TOO_MANY_INCLUDED = /its includes and loops expand past the limit of 500000 nodes/;
const TOO_MANY_ITEMS = /it grows past the limit of 200000 items/;
/** It is read with little work, so no limit is met. */
const NOTHING_TO_TELL = /^(?![^]*unreadable-file)/;

/** By name: the files, and what the user is told. */
export const HOSTILE: Record<string, [Files, RegExp]> = {
  "template: alias bomb": [{ "t.yaml": template("*a12", ALIASES) }, TOO_MANY_NODES],
  "template: alias that holds itself": [
    { "t.yaml": template("*a", "a: &a [*a]\n") },
    /alias has no anchor before it/,
  ],
  "template: nested brackets": [{ "t.yaml": template(DEEP_LIST) }, TOO_DEEP],
  "template: nested dashes": [{ "t.yaml": template("x", `a:\n  ${"- ".repeat(DEEP)}x\n`) }, TOO_DEEP],
  "template: nested JSON": [
    { "t.json": `{"Resources": {"R": {"Type": "AWS::IAM::Role", "Properties": ${DEEP_LIST}}}}` },
    TOO_DEEP,
  ],
  "template: nested JSON in a string": [
    {
      "t.yaml": `Resources:\n  P:\n    Type: AWS::IAM::ManagedPolicy\n    Properties:\n      PolicyDocument: "${DEEP_LIST}"\n`,
    },
    TOO_DEEP,
  ],
  "template: loops in loops": [
    {
      "t.yaml": `Transform: AWS::LanguageExtensions\nResources: ${wrapped(
        9,
        (inner, level) => `{ "Fn::ForEach::L${level}": [V${level}, ${TEN}, ${inner}] }`,
        `{ "R${lines(9, (n) => `\${V${n}}`).replaceAll("\n", "")}": { Type: "AWS::IAM::Role" } }`,
      )}\n`,
    },
    /its loops expand past the limit of 500000 nodes/,
  ],
  "template: stack that nests itself": [
    {
      "t.yaml": `${template("s3:GetObject")}  Again:\n    Type: AWS::CloudFormation::Stack\n    Properties: { TemplateURL: t.yaml }\n`,
    },
    /the template of nested stack Again was not read/,
  ],
  "template: stacks that double": [
    doubling((n) => [
      `s/t${n}.yaml`,
      template("s3:GetObject") +
        lines(
          2,
          (k) =>
            `  S${k}: { Type: "AWS::CloudFormation::Stack", Properties: { TemplateURL: t${n + 1}.yaml } }`,
        ),
    ]),
    /past the limit of 20 levels or 2500 stacks/,
  ],
  "cfn-include: file that includes itself": [
    { "t.yaml": template("!Include t.yaml") },
    /its includes form a cycle/,
  ],
  "cfn-include: files that double": [
    {
      "t.yaml": template("!Include p0.yaml"),
      ...doubling((n) => [`p${n}.yaml`, n >= 17 ? "x" : `[${`!Include p${n + 1}.yaml, `.repeat(8)}x]`]),
    },
    TOO_MANY_INCLUDED,
  ],
  "cfn-include: huge sequence": [
    { "t.yaml": template("!Sequence [1, 10000000000]") },
    /Fn::Sequence expands past the limit/,
  ],
  "cfn-include: maps in maps": [
    {
      "t.yaml": template(wrapped(10, (inner, level) => `{ "Fn::Map": [${TEN}, v${level}, ${inner}] }`, "x")),
    },
    TOO_MANY_INCLUDED,
  ],
  "policy file: nesting": [
    { "policy.json": `{"Statement": [{"Effect": "Allow", "Action": ${DEEP_LIST}}]}` },
    TOO_DEEP,
  ],
  "plan: nesting": [
    {
      "plan.json": `{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": ${DEEP_LIST}}`,
    },
    TOO_DEEP,
  ],
  "Terraform: nested brackets": [{ "x/main.tf": terraform(DEEP_LIST) }, TOO_DEEP],
  "Terraform: nested blocks": [{ "x/main.tf": nested("a {\n", "}\n", "") }, TOO_DEEP],
  "Terraform: nested strings": [{ "x/main.tf": terraform(nested('"${', '}"')) }, TOO_DEEP],
  "Terraform: nested negations": [{ "x/main.tf": terraform(nested("!", "")) }, TOO_DEEP],
  "Terraform: long sum": [{ "x/main.tf": terraform(nested("1 + ", "")) }, /the malformed action "100001"/],
  "Terraform: long conditional": [{ "x/main.tf": terraform(nested("false ? 1 : ", "")) }, TOO_DEEP],
  "Terraform: nested JSON syntax": [{ "x/main.tf.json": `{"locals": {"a": ${DEEP_LIST}}}` }, TOO_DEEP],
  "Terraform: nested variable file": [
    { "x/main.tf": terraform("var.a", 'variable "a" {}'), "x/terraform.tfvars": `a = ${DEEP_LIST}` },
    TOO_DEEP,
  ],
  "Terraform: huge range": [
    { "x/main.tf": terraform("range(1e12)") },
    /range\(\) would go past Terraform's limit of 1024/,
  ],
  "Terraform: loops in loops": [
    { "x/main.tf": terraform(wrapped(4, (inner) => `[for i in range(1000) : ${inner}]`, '"x"')) },
    /the limit of 200000 loop turns/,
  ],
  "Terraform: huge product": [
    { "x/main.tf": terraform("setproduct(range(1000), range(1000), range(1000))") },
    TOO_MANY_ITEMS,
  ],
  "Terraform: huge padding": [
    { "x/main.tf": terraform('format("%2000000000s", "x")') },
    /past the limit of 16777216 characters/,
  ],
  "Terraform: text that doubles": [
    {
      "x/main.tf": terraform(
        "local.a60",
        `locals {\na0 = "x"\n${lines(60, (n) => `a${n + 1} = "\${local.a${n}}\${local.a${n}}"`)}}`,
      ),
    },
    TOO_MANY_ITEMS,
  ],
  "Terraform: list that doubles": [
    {
      "x/main.tf": terraform(
        "local.a60",
        `locals {\na0 = "x"\n${lines(60, (n) => `a${n + 1} = [local.a${n}, local.a${n}]`)}}`,
      ),
    },
    TOO_MANY_ITEMS,
  ],
  "Terraform: huge count": [
    { "x/main.tf": 'resource "aws_iam_user" "u" {\n  count = 1e9\n}\n' },
    /more than the limit of 10000 instances/,
  ],
  "Terraform: recursive module": [
    {
      "x/main.tf": 'module "m" {\n  source = "./m"\n}\n',
      "x/m/main.tf": terraform('"s3:GetObject"', 'module "again" {\n  source = "./"\n}'),
    },
    /this module calls itself/,
  ],
  "Terraform: modules that double": [
    doubling((n) => [
      `x/m${n}/main.tf`,
      terraform(
        '"s3:GetObject"',
        lines(2, (k) => `module "m${k}" {\n  source = "../m${n + 1}"\n}`),
      ),
    ]),
    /past the limit of 50000 resources/,
  ],
  "Terraform: template that renders itself": [
    { "x/main.tf": terraform('templatefile("t.tpl", {})'), "x/t.tpl": '${templatefile("t.tpl", {})}' },
    /the limit of 500 nested expressions/,
  ],
  "Terraform: pathological regex": [
    { "x/main.tf": terraform(`regex("(a*)*(a|aa){100}b", "${"a".repeat(50_000)}")`) },
    /matching its pattern goes past the limit/,
  ],
  "Terraform: regex that expands": [
    { "x/main.tf": terraform('regex("((a{1000}){1000}){1000}", "a")') },
    /its pattern expands past the limit/,
  ],
  "Terraform: alias bomb in yamldecode": [
    { "x/main.tf": terraform('yamldecode(file("bomb.txt")).a12'), "x/bomb.txt": ALIASES },
    TOO_MANY_NODES,
  ],
  "manifest: alias bomb": [{ "x/a.yaml": account("*a12", ALIASES) }, TOO_MANY_NODES],
  "manifest: nesting": [{ "x/a.yaml": account(DEEP_LIST) }, TOO_DEEP],
  "Kustomize: alias bomb": [{ "x/kustomization.yaml": `${ALIASES}resources: *a12\n` }, TOO_MANY_NODES],
  "Kustomize: nesting": [{ "x/kustomization.yaml": `resources: ${DEEP_LIST}\n` }, TOO_DEEP],
  "Kustomize: bases in a circle": [
    { "x/kustomization.yaml": "resources: [../y]\n", "y/kustomization.yaml": "resources: [../x]\n" },
    /includes this kustomization in turn/,
  ],
  "Kustomize: bases that double": [
    {
      ...doubling((n) => [
        `x/b${n}/kustomization.yaml`,
        `namePrefix: p\nresources: [../b${n + 1}, ../b${n + 1}/]\n`,
      ]),
      "x/b40/kustomization.yaml": "resources: [a.yaml]\n",
      "x/b40/a.yaml": account("arn:aws:iam::111122223333:role/other"),
    },
    /past the limit of 20000 objects/,
  ],
  "Kustomize: patch that copies a map into itself": [
    {
      "x/a.yaml": account("arn:aws:iam::111122223333:role/other", "spec: {}\n"),
      "x/kustomization.yaml": `resources: [a.yaml]\npatches:\n  - target: { kind: ServiceAccount }\n    patch: |\n${lines(
        60,
        (n) => `      - { op: copy, from: /spec, path: /spec/a${n} }`,
      )}`,
    },
    /it copies more than the limit of 20000 nodes/,
  ],
  "Kustomize: pathological selector": [
    {
      "x/a.yaml": account("arn:aws:iam::111122223333:role/other").replace("other", "a".repeat(60)),
      "x/kustomization.yaml": `resources: [a.yaml]\npatches:\n  - target: { name: "(a*)*b" }\n    patch: "[{ op: remove, path: /metadata/annotations }]"\n`,
    },
    NOTHING_TO_TELL,
  ],
  "Helm values: alias bomb": [{ "x/values.yaml": values("*a12", ALIASES) }, TOO_MANY_NODES],
  "Helm values: nesting": [{ "x/values.yaml": values(DEEP_LIST) }, TOO_DEEP],
  "workflow: alias bomb": [{ ".github/workflows/a.yml": workflow("*a12", ALIASES) }, TOO_MANY_NODES],
  "workflow: nesting": [{ ".github/workflows/a.yml": workflow(DEEP_LIST) }, TOO_DEEP],
  "workflow: huge matrix": [
    {
      ".github/workflows/a.yml": workflow(
        '"${{ matrix.k0 }}"',
        "",
        `{ matrix: { ${lines(12, (n) => `k${n}: ${TEN},`).replaceAll("\n", " ")} } }`,
      ),
    },
    NOTHING_TO_TELL,
  ],
  "workflow: variables that double": [
    {
      ".github/workflows/a.yml": workflow(
        '"${{ env.A60 }}"',
        `env:\n  A0: x\n${lines(60, (n) => `  A${n + 1}: \${{ env.A${n} }}\${{ env.A${n} }}`)}`,
      ),
    },
    NOTHING_TO_TELL,
  ],
  "policy: pathological wildcard": [{ "t.yaml": template(`"s3:${"*a".repeat(5000)}b"`) }, NOTHING_TO_TELL],
  "config: pathological glob": [
    { ".iam-lint.yaml": `exclude: ["${"*a".repeat(30)}b"]\n`, [`${"a".repeat(100)}.txt`]: "" },
    NOTHING_TO_TELL,
  ],
  "ignore file: pathological pattern": [
    { ".gitignore": `${"*a".repeat(30)}b\n`, [`${"a".repeat(100)}.txt`]: "" },
    NOTHING_TO_TELL,
  ],
  "links: folder that holds itself": [
    { "x/loop": { link: ".." }, "x/y/up": { link: "../../x" } },
    /a link that leads to a folder that it lies in/,
  ],
  "links: files in a circle": [
    { "x/a.tf": { link: "b.tf" }, "x/b.tf": { link: "a.tf" } },
    /a link that leads nowhere, or round in a loop/,
  ],
  "links: module that is its own folder": [
    { "x/main.tf": terraform('"s3:GetObject"', 'module "m" {\n  source = "./m"\n}'), "x/m": { link: "." } },
    /nested deeper than the limit of 32 levels/,
  ],
  "one line of a million characters": [
    { "t.yaml": template(`"${"a ".repeat(500_000)}"`) },
    /malformed action/,
  ],
  "a file past the limit": [{ "t.yaml": `# ${"a".repeat(17 * 2 ** 20)}` }, /limit of 16 MiB/],
};

/** The config and the rules say how to judge, so a run with a bad one stops. */
export const HOSTILE_SETTINGS: Record<string, [Files, RegExp]> = {
  "config: alias bomb": [{ ".iam-lint.yaml": `${ALIASES}exclude: *a12\n` }, TOO_MANY_NODES],
  "config: nesting": [{ ".iam-lint.yaml": `exclude: ${DEEP_LIST}\n` }, TOO_DEEP],
  "config: braces that multiply": [
    { ".iam-lint.yaml": `exclude: ["${"{a,b}".repeat(40)}"]\n` },
    /at most 256 alternatives/,
  ],
  "rule: alias bomb": [
    { "rules.d/a.yaml": `apiVersion: iam-lint/v1\n${ALIASES}name: *a12\n` },
    TOO_MANY_NODES,
  ],
  "rule: nesting": [{ "rules.d/a.yaml": `apiVersion: iam-lint/v1\nname: ${DEEP_LIST}\n` }, TOO_DEEP],
  "rule: braces that multiply": [
    {
      "rules.d/a.yaml": `apiVersion: iam-lint/v1\nname: a\nlevel: error\nsummary: a\nhelp: a\nforbidStatement:\n  actions: ["s3:${"{a,b}".repeat(40)}"]\n`,
    },
    /over 256 alternatives/,
  ],
};
