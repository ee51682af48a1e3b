import { expect, test } from "vitest";
import { decide } from "../../../src/value/decide.ts";
import { lintFiles } from "../../support/index.ts";
import { resourcesIn, role } from "./resources.ts";

const sam = (type: string, properties: string, more = "") => ({
  "template.yaml": `Transform: AWS::Serverless-2016-10-31
Parameters:
  Given: { Type: String }
Conditions:
  Has: !Equals [!Ref Given, x]
Resources:
  Table: { Type: "AWS::Serverless::SimpleTable", Properties: { TableName: orders } }
  Other:${role("ec2.amazonaws.com")}
  It:
    Type: AWS::Serverless::${type}
    Properties: { ${properties} }
${more}`,
});

const managed = (name: string) => `arn:aws:iam::aws:policy/${name}`;

test("a function's role has what SAM adds, with Globals under its own properties", () => {
  const { data } = resourcesIn(
    sam(
      "Function",
      "Policies: [AWSLambdaRole, !Ref Given], RolePath: /own/, Events: { In: { Type: SQS } }",
      "Globals:\n  Function: { Tracing: Active, PermissionsBoundary: bound, RolePath: /global/ }\n",
    ),
  );
  expect(data("It", "Role")).toBe("arn:aws:iam::‹account›:role/own/‹name of ItRole›");
  expect(data("ItRole")).toMatchObject({
    PermissionsBoundary: "bound",
    ManagedPolicyArns: [
      managed("service-role/AWSLambdaBasicExecutionRole"),
      managed("AWSXrayWriteOnlyAccess"),
      managed("service-role/AWSLambdaSQSQueueExecutionRole"),
      managed("service-role/AWSLambdaRole"),
      "‹parameter Given›",
    ],
  });
});

test("a known policy template is expanded, and any other is unknown", () => {
  const { data } = resourcesIn(
    sam(
      "StateMachine",
      "Policies: [{ DynamoDBWritePolicy: { TableName: !Ref Table } }, { AthenaQueryPolicy: {} }]",
    ),
  );
  expect(data("ItRole", "Policies", 0, "PolicyDocument", "Statement", 0, "Resource", 0)).toBe(
    "arn:aws:dynamodb:‹region›:‹account›:table/orders",
  );
  expect(data("ItRole", "Policies", 1, "PolicyDocument")).toBe("‹SAM's policy template AthenaQueryPolicy›");
});

test("what SAM's templates grant earns no finding", () => {
  const templates = Object.entries({
    TableName: ["DynamoDBCrudPolicy", "DynamoDBReadPolicy", "DynamoDBWritePolicy"],
    BucketName: ["S3CrudPolicy", "S3ReadPolicy", "S3WritePolicy"],
    QueueName: ["SQSPollerPolicy", "SQSSendMessagePolicy"],
    EventBusName: ["EventBridgePutEventsPolicy"],
    FunctionName: ["LambdaInvokePolicy"],
    TopicName: ["SNSPublishMessagePolicy"],
    StreamName: ["KinesisStreamReadPolicy"],
    StateMachineName: ["StepFunctionsExecutionPolicy"],
  }).flatMap(([parameter, names]) => names.map((name) => `{ ${name}: { ${parameter}: name } }`));
  expect(
    lintFiles(sam("Function", `Policies: [${templates.join(", ")}, { CloudWatchPutMetricPolicy: {} }]`))
      .findings,
  ).toEqual([]);
});

test("the role is made only where none is given", () => {
  expect(resourcesIn(sam("Function", "Role: !Ref Given")).at("ItRole")).toBeUndefined();
  const { at } = resourcesIn(sam("Function", 'Role: !If [Has, !Ref Given, !Ref "AWS::NoValue"]'));
  expect(decide(at("ItRole").guard).answer).toBe("unknown");
});

test("a connector attaches an unknown policy", () => {
  const { data } = resourcesIn(
    sam("Function", "", "    Connectors:\n      Write: { Properties: { Destination: { Id: Table } } }\n"),
  );
  expect(data("ItWritePolicy")).toEqual({
    Roles: ["‹name of ItRole›"],
    PolicyDocument: "‹what a SAM connector grants›",
  });
});

test.each([
  ["Function", "Role: !GetAtt Other.Arn", "lambda"],
  [
    "Function",
    "AssumeRolePolicyDocument: { Statement: [{ Effect: Allow, Action: sts:AssumeRole, Principal: { Service: ec2.amazonaws.com } }] }",
    "lambda",
  ],
  [
    "Function",
    "Events: { Daily: { Type: ScheduleV2, Properties: { RoleArn: !GetAtt Other.Arn } } }",
    "scheduler",
  ],
  ["Function", "DeploymentPreference: { Role: !GetAtt Other.Arn }", "codedeploy"],
  ["StateMachine", "Role: !GetAtt Other.Arn", "states"],
  [
    "StateMachine",
    "Events: { Daily: { Type: Schedule, Properties: { RoleArn: !GetAtt Other.Arn } } }",
    "events",
  ],
  ["Api", "Auth: { Authorizers: { Token: { FunctionInvokeRole: !GetAtt Other.Arn } } }", "apigateway"],
])("%s with %s must trust %s", (type, properties, service) => {
  expect(lintFiles(sam(type, properties)).findings).toMatchObject([
    {
      rule: "service-not-trusted",
      level: "error",
      help: expect.stringContaining(`${service}.amazonaws.com`),
    },
  ]);
});

test("a published version at the edge needs more than the implicit role trusts", () => {
  const distribution = `  Site:
    Type: AWS::CloudFront::Distribution
    Properties:
      DistributionConfig:
        DefaultCacheBehavior:
          LambdaFunctionAssociations: [{ LambdaFunctionARN: !Ref It.Version }]`;
  expect(lintFiles(sam("Function", "AutoPublishAlias: live", distribution)).findings).toMatchObject([
    { help: expect.stringContaining("edgelambda") },
  ]);
});
