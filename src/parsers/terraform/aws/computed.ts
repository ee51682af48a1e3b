import {
  buildArn,
  CLUSTER_ISSUER_SHAPE,
  generatedName,
  iamArn,
  lookedUpPath,
  NAME_SHAPE,
  parseIamArn,
  PARTITION,
  URL_SUFFIX,
} from "../../../iam/arn.ts";
import { managedPolicy } from "../../../iam/catalogue.ts";
import { asText, get, record } from "../../../value/access.ts";
import { mapChoice } from "../../../value/choice.ts";
import { amend } from "../../../value/marks.ts";
import { concat, template, text, withoutPrefix } from "../../../value/text.ts";
import type { Part } from "../../../value/text.ts";
import { hole, identityOf, list, NULL, unknown } from "../../../value/value.ts";
import type { Text, Value } from "../../../value/value.ts";
import { unknownCaller, unknownRunner } from "../../runner.ts";
import { argument, holeFor, iamNameOf, nameOf, shaped } from "./subject.ts";
import type { Subject } from "./subject.ts";

type Compute = (subject: Subject) => Value;
type Attributes = Readonly<Record<string, Compute>>;
type Name = (subject: Subject) => Text;

const generated: Name = ({ deployment, address }) =>
  concat([{ ...generatedName(`${deployment}:${address}`), label: `the id of ${address}` }]);
const given =
  (key: string): Name =>
  (subject) =>
    argument(subject, key);
const regional = (subject: Subject, service: string, ...resource: readonly Part[]): Text =>
  buildArn(service, subject.region, subject.account, concat(resource));
const withoutScheme = (url: Text): Text => withoutPrefix(url, "https://") ?? url;

/** A resource whose ARN ends in its name, which the argument `key` gives. */
function named(service: string, prefix: string, key = "name", id: "name" | "arn" = "name"): Attributes {
  const name: Name = (subject) => nameOf(subject, key);
  const arn: Name = (subject) => regional(subject, service, prefix, name(subject));
  return { [key]: name, arn, id: id === "arn" ? arn : name };
}

/** A resource whose ARN ends in an id that AWS makes up. */
function numbered(service: string, prefix: string): Attributes {
  return { id: generated, arn: (subject) => regional(subject, service, prefix, generated(subject)) };
}

function iam(type: string, id: "name" | "arn" = "name"): Attributes {
  const path: Name = (subject) => argument(subject, "path", () => text("/"));
  const arn: Name = (subject) => iamArn(type, subject.account, iamNameOf(subject), path(subject));
  return { name: iamNameOf, path, arn, id: id === "arn" ? arn : iamNameOf };
}

function iamLookUp(type: string, key = "name"): Attributes {
  const name: Name = (subject) => shaped(argument(subject, key), NAME_SHAPE);
  const arn: Name = (subject) =>
    iamArn(type, subject.account, name(subject), lookedUpPath(`${type}:${identityOf(name(subject))}`));
  return { [key]: name, arn, ...(type === "role" && { id: name }) };
}

/** A cluster is identified by account, region and name, so every look-up of it gives one issuer. */
function cluster(name: Name): Attributes {
  const arn: Name = (subject) => regional(subject, "eks", "cluster/", name(subject));
  const identity: Compute = (subject) => {
    // A look-up may find any cluster, while two that are created are certainly two.
    const shape = { ...CLUSTER_ISSUER_SHAPE, generated: !subject.type.startsWith("data.") };
    const issuer = hole(`${subject.address}'s issuer`, `issuer:${identityOf(arn(subject))}`, shape);
    const oidc = record({ issuer: referring(subject, "issuer", template`https://${issuer}`) });
    return list([record({ oidc: list([oidc]) })]);
  };
  const endpoint: Name = (subject) =>
    concat([hole(`${subject.address}.endpoint`, `endpoint:${identityOf(arn(subject))}`)]);
  return { name, id: name, arn, identity, endpoint };
}

function issuerOf(subject: Subject): Text {
  const arn = asText(get(subject.attributes, "arn"));
  return (arn && parseIamArn(arn)?.name) ?? withoutScheme(argument(subject, "url"));
}

const oidcArn: Name = (subject) =>
  asText(get(subject.attributes, "arn")) ?? iamArn("oidc-provider", subject.account, issuerOf(subject));

/** Without a slash, so that a bucket's ARN is never taken for an object's. */
const bucketName: Name = (subject) => shaped(nameOf(subject, "bucket"), { alphabet: /[\w.-]/, min: 1 });
const BUCKET: Attributes = {
  bucket: bucketName,
  id: bucketName,
  arn: (subject) => buildArn("s3", "", "", bucketName(subject)),
};

const queueUrl: Name = (subject) =>
  template`https://sqs.${subject.region}.${URL_SUFFIX}/${subject.account}/${nameOf(subject)}`;

const secretArn: Name = (subject) =>
  asText(get(subject.attributes, "arn")) ??
  regional(
    subject,
    "secretsmanager",
    "secret:",
    subject.type.startsWith("data.") ? argument(subject, "name") : nameOf(subject),
    "-",
    holeFor(subject, "suffix", { alphabet: /[A-Za-z\d]/, min: 6, max: 6 }),
  );

const parameterArn: Name = (subject) => {
  const name = argument(subject, "name");
  return regional(subject, "ssm", "parameter/", withoutPrefix(name, "/") ?? name);
};

const credentialsOf = ({ deployment, account }: Subject): string => `${deployment}:${identityOf(account)}`;

const runnerOf = (subject: Subject): Value => subject.runner?.() ?? unknownRunner(credentialsOf(subject));

/** What STS calls the runner: for a role, one of its sessions. */
const callerArn: Compute = (subject) =>
  mapChoice(runnerOf(subject), (runner) => {
    const known = runner.kind === "text" ? parseIamArn(runner) : undefined;
    if (known === undefined) return unknownCaller(credentialsOf(subject));
    if (known.type !== "role") return runner;
    const session = hole("session", `session:${subject.deployment}`, NAME_SHAPE);
    return buildArn("sts", "", known.account, template`assumed-role/${known.name}/${session}`);
  });

const sessionIssuer: Compute = (subject) => {
  const written = get(subject.attributes, "arn") ?? NULL;
  const identify = (value: Value): string => identityOf(asText(value) ?? text(""));
  const isCaller = written.ref?.type === "data.aws_caller_identity" && written.kind === "choice";
  if (isCaller || identify(written) === identify(callerArn(subject))) return runnerOf(subject);
  return mapChoice(written, (arn) => {
    const known = arn.kind === "text" ? parseIamArn(arn) : undefined;
    if (known === undefined)
      return unknown(hole(`${subject.address}.issuer_arn`, `role of ${identify(arn)}`));
    if (known.type !== "assumed-role") return arn;
    return iamArn("role", known.account, known.name, lookedUpPath(`role:${identityOf(known.name)}`));
  });
};

/** A look-up by name finds AWS's own policies too, and fails if the account has one of the same name. */
const foundPolicyArn: Compute = (subject) => {
  const written = get(subject.attributes, "arn");
  const name = argument(subject, "name");
  if (written !== undefined || name.literal === undefined) return written ?? unknown(holeFor(subject, "arn"));
  const managed = managedPolicy(name.literal);
  return managed?.name === name.literal
    ? iamArn("policy", "aws", name, managed.path)
    : iamArn("policy", subject.account, name, lookedUpPath(`policy:${name.literal}`));
};

const regionOf: Name = (subject) => argument(subject, "name", () => subject.region);
const partition: Name = () => concat([PARTITION]);
const samlArn: Name = (subject) => iamArn("saml-provider", subject.account, argument(subject, "name"));

/** Resources that a data source of the same type finds by the same argument. */
const FOUND_BY_NAME: Readonly<Record<string, Attributes>> = {
  aws_s3_bucket: BUCKET,
  aws_sqs_queue: {
    name: nameOf,
    id: queueUrl,
    url: queueUrl,
    arn: (subject) => regional(subject, "sqs", nameOf(subject)),
  },
  aws_sns_topic: named("sns", "", "name", "arn"),
  aws_lambda_function: {
    ...named("lambda", "function:", "function_name"),
    invoke_arn: (subject) =>
      buildArn(
        "apigateway",
        subject.region,
        "lambda",
        template`path/2015-03-31/functions/${regional(subject, "lambda", "function:", nameOf(subject, "function_name"))}/invocations`,
      ),
    qualified_arn: (subject) =>
      regional(
        subject,
        "lambda",
        "function:",
        nameOf(subject, "function_name"),
        ":",
        holeFor(subject, "version"),
      ),
  },
  aws_dynamodb_table: named("dynamodb", "table/"),
  aws_cloudwatch_log_group: named("logs", "log-group:"),
  aws_cloudwatch_event_bus: named("events", "event-bus/"),
  aws_ecr_repository: named("ecr", "repository/"),
  aws_kinesis_stream: named("kinesis", "stream/", "name", "arn"),
  aws_kinesis_firehose_delivery_stream: named("firehose", "deliverystream/", "name", "arn"),
  aws_sfn_state_machine: named("states", "stateMachine:", "name", "arn"),
  aws_kms_alias: named("kms", ""),
  aws_secretsmanager_secret: { arn: secretArn, id: secretArn },
  aws_ssm_parameter: { name: given("name"), id: given("name"), arn: parameterArn },
  aws_eks_cluster: cluster(given("name")),
  aws_iam_openid_connect_provider: { arn: oidcArn, id: oidcArn, url: issuerOf },
};

const NAMESPACE: Attributes = {
  id: (subject) => asText(get(subject.attributes, "metadata", 0, "name")) ?? generated(subject),
};

const COMPUTED = new Map<string, Attributes>(
  Object.entries<Attributes>({
    ...FOUND_BY_NAME,
    ...Object.fromEntries(Object.entries(FOUND_BY_NAME).map(([type, row]) => [`data.${type}`, row])),
    aws_iam_role: iam("role"),
    aws_iam_user: iam("user"),
    aws_iam_group: iam("group"),
    aws_iam_policy: iam("policy", "arn"),
    aws_iam_instance_profile: iam("instance-profile"),
    aws_iam_saml_provider: { arn: samlArn, id: samlArn },
    aws_iam_role_policy: { name: iamNameOf },
    aws_iam_user_policy: { name: iamNameOf },
    aws_iam_group_policy: { name: iamNameOf },
    aws_iam_service_linked_role: {
      arn: (subject) =>
        iamArn(
          "role",
          subject.account,
          template`AWSServiceRoleFor${holeFor(subject, "name", NAME_SHAPE)}`,
          template`/aws-service-role/${argument(subject, "aws_service_name")}/`,
        ),
    },
    aws_kms_key: { ...numbered("kms", "key/"), key_id: generated },
    aws_api_gateway_rest_api: {
      id: generated,
      arn: (subject) => buildArn("apigateway", subject.region, "", template`/restapis/${generated(subject)}`),
      execution_arn: (subject) => regional(subject, "execute-api", generated(subject)),
    },
    aws_instance: numbered("ec2", "instance/"),
    aws_efs_file_system: numbered("elasticfilesystem", "file-system/"),
    aws_ecs_cluster: named("ecs", "cluster/", "name", "arn"),
    aws_codebuild_project: named("codebuild", "project/", "name", "arn"),
    aws_codepipeline: named("codepipeline", ""),
    aws_cloudtrail: named("cloudtrail", "trail/", "name", "arn"),
    aws_athena_workgroup: named("athena", "workgroup/"),
    aws_glue_job: named("glue", "job/"),
    aws_backup_vault: named("backup", "backup-vault:"),
    aws_opensearch_domain: named("es", "domain/", "domain_name", "arn"),
    aws_elasticsearch_domain: named("es", "domain/", "domain_name", "arn"),
    aws_route53_zone: {
      id: generated,
      zone_id: generated,
      arn: (subject) => buildArn("route53", "", "", template`hostedzone/${generated(subject)}`),
    },

    kubernetes_namespace: NAMESPACE,
    kubernetes_namespace_v1: NAMESPACE,

    "data.aws_iam_role": iamLookUp("role"),
    "data.aws_iam_policy": { arn: foundPolicyArn, id: foundPolicyArn },
    "data.aws_iam_user": iamLookUp("user", "user_name"),
    "data.aws_iam_group": iamLookUp("group", "group_name"),
    "data.aws_iam_instance_profile": iamLookUp("instance-profile"),
    "data.aws_caller_identity": {
      account_id: (subject) => subject.account,
      id: (subject) => subject.account,
      arn: callerArn,
    },
    "data.aws_iam_session_context": { issuer_arn: sessionIssuer },
    "data.aws_partition": { partition, id: partition, dns_suffix: () => concat([URL_SUFFIX]) },
    "data.aws_region": { name: regionOf, region: regionOf, id: regionOf },
    "data.aws_service_principal": {
      name: (subject) => template`${argument(subject, "service_name")}.${URL_SUFFIX}`,
      suffix: () => concat([URL_SUFFIX]),
    },
  }),
);

/** The value as an attribute of the subject. A look-up creates nothing, so it refers to nothing. */
function referring(subject: Subject, attribute: string, value: Value): Value {
  const { deployment, address, type } = subject;
  const ref = type.startsWith("data.") ? undefined : { deployment, address, type, attribute };
  return mapChoice(value, (single) => amend(single, { span: undefined, ref }));
}

/** The attributes that `computedAttribute` gives for a type. */
export function computedNames(type: string): string[] {
  return [...new Set(["arn", "id", ...Object.keys(COMPUTED.get(type) ?? {})])];
}

/**
 * An attribute that the provider fills in, built from what is known, with a `ref` and without a span.
 * Every resource has an `arn` and an `id`, if only unknown ones. Undefined for other names.
 */
export function computedAttribute(subject: Subject, name: string): Value | undefined {
  const row = COMPUTED.get(subject.type);
  const compute = row !== undefined && Object.hasOwn(row, name) ? row[name] : undefined;
  if (compute !== undefined) return referring(subject, name, compute(subject));
  if (name !== "arn" && name !== "id") return undefined;
  return get(subject.attributes, name) ?? referring(subject, name, unknown(holeFor(subject, name)));
}
