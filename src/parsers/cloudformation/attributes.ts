import { CLUSTER_ISSUER_SHAPE, URL_SUFFIX, buildArn, generatedName, iamArn } from "../../iam/arn.ts";
import type { Site } from "../../source/site.ts";
import { asText, get } from "../../value/access.ts";
import { concat, template, text, withoutPrefix } from "../../value/text.ts";
import type { Part } from "../../value/text.ts";
import { hole } from "../../value/value.ts";
import type { Shape, Text, Value } from "../../value/value.ts";
import { orElse } from "./absent.ts";

/** How a type is named, and what its ARN is. */
interface Naming {
  readonly service: string;
  /** What stands in the ARN before the name. */
  readonly prefix: string;
  /** The property that names it. Without one, the name is generated. */
  readonly name?: string;
  /** What `Ref` gives, if not the name. */
  readonly ref?: "arn" | "other";
  /** The attribute that holds the ARN, if not `Arn`. */
  readonly arn?: string;
}

const NAMINGS: Readonly<Record<string, Naming>> = {
  "AWS::IAM::Role": { service: "iam", prefix: "role", name: "RoleName" },
  "AWS::IAM::User": { service: "iam", prefix: "user", name: "UserName" },
  "AWS::IAM::Group": { service: "iam", prefix: "group", name: "GroupName" },
  "AWS::IAM::InstanceProfile": { service: "iam", prefix: "instance-profile", name: "InstanceProfileName" },
  "AWS::IAM::ManagedPolicy": {
    service: "iam",
    prefix: "policy",
    name: "ManagedPolicyName",
    ref: "arn",
    arn: "PolicyArn",
  },
  "AWS::IAM::OIDCProvider": { service: "iam", prefix: "oidc-provider", name: "Url", ref: "arn" },
  "AWS::IAM::SAMLProvider": { service: "iam", prefix: "saml-provider", name: "Name", ref: "arn" },
  "AWS::S3::Bucket": { service: "s3", prefix: "", name: "BucketName" },
  "AWS::SQS::Queue": { service: "sqs", prefix: "", name: "QueueName", ref: "other" },
  "AWS::SNS::Topic": { service: "sns", prefix: "", name: "TopicName", ref: "arn", arn: "TopicArn" },
  "AWS::KMS::Key": { service: "kms", prefix: "key/" },
  "AWS::Lambda::Function": { service: "lambda", prefix: "function:", name: "FunctionName" },
  "AWS::DynamoDB::Table": { service: "dynamodb", prefix: "table/", name: "TableName" },
  "AWS::DynamoDB::GlobalTable": { service: "dynamodb", prefix: "table/", name: "TableName" },
  "AWS::Logs::LogGroup": { service: "logs", prefix: "log-group:", name: "LogGroupName" },
  "AWS::Kinesis::Stream": { service: "kinesis", prefix: "stream/", name: "Name" },
  "AWS::KinesisFirehose::DeliveryStream": {
    service: "firehose",
    prefix: "deliverystream/",
    name: "DeliveryStreamName",
  },
  "AWS::Events::EventBus": { service: "events", prefix: "event-bus/", name: "Name" },
  "AWS::StepFunctions::StateMachine": {
    service: "states",
    prefix: "stateMachine:",
    name: "StateMachineName",
    ref: "arn",
  },
  "AWS::SecretsManager::Secret": {
    service: "secretsmanager",
    prefix: "secret:",
    name: "Name",
    ref: "arn",
    arn: "Id",
  },
  "AWS::ECR::Repository": { service: "ecr", prefix: "repository/", name: "RepositoryName" },
  "AWS::ECS::Cluster": { service: "ecs", prefix: "cluster/", name: "ClusterName" },
  "AWS::EKS::Cluster": { service: "eks", prefix: "cluster/", name: "Name" },
  "AWS::CodeBuild::Project": { service: "codebuild", prefix: "project/", name: "Name" },
};

const ISSUER_SHAPE: Shape = { ...CLUSTER_ISSUER_SHAPE, generated: true };

export interface Named extends Site {
  readonly type: string;
  readonly attributes: Value;
}

const idOf = ({ deployment, address }: Named): string => `${deployment.id}:${address}`;

function property(resource: Named, name: string | undefined, fallback: Text): Text {
  const value = name === undefined ? undefined : orElse(get(resource.attributes, name), () => fallback);
  return asText(value, resource.guard) ?? fallback;
}

function nameOf(resource: Named, naming: Naming): Text {
  return property(
    resource,
    naming.name,
    concat([generatedName(idOf(resource), `name of ${resource.address}`)]),
  );
}

function endOfArn(resource: Named): Part {
  if (resource.type === "AWS::Logs::LogGroup") return ":*";
  if (resource.type !== "AWS::SecretsManager::Secret") return "";
  return template`-${hole("suffix", `${idOf(resource)} suffix`, { alphabet: /[A-Za-z\d]/, min: 6, max: 6 })}`;
}

export function arnOf(resource: Named): Text | undefined {
  const naming = NAMINGS[resource.type];
  if (naming === undefined) return undefined;
  const { account, region } = resource;
  const name = nameOf(resource, naming);
  if (naming.service === "s3") return buildArn("s3", "", "", name);
  if (naming.service !== "iam")
    return buildArn(naming.service, region, account, concat([naming.prefix, name, endOfArn(resource)]));
  if (naming.name !== "Url")
    return iamArn(naming.prefix, account, name, property(resource, "Path", text("/")));
  const issuer = withoutPrefix(name, "https://") ?? hole("issuer", `${idOf(resource)} issuer`);
  return iamArn(naming.prefix, account, issuer);
}

/** What `Ref` or `Fn::GetAtt` gives, where more is known of it than its resource. */
export function attributeOf(resource: Named, attribute: string): Text | undefined {
  const naming = NAMINGS[resource.type];
  if (naming === undefined) return undefined;
  if (attribute === (naming.arn ?? "Arn") || (attribute === "Ref" && naming.ref === "arn"))
    return arnOf(resource);
  if (attribute === "Ref" ? naming.ref === undefined : attribute === naming.name)
    return nameOf(resource, naming);
  if (naming.service === "sqs" && (attribute === "Ref" || attribute === "QueueUrl"))
    return template`https://sqs.${resource.region}.${URL_SUFFIX}/${resource.account}/${nameOf(resource, naming)}`;
  if (attribute !== "OpenIdConnectIssuerUrl") return undefined;
  return template`https://${hole(`the issuer of ${resource.address}`, `${idOf(resource)} issuer`, ISSUER_SHAPE)}`;
}
