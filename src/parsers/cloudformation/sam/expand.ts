import { fromData, record } from "../../../value/access.ts";
import { text } from "../../../value/text.ts";
import { and, not } from "../../../value/truth.ts";
import { dict, list, unknown } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import type { Declaration } from "../declarations.ts";
import type { Scope } from "../scope.ts";
import { call, callOf, targetOf, written, writtenEntries, writtenItems, writtenString } from "../syntax.ts";
import type { Template } from "../template.ts";
import { functionGrants, implicitRole, stateMachineGrants } from "./role.ts";
import type { Grants } from "./role.ts";

type Members = Readonly<Record<string, Value | undefined>>;

/** `Globals` under a resource's own properties: maps merge, lists add up, and anything else is replaced. */
function overGlobals(global: Value | undefined, own: Value): Value {
  if (global?.kind === "list" && own.kind === "list")
    return { ...own, items: [...global.items, ...own.items] };
  if (
    global?.kind !== "dict" ||
    own.kind !== "dict" ||
    callOf(global) !== undefined ||
    callOf(own) !== undefined
  )
    return own;
  const inherited = global.entries.filter(({ key }) => written(own, key.literal ?? "") === undefined);
  const merged = own.entries.map(({ key, value }) => ({
    key,
    value: overGlobals(written(global, key.literal ?? ""), value),
  }));
  return { ...own, entries: [...merged.filter(({ value }) => value.kind !== "null"), ...inherited] };
}

/** A resource that SAM generates from `source`. */
function generated(source: Declaration, suffix: string, type: string, members: Members): Declaration {
  return { ...source, id: source.id + suffix, type, properties: record(members, source.span) };
}

/** One that exists only to show a role being handed to a service. */
function handing(
  source: Declaration,
  suffix: string,
  type: string,
  role: Value | undefined,
  members: Members,
): Declaration[] {
  return role === undefined || ["NONE", "CALLER_CREDENTIALS"].includes(writtenString(role) ?? "")
    ? []
    : [generated(source, suffix, type, members)];
}

function retyped(source: Declaration, type: string, members: Members): Declaration {
  const { properties, span } = source;
  if (properties.kind !== "dict") return { ...source, type };
  const { entries } = dict([...properties.entries, ...record(members, span).entries]);
  return { ...source, type, properties: { ...properties, entries } };
}

/** Without SAM's own roles, which trust the right service and only start the target. */
function eventResources(source: Declaration): Declaration[] {
  return writtenEntries(source.properties, "Events").flatMap(({ key, value: event }) => {
    const name = key.literal ?? "";
    const RoleArn = written(event, "Properties", "RoleArn");
    const Credentials = written(event, "Properties", "Auth", "InvokeRole");
    if (writtenString(event, "Type") === "ScheduleV2")
      return handing(source, name, "AWS::Scheduler::Schedule", RoleArn, { Target: record({ RoleArn }) });
    if (writtenString(event, "Type") === "Api")
      return handing(source, name, "AWS::ApiGateway::Method", Credentials, {
        Integration: record({ Credentials }),
      });
    return handing(source, name, "AWS::Events::Rule", RoleArn, { Targets: list([record({ RoleArn })]) });
  });
}

/** The resource's role, and the role that SAM makes where it has none. */
function roleOf(
  source: Declaration,
  service: string,
  grants: Grants,
  scope: Scope,
): [Value, ...Declaration[]] {
  const { id, properties, span } = source;
  const given = written(properties, "Role");
  if (
    properties.kind !== "dict" ||
    (given === undefined && (properties.open !== undefined || callOf(properties) !== undefined))
  )
    return [unknown(`the role of ${id}`, span)];
  const at = text(id, span);
  const own = call("Fn::GetAtt", text(`${id}Role.Arn`, span), at);
  const role: Declaration = {
    ...source,
    id: `${id}Role`,
    type: "AWS::IAM::Role",
    properties: implicitRole(`${id}Role`, service, properties, grants, at),
  };
  const isNoValue = (node: Value | undefined): boolean =>
    node === undefined || writtenString(node, "Ref") === "AWS::NoValue";
  if (given === undefined || isNoValue(given)) return [own, role];
  const [test, ...branches] = writtenItems(given, "Fn::If");
  if (test === undefined || !branches.some(isNoValue)) return [given];
  return [
    call("Fn::If", [test, ...branches.map((branch) => (isNoValue(branch) ? own : branch))], given),
    {
      ...role,
      guard: () => {
        const holds = scope.names.condition(writtenString(test) ?? "");
        return and(source.guard(), isNoValue(branches[0]) ? holds : not(holds));
      },
    },
  ];
}

function expandFunction(source: Declaration, scope: Scope): Declaration[] {
  const { id, properties, span } = source;
  const [Role, ...roles] = roleOf(source, "lambda", functionGrants(properties, text(id, span)), scope);
  const FunctionName = fromData({ Ref: id }, span);
  const ServiceRoleArn = written(properties, "DeploymentPreference", "Role");
  const isPublished = written(properties, "AutoPublishAlias") !== undefined;
  return [
    retyped(source, "AWS::Lambda::Function", { Role }),
    ...roles,
    ...(isPublished ? [generated(source, ".Version", "AWS::Lambda::Version", { FunctionName })] : []),
    ...handing(source, "DeploymentGroup", "AWS::CodeDeploy::DeploymentGroup", ServiceRoleArn, {
      ServiceRoleArn,
    }),
    ...eventResources(source),
  ];
}

function expandStateMachine(source: Declaration, scope: Scope): Declaration[] {
  const [RoleArn, ...roles] = roleOf(source, "states", stateMachineGrants(source.properties), scope);
  const StateMachineName = written(source.properties, "Name");
  return [
    retyped(source, "AWS::StepFunctions::StateMachine", { RoleArn, StateMachineName }),
    ...roles,
    ...eventResources(source),
  ];
}

const expandApi =
  (type: string, credentials: string) =>
  (source: Declaration): Declaration[] => {
    const auth = written(source.properties, "Auth");
    const Credentials = written(auth, "InvokeRole");
    return [
      source,
      ...handing(source, "Integration", "AWS::ApiGateway::Method", Credentials, {
        Integration: record({ Credentials }),
      }),
      ...writtenEntries(auth, "Authorizers").flatMap(({ key, value }) => {
        const role = written(value, "FunctionInvokeRole");
        return handing(source, key.literal ?? "", type, role, { [credentials]: role });
      }),
    ];
  };

function expandGraphQl(source: Declaration): Declaration[] {
  const dataSources = writtenEntries(source.properties, "DataSources").flatMap(({ value }) =>
    writtenEntries(value),
  );
  return [
    retyped(source, "AWS::AppSync::GraphQLApi", { LogConfig: written(source.properties, "Logging") }),
    ...dataSources.flatMap(({ key, value }) => {
      const ServiceRoleArn = written(value, "ServiceRoleArn");
      return handing(source, key.literal ?? "", "AWS::AppSync::DataSource", ServiceRoleArn, {
        ServiceRoleArn,
      });
    }),
  ];
}

const EXPANSIONS: Readonly<Record<string, (source: Declaration, scope: Scope) => Declaration[]>> = {
  Function: expandFunction,
  StateMachine: expandStateMachine,
  SimpleTable: (source) => [retyped(source, "AWS::DynamoDB::Table", {})],
  Api: expandApi("AWS::ApiGateway::Authorizer", "AuthorizerCredentials"),
  HttpApi: expandApi("AWS::ApiGatewayV2::Authorizer", "AuthorizerCredentialsArn"),
  GraphQLApi: expandGraphQl,
};

interface Connector {
  readonly source: Declaration;
  readonly name: string;
  readonly from: string | undefined;
  readonly properties: Value | undefined;
}

/** A connector attaches a policy, which we do not work out, to the role at one of its ends. */
function connectorPolicies(all: readonly Declaration[]): Declaration[] {
  const byId = new Map(all.map((declaration) => [declaration.id, declaration]));
  const connectors = all.flatMap((source): Connector[] => {
    if (source.type === "AWS::Serverless::Connector")
      return [
        {
          source,
          name: "",
          from: writtenString(source.properties, "Source", "Id"),
          properties: source.properties,
        },
      ];
    const embedded = ["AWS::IAM::Role", "AWS::Lambda::Version"].includes(source.type)
      ? []
      : writtenEntries(source.node, "Connectors");
    return embedded.map(({ key, value }) => ({
      source,
      name: key.literal ?? "",
      from: source.id,
      properties: written(value, "Properties"),
    }));
  });
  const roleIn = (id: string | undefined): string | undefined => {
    const properties = byId.get(id ?? "")?.properties;
    return targetOf(written(properties, "Role") ?? written(properties, "RoleArn"));
  };
  return connectors.flatMap(({ source, name, from, properties }) => {
    const role = roleIn(from) ?? roleIn(writtenString(properties, "Destination", "Id"));
    if (byId.get(role ?? "")?.type !== "AWS::IAM::Role") return [];
    const PolicyDocument = unknown("what a SAM connector grants", source.span);
    return [
      generated(source, `${name}Policy`, "AWS::IAM::ManagedPolicy", {
        Roles: fromData([{ Ref: role }], source.span),
        PolicyDocument,
      }),
    ];
  });
}

/** Replaces SAM's resources with those that they become, as far as identity goes. All keep the user's positions. */
export function expandSam(declarations: Declaration[], { body }: Template, scope: Scope): Declaration[] {
  if (!declarations.some(({ type }) => type.startsWith("AWS::Serverless::"))) return declarations;
  const declared = new Set(declarations.map(({ id }) => id));
  const expanded = declarations.flatMap((source) => {
    const kind = /^AWS::Serverless::([A-Z]\w*)$/.exec(source.type)?.[1] ?? "";
    const expand = EXPANSIONS[kind];
    if (expand === undefined) return [source];
    const ignored = writtenItems(source.node, "IgnoreGlobals").map((name) => writtenString(name));
    const globals = writtenEntries(body, "Globals", kind).filter(
      ({ key }) => !ignored.includes("*") && !ignored.includes(key.literal),
    );
    const made = expand({ ...source, properties: overGlobals(dict(globals), source.properties) }, scope);
    return made.filter(({ id }) => id === source.id || !declared.has(id));
  });
  return [...expanded, ...connectorPolicies(expanded).filter(({ id }) => !declared.has(id))];
}
