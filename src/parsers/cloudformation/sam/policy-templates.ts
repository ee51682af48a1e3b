import { fromData, record } from "../../../value/access.ts";
import { text } from "../../../value/text.ts";
import { list, unknown } from "../../../value/value.ts";
import type { Entry, Value } from "../../../value/value.ts";
import { call } from "../syntax.ts";

interface PolicyTemplate {
  readonly service: string;
  readonly actions: string;
  /** For `Fn::Sub`, with the template's parameters as variables. */
  readonly resources: readonly string[];
}

const regional = (service: string, actions: string, ...resources: readonly string[]): PolicyTemplate => ({
  service,
  actions,
  resources: resources.map(
    (end) => `arn:\${AWS::Partition}:${service}:\${AWS::Region}:\${AWS::AccountId}:${end}`,
  ),
});

const onTable = (actions: string): PolicyTemplate =>
  regional("dynamodb", actions, "table/${TableName}", "table/${TableName}/index/*");

const onBucket = (actions: string): PolicyTemplate => ({
  service: "s3",
  actions,
  resources: ["arn:${AWS::Partition}:s3:::${BucketName}", "arn:${AWS::Partition}:s3:::${BucketName}/*"],
});

const TABLE_READS = "GetItem BatchGetItem Query Scan DescribeTable";
const TABLE_WRITES = "PutItem UpdateItem BatchWriteItem";
const BUCKET_READS = "GetObject GetObjectVersion ListBucket GetBucketLocation GetLifecycleConfiguration";
const BUCKET_WRITES = "PutObject PutObjectAcl PutLifecycleConfiguration";

/**
 * What SAM's policy templates grant. Actions of theirs that grant nothing (`sqs:DeleteMessageBatch`,
 * `kinesis:ListStreams` on a stream) are left out, since the user could not mend them.
 */
const TEMPLATES: Readonly<Record<string, PolicyTemplate>> = {
  AWSSecretsManagerGetSecretValuePolicy: {
    service: "secretsmanager",
    actions: "GetSecretValue",
    resources: ["${SecretArn}"],
  },
  CloudWatchPutMetricPolicy: { service: "cloudwatch", actions: "PutMetricData", resources: ["*"] },
  DynamoDBCrudPolicy: onTable(`${TABLE_READS} ${TABLE_WRITES} DeleteItem ConditionCheckItem`),
  DynamoDBReadPolicy: onTable(TABLE_READS),
  DynamoDBWritePolicy: onTable(TABLE_WRITES),
  EventBridgePutEventsPolicy: regional("events", "PutEvents", "event-bus/${EventBusName}"),
  KinesisStreamReadPolicy: regional(
    "kinesis",
    "DescribeStream DescribeStreamSummary GetRecords GetShardIterator",
    "stream/${StreamName}",
  ),
  LambdaInvokePolicy: regional("lambda", "InvokeFunction", "function:${FunctionName}*"),
  S3CrudPolicy: onBucket(`${BUCKET_READS} ${BUCKET_WRITES} DeleteObject`),
  S3ReadPolicy: onBucket(BUCKET_READS),
  S3WritePolicy: onBucket(BUCKET_WRITES),
  SNSPublishMessagePolicy: regional("sns", "Publish", "${TopicName}"),
  SQSPollerPolicy: regional(
    "sqs",
    "ChangeMessageVisibility DeleteMessage GetQueueAttributes ReceiveMessage",
    "${QueueName}",
  ),
  SQSSendMessagePolicy: regional("sqs", "SendMessage", "${QueueName}"),
  StepFunctionsExecutionPolicy: regional("states", "StartExecution", "stateMachine:${StateMachineName}"),
};

/** A document of one statement that allows, standing where `at` does. */
export function allowing(actions: readonly string[], resources: Value, { span }: Value): Value {
  const statement = record(
    { Effect: text("Allow", span), Action: fromData(actions, span), Resource: resources },
    span,
  );
  return record({ Statement: list([statement], span) }, span);
}

/** The document that `TemplateName: { …parameters }` stands for. */
export function fromPolicyTemplate({ key, value: parameters }: Entry): Value {
  const name = key.literal ?? "";
  const found = Object.hasOwn(TEMPLATES, name) ? TEMPLATES[name] : undefined;
  if (found === undefined) return unknown(`SAM's policy template ${name}`, key.span);
  const resources = found.resources.map((resource) =>
    call("Fn::Sub", [text(resource, key.span), parameters], key),
  );
  const actions = found.actions.split(" ").map((action) => `${found.service}:${action}`);
  return allowing(actions, list(resources, key.span), key);
}
