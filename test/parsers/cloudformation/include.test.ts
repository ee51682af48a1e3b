import { Socket } from "node:net";
import { afterEach, describe, expect, test, vi } from "vitest";
import { expandIncludes } from "../../../src/parsers/cloudformation/include/expand.ts";
import { readDocuments } from "../../../src/parsers/cloudformation/template.ts";
import { dataOf } from "../../support/data.ts";
import { brief, filesIn, lintFiles, loadFiles, ROOT } from "../../support/index.ts";
import recorded from "./cfn-include/recorded.json" with { type: "json" };
import { lambda, resourcesIn, role } from "./resources.ts";

const topic = (value: string) =>
  `Resources:\n  Topic:\n    Type: AWS::SNS::Topic\n    Properties:\n      Value: ${value}\n`;

test.each(Object.entries(recorded))("%s expands as it does with cfn-include", (name, expected) => {
  const { workspace } = loadFiles(filesIn(`${import.meta.dirname}/cfn-include`));
  const file = workspace.read(`${ROOT}/${name}`)!;
  expect(dataOf(expandIncludes(readDocuments(file).documents[0]!, file, workspace, new Set()))).toEqual(
    expected,
  );
});

test("a finding points into the included file, which is no template of its own", () => {
  const { findings } = lintFiles({
    "main.yaml": `Fn::Merge:\n  - !Include roles.yaml\n  - Resources:\n      Run: { Type: "AWS::Lambda::Function", Properties: { Role: !GetAtt Role.Arn } }\n`,
    "roles.yaml": `Resources:\n  Role:${role("ec2.amazonaws.com")}`,
  });
  expect(findings.map(brief)).toEqual(["error service-not-trusted main.yaml:4"]);
  expect(findings[0]?.related[0]).toMatchObject({ file: "roles.yaml", line: 7 });
});

test("AWS::Include reads a local snippet, and leaves its map open for one in S3", () => {
  const include = (location: string) =>
    topic(`{ Own: 1, "Fn::Transform": { Name: "AWS::Include", Parameters: { Location: "${location}" } } }`);
  expect(resourcesIn({ "a.yaml": include("b.yaml"), "b.yaml": "More: 2" }).data("Topic", "Value")).toEqual({
    Own: 1,
    More: 2,
  });
  expect(resourcesIn({ "a.yaml": include("s3://bucket/b.yaml") }).data("Topic", "Value")).toEqual({
    Own: 1,
    "…": true,
  });
});

describe("a template cannot reach out", () => {
  afterEach(() => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  });

  test.each([
    "!Include ../outside.yaml",
    "!Include /outside.yaml",
    "!Include file:///outside.yaml",
    "!Include link.yaml",
    "!Include { type: string, location: ../outside.yaml }",
    '!Map [[".."], up, { "Fn::Include": "${up}/outside.yaml" }]',
    "!GetEnv LINT_TEST_SECRET",
    '!Map [[GetEnv], name, { "Fn::${name}": LINT_TEST_SECRET }]',
    "!Include http://host.invalid/a.yaml",
    "!Include s3://bucket/a.yaml",
    '!Map [[http], scheme, { "Fn::Include": "${scheme}://host.invalid/a.yaml" }]',
    "!Include { type: api, service: STS, action: getCallerIdentity }",
    '{ "Fn::Eval": { script: "process.env.LINT_TEST_SECRET" } }',
  ])("%s", (directive) => {
    vi.stubEnv("LINT_TEST_SECRET", "secret");
    const refuse = () => {
      throw new Error("no connection may be opened");
    };
    const connections = [
      vi.spyOn(Socket.prototype, "connect").mockImplementation(refuse),
      vi.spyOn(globalThis, "fetch").mockImplementation(refuse),
    ];
    const { data, workspace } = resourcesIn({
      "a.yaml": topic(directive),
      "../outside.yaml": "secret",
      "link.yaml": { link: "../outside.yaml" },
    });
    expect([data("Topic", "Value")].flat()).toEqual([
      expect.stringMatching(/^‹the (?:result of|environment variable)/),
    ]);
    expect([...workspace.skipped.keys()]).toContain(`${ROOT}/a.yaml`);
    for (const connection of connections) expect(connection).not.toHaveBeenCalled();
  });
});

describe("past a limit, the template is refused and the others are still checked", () => {
  const chain = Object.fromEntries(
    Array.from({ length: 30 }, (_, index) => [`part${index}.yaml`, `!Include part${index + 1}.yaml`]),
  );

  test.each([
    ["!Include loop.yaml", "form a cycle"],
    ["!Include part0.yaml", "nested deeper"],
    ["!Sequence [1, 1000000000]", "past the limit"],
    ["!Map [!Sequence [1, 1000], a, !Map [!Sequence [1, 1000], b, [a, b]]]", "past the limit"],
  ])("%s", (directive, message) => {
    const { findings } = lintFiles({
      ...chain,
      "a.yaml": topic(directive),
      "loop.yaml": "!Include loop.yaml",
      "b.yaml": `Resources:\n  Role:${role("ec2.amazonaws.com")}\n  Run:${lambda("!GetAtt Role.Arn")}`,
    });
    expect(findings.map(({ rule }) => rule).toSorted()).toEqual(["service-not-trusted", "unreadable-file"]);
    expect(findings.find(({ rule }) => rule === "unreadable-file")?.message).toContain(message);
  });
});
