// AWS's services, actions, condition keys and regions, read from data/aws one shard at a time.
// The catalogue lags AWS: what it lacks may still exist.
// oxlint-disable typescript/no-unsafe-type-assertion -- the generator in tools/ writes these files in these shapes
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../package-path.ts";
import { matchesWildcard } from "../value/wildcard.ts";

const ACCESS_LEVELS = {
  L: "List",
  R: "Read",
  W: "Write",
  T: "Tagging",
  P: "Permissions management",
} as const;

export type AccessLevel = (typeof ACCESS_LEVELS)[keyof typeof ACCESS_LEVELS];

export interface ResourceType {
  readonly name: string;
  /** As AWS writes them: `arn:${Partition}:s3:::${BucketName}/${ObjectName}`. */
  readonly arnPatterns: readonly string[];
}

export interface Action {
  /** With its service, in AWS's letter case: `s3:GetObject`. */
  readonly name: string;
  readonly service: string;
  readonly accessLevels: readonly AccessLevel[];
  /** Empty when the action works only with `Resource: "*"`. */
  readonly resourceTypes: readonly ResourceType[];
  /** Its own and its resource types'. A `*` stands for a free part, such as a tag's key. */
  readonly conditionKeys: readonly string[];
}

export interface ConditionKey {
  /** A `*` stands for a free part, such as a tag's key. */
  readonly name: string;
  readonly type: "String" | "ARN" | "Bool" | "Numeric" | "Date" | "IPAddress";
  readonly multivalued: boolean;
}

export interface ManagedPolicy {
  readonly name: string;
  /** `/` or, for example, `/service-role/`. */
  readonly path: string;
  /** In the `aws` partition. */
  readonly arn: string;
  /** AWS has withdrawn it: identities that hold it keep it, and no other can attach it. */
  readonly deprecated: boolean;
  readonly successor: string | undefined;
  /** The default version as plain JSON, read on first use. Deprecated policies have none. */
  readonly document: Readonly<Record<string, unknown>> | undefined;
}

interface IndexFile {
  updated: string;
  partitions: Record<string, string[]>;
  globalConditionKeys: Record<string, string>;
  services: string[];
}

type ActionRow = [levels: string, resourceTypes: string[], keys: number[]];

interface ServiceFile {
  conditionKeys: Record<string, string>;
  resourceTypes: Record<string, [arnPatterns: string[], keys: number[]]>;
  actions: Record<string, ActionRow>;
}

/** A policy's document shard or, when it is deprecated, its successor. */
type ManagedPolicyFile = Record<string, [path: string, shardOrSuccessor: number | string]>;

interface Service {
  /** By lower-case name without the service. */
  readonly actions: ReadonlyMap<string, Action>;
  readonly conditionKeys: readonly ConditionKey[];
}

const files = new Map<string, unknown>();
const services = new Map<string, Service>();
const expansions = new Map<string, readonly Action[]>();
const managedPolicies = new Map<string, ManagedPolicy>();
let managedNames: ReadonlyMap<string, string> | undefined;
let regions: readonly string[] | undefined;
let globalKeys: readonly ConditionKey[] | undefined;

function read(name: string): unknown {
  if (!files.has(name)) {
    files.set(name, JSON.parse(readFileSync(join(packagePath("data/aws"), `${name}.json`), "utf8")));
  }
  return files.get(name);
}

const index = (): IndexFile => read("index") as IndexFile;

function conditionKeysFrom(types: Record<string, string>): ConditionKey[] {
  return Object.entries(types).map(([name, type]) => ({
    name,
    type: type.replace("ArrayOf", "") as ConditionKey["type"],
    multivalued: type.startsWith("ArrayOf"),
  }));
}

/** A run asks about few of a service's actions, so each works out its details when asked. */
class ListedAction implements Action {
  readonly name: string;
  readonly service: string;
  readonly #file: ServiceFile;
  readonly #row: ActionRow;
  #accessLevels: readonly AccessLevel[] | undefined;
  #resourceTypes: readonly ResourceType[] | undefined;

  constructor(service: string, name: string, file: ServiceFile, row: ActionRow) {
    this.name = `${service}:${name}`;
    this.service = service;
    this.#file = file;
    this.#row = row;
  }

  get accessLevels(): readonly AccessLevel[] {
    return (this.#accessLevels ??= this.#row[0]
      .split("")
      .map((code) => ACCESS_LEVELS[code as keyof typeof ACCESS_LEVELS]));
  }

  get resourceTypes(): readonly ResourceType[] {
    return (this.#resourceTypes ??= this.#row[1].map((name) => ({
      name,
      arnPatterns: this.#file.resourceTypes[name]?.[0] ?? [],
    })));
  }

  get conditionKeys(): string[] {
    const [, types, keys] = this.#row;
    const all = new Set([...keys, ...types.flatMap((type) => this.#file.resourceTypes[type]?.[1] ?? [])]);
    return Object.keys(this.#file.conditionKeys).filter((_, position) => all.has(position));
  }
}

function loadService(service: string): Service {
  const file = read(`services/${service}`) as ServiceFile;
  const actions = new Map<string, Action>();
  for (const name of Object.keys(file.actions))
    actions.set(name.toLowerCase(), new ListedAction(service, name, file, file.actions[name] as ActionRow));
  return { actions, conditionKeys: conditionKeysFrom(file.conditionKeys) };
}

/** Only a listed name reaches the file system: the prefix comes from the user's files. */
function findService(prefix: string): Service | undefined {
  const name = prefix.toLowerCase();
  if (!services.has(name) && serviceNames().includes(name)) services.set(name, loadService(name));
  return services.get(name);
}

/** The day on which the actions were taken from AWS's reference, as `YYYY-MM-DD`. */
export const catalogueDate = (): string => index().updated;

/** Service prefixes, in lower case. */
export const serviceNames = (): readonly string[] => index().services;

export const partitionNames = (): readonly string[] => Object.keys(index().partitions);

export const regionNames = (): readonly string[] => (regions ??= Object.values(index().partitions).flat());

/** Actions and patterns, in lower case, that AWS's managed policies use and its reference leaves out. */
export const unlistedActions = (): readonly string[] => read("unlisted-actions") as string[];

export function findAction(name: string): Action | undefined {
  const colon = name.indexOf(":");
  if (colon < 0) return undefined;
  return findService(name.slice(0, colon))?.actions.get(name.slice(colon + 1).toLowerCase());
}

/** The actions that an `Action` entry covers. A wildcard in the service loads every service that it matches. */
export function actionsMatching(pattern: string): readonly Action[] {
  const lower = pattern.toLowerCase();
  let found = expansions.get(lower);
  if (found === undefined) {
    found = expand(lower === "*" ? "*:*" : lower);
    expansions.set(lower, found);
  }
  return found;
}

function expand(pattern: string): Action[] {
  if (!/[*?]/.test(pattern)) return [findAction(pattern)].filter((action) => action !== undefined);
  const colon = pattern.indexOf(":");
  if (colon < 0) return [];
  const [prefix, name] = [pattern.slice(0, colon), pattern.slice(colon + 1)];
  const found: Action[] = [];
  for (const service of /[*?]/.test(prefix)
    ? serviceNames().filter((each) => matchesWildcard(prefix, each))
    : [prefix]) {
    findService(service)?.actions.forEach((action, candidate) => {
      if (matchesWildcard(name, candidate)) found.push(action);
    });
  }
  return found;
}

export const globalConditionKeys = (): readonly ConditionKey[] =>
  (globalKeys ??= conditionKeysFrom(index().globalConditionKeys));

/** The keys that a service's actions take. Some carry another prefix, as `sts` has `saml:aud`. */
export const serviceConditionKeys = (service: string): readonly ConditionKey[] =>
  findService(service)?.conditionKeys ?? [];

/** A global key, or one of the service that its prefix names, in any letter case. */
export function findConditionKey(name: string): ConditionKey | undefined {
  const lower = name.toLowerCase();
  const isIt = (key: ConditionKey): boolean => matchesWildcard(key.name.toLowerCase(), lower);
  return globalConditionKeys().find(isIt) ?? serviceConditionKeys(lower.split(":")[0] ?? "").find(isIt);
}

const managedRows = (): ManagedPolicyFile => read("managed-policies") as ManagedPolicyFile;

export const managedPolicyNames = (): readonly string[] => Object.keys(managedRows());

function inItsOwnCase(name: string): string | undefined {
  if (Object.hasOwn(managedRows(), name)) return name;
  managedNames ??= new Map(managedPolicyNames().map((each) => [each.toLowerCase(), each]));
  return managedNames.get(name.toLowerCase());
}

/** An AWS managed policy by its name alone, in any letter case. */
export function managedPolicy(written: string): ManagedPolicy | undefined {
  const name = inItsOwnCase(written);
  if (name === undefined) return undefined;
  const [path, where] = managedRows()[name] as ManagedPolicyFile[string];
  const policy = managedPolicies.get(name) ?? {
    name,
    path,
    arn: `arn:aws:iam::aws:policy${path}${name}`,
    deprecated: typeof where === "string",
    successor: typeof where === "string" ? where : undefined,
    get document() {
      if (typeof where === "string") return undefined;
      return (read(`managed-policies/${where}`) as Record<string, ManagedPolicy["document"]>)[name];
    },
  };
  managedPolicies.set(name, policy);
  return policy;
}
