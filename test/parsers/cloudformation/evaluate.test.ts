import { describe, expect, test } from "vitest";
import { decide } from "../../../src/value/decide.ts";
import { dataOf } from "../../support/data.ts";
import { brief, lintFiles } from "../../support/index.ts";
import { lambda, resourcesIn, role } from "./resources.ts";

const HEAD = `
Parameters:
  Free: { Type: String }
  Stage: { Type: String, Default: dev }
  Blank: { Type: String, Default: "" }
  Size: { Type: String, AllowedValues: [small, large] }
  Names: { Type: CommaDelimitedList, Default: "a, b" }
  Stored: { Type: "AWS::SSM::Parameter::Value<String>", Default: /some/name }
  Secret: { Type: String, NoEcho: true, Default: hunter2 }
Mappings:
  Stages:
    dev: { Name: development, Same: x }
    prod: { Name: production, Same: x }
Conditions:
  Never: !Equals [a, b]
  IsProd: !Equals [!Ref Stage, prod]
  HasBlank: !Not [!Equals [!Ref Blank, ""]]
  IsFree: !Equals [!Ref Free, "yes"]
  Both: !And [!Condition IsFree, !Not [{ Condition: IsFree }]]
  Loop: !Not [!Condition Loop]
Resources:
  Named: { Type: "AWS::IAM::Role", Properties: { RoleName: app, Path: /team/ } }
  Unnamed: { Type: "AWS::IAM::Role" }
  Bucket: { Type: "AWS::S3::Bucket", Properties: { BucketName: !Sub "\${Stage}-data" } }
  Logs: { Type: "AWS::Logs::LogGroup", Properties: { LogGroupName: app } }
  Cluster: { Type: "AWS::EKS::Cluster" }
  Selfish: { Type: "AWS::SQS::Queue", Properties: { QueueName: !GetAtt Selfish.QueueName } }
`;

const valueOf = (written: string) =>
  resourcesIn({
    "a.yaml": `${HEAD}  It:\n    Type: AWS::SNS::Topic\n    Properties:\n      Value: ${written}\n`,
  }).value("It", "Value");

test.each([
  ["!Ref Free", "‹parameter Free›"],
  ["!Ref Names", ["a", "b"]],
  ["!Ref Size", { oneOf: ["small", "large", "‹parameter Size›"] }],
  ["!Ref Stored", "‹the SSM value of parameter Stored›"],
  ["!Sub x-${Secret}", "x-‹sensitive›"],
  ['"{{resolve:ssm:/a}}"', "‹a dynamic reference›"],
  ['!Sub "role/{{resolve:ssm:/${Stage}/a}}"', "role/‹a dynamic reference›"],
  ['!Join ["", ["{{resolve:ssm:", !Ref Free, "}}"]]', "‹a dynamic reference›"],
  ["!Sub ${!aws:username}/${AWS::Region}/${Named}", "${aws:username}/‹region›/app"],
  ['!Sub ["${Stage}", { Stage: own }]', "own"],
  ["${Stage}", "${Stage}"],
  ["!GetAtt Named.Arn", "arn:aws:iam::‹account›:role/team/app"],
  ['{ "Fn::GetAtt": [Unnamed, Arn] }', "arn:aws:iam::‹account›:role/‹name of Unnamed›"],
  ["!Sub ${Bucket.Arn}/*", "arn:aws:s3:::dev-data/*"],
  ["!GetAtt Logs.Arn", "arn:aws:logs:‹region›:‹account›:log-group:app:*"],
  ["!GetAtt Cluster.OpenIdConnectIssuerUrl", "https://‹the issuer of Cluster›"],
  ['!Select [1, !Split ["//", !GetAtt Cluster.OpenIdConnectIssuerUrl]]', "‹the issuer of Cluster›"],
  ["!GetAtt Selfish.QueueName", expect.stringContaining("depends on itself")],
  ['!Select [4, !Split [":", !Ref "AWS::StackId"]]', "‹account›"],
  ['!Split ["/", !Sub "a/${Free}/b"]', ["a", "…"]],
  ['!Join ["-", [a, !If [IsFree, b, !Ref "AWS::NoValue"], c]]', { oneOf: ["a-b-c", "a-c"] }],
  ['[a, !Ref "AWS::NoValue", !If [Never, b, !Ref "AWS::NoValue"]]', ["a"]],
  ['{ a: 1, b: !Ref "AWS::NoValue" }', { a: 1 }],
  ["!If [Both, a, b]", "b"],
  ["!If [Loop, a, b]", { oneOf: ["a", "b"] }],
  ["!If [HasBlank, !Ref Blank, none]", { oneOf: ["‹parameter Blank›", "none"] }],
  ["!FindInMap [Stages, !Ref Stage, Name]", "development"],
  ["!FindInMap [Stages, !Ref Free, Name]", { oneOf: ["development", "production"] }],
  ["!FindInMap [Stages, !Ref Free, Same]", "x"],
  ["!FindInMap [Stages, test, Name, { DefaultValue: other }]", "other"],
  ['{ "Fn::Length": !Ref Names }', 2],
  ['{ "Fn::ForEach::A": [X, [a-1, b], { "&{X}Key": !Sub "${X}!" }] }', { a1Key: "a-1!", bKey: "b!" }],
  ['{ a: 1, "Fn::Transform": { Name: Macro } }', "‹the result of Fn::Transform›"],
  ["!Rain::Env HOME", "‹the result of Fn::Rain::Env›"],
  ["!Equals 1", { oneOf: [true, false] }],
  ["!If [IsFree]", "‹the result of Fn::If›"],
])("%s", (written, expected) => expect(dataOf(valueOf(written))).toEqual(expected));

test("what comes from a default rests on it", () => {
  for (const written of ["!Ref Stage", "!GetAtt Bucket.Arn", "!FindInMap [Stages, !Ref Stage, Name]"])
    expect(valueOf(written)?.assumes?.map(({ message }) => message)).toEqual([
      "parameter Stage keeps its default",
    ]);
});

test("Fn::ToJsonString keeps the structure", () => {
  const value = valueOf("!ToJsonString { a: !Ref Stage }");
  expect(value?.kind === "text" && dataOf(value.decoded)).toEqual({ a: "dev" });
});

test("a reference knows its resource, and stands where it is written", () => {
  const value = valueOf("!GetAtt Unnamed.Arn");
  expect(value?.ref).toMatchObject({ address: "Unnamed", attribute: "Arn" });
  expect(value?.span?.file.text.slice(value.span.start, value.span.end)).toBe("!GetAtt Unnamed.Arn");
});

test("a resource is guarded by its condition, and depends on what it names", () => {
  const { all, at } = resourcesIn({
    "a.yaml": `${HEAD}
  Off: { Type: "AWS::SNS::Topic", Condition: Never }
  Prod: { Type: "AWS::SNS::Topic", Condition: IsProd, DependsOn: Middle }
  Middle: { Type: "AWS::SNS::Topic", Properties: { TopicName: !Sub "\${Bucket.Arn}" } }`,
  });
  expect(all.map(({ address }) => address)).not.toContain("Off");
  expect(decide(at("Prod").guard)).toMatchObject({
    answer: "no",
    assumes: [{ message: "parameter Stage keeps its default" }],
  });
  expect(["Middle", "Bucket", "Logs"].map((address) => at("Prod").dependsOn?.(address))).toEqual([
    true,
    true,
    false,
  ]);
});

describe("loops of resources", () => {
  const looping = (collection: string) => ({
    "a.yaml": `${HEAD}  Fn::ForEach::Topics:\n    - Id\n    - ${collection}\n    - Topic\${Id}: { Type: "AWS::SNS::Topic", Properties: { TopicName: !Ref Id } }\n`,
  });
  const names = (collection: string) =>
    resourcesIn(looping(collection))
      .all.filter(({ type }) => type === "AWS::SNS::Topic")
      .map(({ address, guard }) => [address, decide(guard).answer]);

  test("over a default", () =>
    expect(names("!Ref Names")).toEqual([
      ["Topica", "yes"],
      ["Topicb", "yes"],
    ]));
  test("over something unknown", () =>
    expect(names("!Ref Free")).toEqual([["Topic‹parameter Free›", "unknown"]]));

  test("past the limit", () => {
    const items = JSON.stringify(Array.from({ length: 100 }, (_, index) => `i${index}`));
    const body = ["A", "B", "C", "D"].reduce(
      (inner, id) => `{ "Fn::ForEach::${id}": [${id}, ${items}, ${inner}] }`,
      '{ "R${A}${B}${C}${D}": { Type: "AWS::IAM::Role" } }',
    );
    expect(lintFiles({ "a.yaml": `Resources: ${body}` }).findings.map(({ message }) => message)).toEqual([
      expect.stringContaining("past the limit"),
    ]);
  });
});

test("thirty conditions are not enumerated", () => {
  const numbers = Array.from({ length: 30 }, (_, index) => index);
  const { findings } = lintFiles({
    "a.yaml": `Parameters:\n${numbers.map((n) => `  P${n}: { Type: String }\n`).join("")}
Conditions:\n${numbers.map((n) => `  C${n}: !Equals [!Ref P${n}, x]\n`).join("")}
Resources:
  Role:${role("ec2.amazonaws.com", `RoleName: !Join ["", [${numbers.map((n) => `!If [C${n}, a, b]`).join(", ")}]]`)}
  Run:${lambda("!GetAtt Role.Arn")}`,
  });
  expect(findings.map(brief)).toEqual([expect.stringContaining("error service-not-trusted")]);
});
