import { managedPolicy } from "../../../iam/catalogue.ts";
import { fromData, record } from "../../../value/access.ts";
import { text } from "../../../value/text.ts";
import { list, unknown } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import { call, callOf, written, writtenEntries, writtenItems, writtenString } from "../syntax.ts";
import { allowing, fromPolicyTemplate } from "./policy-templates.ts";

const NO_VALUE = call("Ref", text("AWS::NoValue"), undefined);

/** Converts each value that an `Fn::If`, or a chain of them, may give. */
function throughIf(node: Value, convert: (leaf: Value) => Value): Value {
  const [test, ...branches] = writtenItems(node, "Fn::If");
  if (test === undefined) return writtenString(node, "Ref") === "AWS::NoValue" ? node : convert(node);
  return call("Fn::If", [test, ...branches.map((branch) => throughIf(branch, convert))], node);
}

const awsPolicyArn = (pathAndName: string, at: Value): Value =>
  call("Fn::Sub", text(`arn:\${AWS::Partition}:iam::aws:policy${pathAndName}`, at.span), at);

const isInline = (item: Value): boolean => item.kind === "dict" && callOf(item) === undefined;

/** SAM looks a name up among AWS's policies. One that our catalogue lacks is taken to have no path. */
function managedArn(item: Value): Value {
  const name = writtenString(item);
  if (name === undefined || !/^[\w+=,.@-]+$/.test(name)) return item;
  return awsPolicyArn(`${managedPolicy(name)?.path ?? "/"}${name}`, item);
}

function inlineDocument(item: Value): Value {
  const [only, second] = writtenEntries(item);
  return written(item, "Statement") !== undefined || only === undefined || second !== undefined
    ? item
    : fromPolicyTemplate(only);
}

const POLLERS: Readonly<Record<string, string>> = {
  DynamoDB: "DynamoDB",
  Kinesis: "Kinesis",
  MSK: "MSK",
  SQS: "SQSQueue",
};
const SENDING: Readonly<Record<string, string>> = {
  EventBridge: "events:PutEvents",
  Lambda: "lambda:InvokeFunction",
  SNS: "sns:Publish",
  SQS: "sqs:SendMessage",
};

/** What SAM grants a role beyond its `Policies`. */
export interface Grants {
  readonly arns: readonly Value[];
  /** By the name of the inline policy. */
  readonly documents: ReadonlyMap<string, Value>;
}

const mayBeNoValue = (node: Value): boolean =>
  writtenString(node, "Ref") === "AWS::NoValue" || writtenItems(node, "Fn::If").some(mayBeNoValue);

/** Where no destination is given, SAM makes a queue or topic of its own. */
function sendingTo(destination: Value): Value {
  const action = SENDING[writtenString(destination, "Type") ?? ""];
  const target = written(destination, "TargetArn") ?? written(destination, "Destination");
  return action === undefined || target === undefined || mayBeNoValue(target)
    ? unknown("what SAM grants for a destination", destination.span)
    : allowing([action], target, destination);
}

export function functionGrants(properties: Value, at: Value): Grants {
  const forLambda = (purpose: string, cause: Value): Value =>
    awsPolicyArn(`/service-role/AWSLambda${purpose}ExecutionRole`, cause);
  const arns = [forLambda("Basic", at)];
  const documents = new Map<string, Value>();
  const [tracing, network] = [written(properties, "Tracing"), written(properties, "VpcConfig")];
  if (tracing !== undefined && writtenString(tracing) !== "Disabled")
    arns.push(awsPolicyArn("/AWSXrayWriteOnlyAccess", tracing));
  if (network !== undefined) arns.push(forLambda("VPCAccess", at));
  for (const { key, value: event } of writtenEntries(properties, "Events")) {
    const type = writtenString(event, "Type") ?? "";
    const poller = POLLERS[type];
    if (poller !== undefined) arns.push(forLambda(poller, key));
    else if (["MQ", "SelfManagedKafka", "DocumentDB"].includes(type))
      documents.set(`${key.literal}Policy`, unknown(`what SAM grants for a ${type} event`, key.span));
  }
  for (const queue of writtenItems(properties, "DeadLetterQueue"))
    documents.set("DeadLetterQueuePolicy", sendingTo(queue));
  for (const { key, value } of writtenEntries(properties, "EventInvokeConfig", "DestinationConfig"))
    documents.set(`${key.literal}Policy`, sendingTo(value));
  return { arns, documents };
}

export function stateMachineGrants(properties: Value): Grants {
  const tracing = written(properties, "Tracing", "Enabled");
  return {
    arns: tracing?.kind === "bool" && tracing.value ? [awsPolicyArn("/AWSXrayWriteOnlyAccess", tracing)] : [],
    documents: new Map(),
  };
}

/** The properties of the role that SAM makes for a resource without a `Role`. */
export function implicitRole(
  id: string,
  service: string,
  properties: Value,
  grants: Grants,
  { span }: Value,
): Value {
  const policies = writtenItems(properties, "Policies");
  const named = (name: string, document: Value): Value =>
    record({ PolicyName: text(name, document.span), PolicyDocument: document }, document.span);
  const inline = policies.map((item, index) =>
    throughIf(item, (leaf) =>
      isInline(leaf) ? named(`${id}Policy${index}`, inlineDocument(leaf)) : NO_VALUE,
    ),
  );
  const managed = policies.map((item) =>
    throughIf(item, (leaf) => (isInline(leaf) ? NO_VALUE : managedArn(leaf))),
  );
  const generated = [...grants.documents].map(([name, document]) => named(name, document));
  const trust = {
    Effect: "Allow",
    Principal: { Service: `${service}.amazonaws.com` },
    Action: "sts:AssumeRole",
  };
  return record(
    {
      AssumeRolePolicyDocument:
        written(properties, "AssumeRolePolicyDocument") ??
        fromData({ Version: "2012-10-17", Statement: [trust] }, span),
      ManagedPolicyArns: list([...grants.arns, ...managed], span),
      Policies: list([...inline, ...generated], span),
      Path: written(properties, "RolePath"),
      PermissionsBoundary: written(properties, "PermissionsBoundary"),
    },
    span,
  );
}
