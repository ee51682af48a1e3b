import type { Settings } from "../../config/settings.ts";
import { iamArn, lookedUpPath, parseArn, parseIamArn, unknownAccount, unknownRegion } from "../../iam/arn.ts";
import { asText, get, record, stringAt } from "../../value/access.ts";
import { oneOf } from "../../value/choice.ts";
import { groupBy } from "../../value/group.ts";
import { text } from "../../value/text.ts";
import { dict, identityOf, list, unknown } from "../../value/value.ts";
import type { Dict, Text, Value } from "../../value/value.ts";
import { referencesOf } from "./configuration.ts";
import type { Configuration } from "./configuration.ts";
import { has, itemsOf, membersOf } from "./data.ts";
import type { Instance, InstanceIndex, Snapshot } from "./snapshot.ts";

/** A plan shows `var.x` and a template around it alike, so a variable counts only if it has the argument's form. */
const FORMS: Readonly<Record<string, RegExp>> = {
  region: /^[a-z]{2,4}(?:-[a-z]+)+-\d+$/,
  role_arn: /^arn:[\w-]+:iam::\d{12}:role\/./,
  allowed_account_ids: /^\d{12}$/,
};
const CREDENTIALS = ["assume_role", "assume_role_with_web_identity", "profile", "access_key"];
/** Stands for every provider that takes its credentials from the environment, since they all act as one caller. */
const AMBIENT = "";

function theOnly(found: readonly (Text | undefined)[]): Text | undefined {
  const distinct = new Map(found.flatMap((one) => (one === undefined ? [] : [[identityOf(one), one]])));
  return distinct.size === 1 ? [...distinct.values()][0] : undefined;
}

const accountIn = (arn: Value | undefined): Text | undefined =>
  arn?.kind === "text" ? parseIamArn(arn)?.account : undefined;

function ownAccount(instance: Instance): Text | undefined {
  if (!instance.type.startsWith("aws_")) return undefined;
  const { account, before, values } = instance.recorded();
  if (account !== undefined) return text(account);
  return instance.type.startsWith("aws_iam_")
    ? accountIn(get(values, "arn") ?? get(before, "arn"))
    : undefined;
}

/** Where each provider configuration deploys, and as whom. */
export class Providers {
  /** The arguments of each AWS provider configuration, by its key. */
  readonly configured = new Map<string, Dict>();

  readonly #snapshot: Snapshot;
  readonly #configuration: Configuration;
  readonly #index: InstanceIndex;
  readonly #settings: Settings;
  readonly #accounts = new Map<string, Text>();
  readonly #runners = new Map<string, Value | undefined>();
  #callers: Map<string, Instance[]> | undefined;

  constructor(snapshot: Snapshot, configuration: Configuration, index: InstanceIndex, settings: Settings) {
    this.#snapshot = snapshot;
    this.#configuration = configuration;
    this.#index = index;
    this.#settings = settings;
    const all = get(snapshot.document, "configuration", "provider_config");
    for (const { key, value } of all?.kind === "dict" ? all.entries : []) {
      if (stringAt(value, "name") !== "aws" && stringAt(value, "full_name")?.endsWith("/aws") !== true)
        continue;
      const block = this.#block(get(value, "expressions"), !has(value, "module_address"));
      this.configured.set(key.literal ?? "", { ...block, span: value.span });
    }
  }

  #block(expressions: Value | undefined, isInRoot: boolean): Dict {
    const entries = (expressions?.kind === "dict" ? expressions.entries : []).map(({ key, value }) => ({
      key,
      span: value.span,
      value:
        value.kind === "list"
          ? list(
              value.items.map((nested) => this.#block(nested, isInRoot)),
              value.span,
            )
          : this.#argument(key.literal ?? "", value, isInRoot),
    }));
    return expressions === undefined ? record({}) : dict(entries, expressions.span);
  }

  #argument(name: string, expression: Value, isInRoot: boolean): Value {
    const [reference = "", ...others] = referencesOf(expression);
    const variable = isInRoot && others.length === 0 ? /^var\.([\w-]+)$/.exec(reference)?.[1] : undefined;
    const given = get(this.#snapshot.document, "variables", variable ?? "", "value");
    const parts = given?.kind === "list" ? membersOf(given) : [given];
    const fits = parts.every((part) => FORMS[name]?.test(stringAt(part) ?? "") === true);
    return (
      get(expression, "constant_value") ??
      (fits ? given : undefined) ??
      unknown(`the provider's ${name}`, expression.span)
    );
  }

  keyOf(instance: Instance): string {
    return stringAt(this.#configuration.block(instance), "provider_config_key") ?? instance.provider;
  }

  #credentialsOf(key: string): string {
    if (this.#snapshot.kind === "state") return key;
    const own = this.configured.get(key);
    return CREDENTIALS.some((name) => has(own, name)) ? key : AMBIENT;
  }

  #callerArn(credentials: string): Text | undefined {
    this.#callers ??= groupBy(this.#index.ofType("data.aws_caller_identity"), (one) =>
      this.#credentialsOf(this.keyOf(one)),
    );
    return theOnly(
      (this.#callers.get(credentials) ?? []).map((one) => asText(get(one.recorded().values, "arn"))),
    );
  }

  #assumedRole(credentials: string): Value | undefined {
    return get(itemsOf(get(this.configured.get(credentials), "assume_role")).at(-1), "role_arn");
  }

  #findAccount(credentials: string): Text | undefined {
    const allowed = [...this.configured]
      .filter(([key]) => this.#credentialsOf(key) === credentials)
      .flatMap(([, block]) => itemsOf(get(block, "allowed_account_ids")).map((id) => asText(id)));
    const existing = (): (Text | undefined)[] =>
      this.#snapshot.instances
        .filter(({ type }) => type.startsWith("aws_iam_"))
        .filter((one) => this.#credentialsOf(this.keyOf(one)) === credentials)
        .map(ownAccount);
    // `terraform show -json` of state names no aliases, so there a caller speaks only for resources that agree with it.
    const caller = accountIn(this.#callerArn(credentials));
    if (this.#snapshot.kind === "state") {
      const found = [caller, ...existing()];
      return found.some((one) => one !== undefined) ? theOnly(found) : this.#settings.account;
    }
    return (
      caller ??
      accountIn(this.#assumedRole(credentials)) ??
      theOnly(allowed) ??
      theOnly(existing()) ??
      (credentials === AMBIENT || this.configured.size === 1 ? this.#settings.account : undefined)
    );
  }

  account(key: string, instance?: Instance): Text {
    const credentials = this.#credentialsOf(key);
    const own = instance && ownAccount(instance);
    if (own !== undefined) return own;
    const account =
      this.#accounts.get(credentials) ??
      this.#findAccount(credentials) ??
      unknownAccount(`${this.#snapshot.file.path}:${credentials}`);
    this.#accounts.set(credentials, account);
    return account;
  }

  region(key: string, instance?: Instance): Text {
    const values = instance?.recorded().values;
    const arn = asText(get(values, "arn"));
    const found = [
      get(values, "region"),
      arn && parseArn(arn)?.region,
      get(this.configured.get(key), "region"),
    ];
    const region = found.find((one) => one?.kind === "text" && one.literal !== "");
    return asText(region) ?? unknownRegion(`${this.#snapshot.file.path}:${key}`);
  }

  /** A session's ARN lacks the role's path, which only `aws_iam_session_context` tells. */
  #identityBehind(caller: Text): Text {
    const issuer = this.#index
      .ofType("data.aws_iam_session_context")
      .map((one) => one.recorded().values)
      .find((values) => stringAt(values, "arn") === caller.literal);
    const session = parseIamArn(caller);
    if (session?.type !== "assumed-role") return caller;
    const path = lookedUpPath(`role:${identityOf(session.name)}`);
    return (
      asText(get(issuer, "issuer_arn")) ?? {
        ...iamArn("role", session.account, session.name, path),
        span: caller.span,
      }
    );
  }

  #findRunner(credentials: string): Value | undefined {
    const caller = this.#callerArn(credentials);
    const { deployers } = this.#settings;
    if (caller !== undefined) return this.#identityBehind(caller);
    return (
      this.#assumedRole(credentials) ??
      (deployers.length === 0 ? undefined : oneOf(deployers, "who runs Terraform"))
    );
  }

  /** Whoever the provider acts as. */
  runner(key: string): Value | undefined {
    const credentials = this.#credentialsOf(key);
    if (!this.#runners.has(credentials)) this.#runners.set(credentials, this.#findRunner(credentials));
    return this.#runners.get(credentials);
  }
}
