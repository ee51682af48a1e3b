// The only code that opens a connection. The SDK is loaded here, when it is first needed.
import type * as Sdk from "@aws-sdk/client-accessanalyzer";
import { causeOf } from "../source/errors.ts";

export interface Verdict {
  readonly result?: string | undefined;
  readonly message?: string | undefined;
  readonly reasons?: Sdk.ReasonSummary[] | undefined;
}

/** Each distinct request is sent once. */
export interface Analyzer {
  validate(input: Sdk.ValidatePolicyRequest): Promise<Sdk.ValidatePolicyFinding[]>;
  noNewAccess(input: Sdk.CheckNoNewAccessRequest): Promise<Verdict>;
  accessNotGranted(input: Sdk.CheckAccessNotGrantedRequest): Promise<Verdict>;
  noPublicAccess(input: Sdk.CheckNoPublicAccessRequest): Promise<Verdict>;
  close(): void;
}

/** A call failed. The message is for the user. */
export class Refusal extends Error {
  /** AWS objects to this document alone, so others may still be sent. */
  readonly isAboutDocument: boolean;

  constructor(operation: string, error: unknown) {
    const name = error instanceof Error ? error.name : "";
    super(explain(operation, name, causeOf(error)));
    this.isAboutDocument = /^(?:Validation|InvalidParameter|UnprocessableEntity)Exception$/.test(name);
  }
}

function explain(operation: string, name: string, cause: string): string {
  if (name === "CredentialsProviderError")
    return `found no usable AWS credentials (${cause}); set AWS_PROFILE, or sign in as for the AWS CLI`;
  if (cause.includes("Region is missing")) return "no AWS region is set; set AWS_REGION";
  if (name === "AccessDeniedException")
    return `AWS denied the call (${cause}); the caller needs access-analyzer:${operation}`;
  if (name === "ThrottlingException" || name === "TooManyRequestsException")
    return `AWS kept throttling ${operation}; try again later, or raise AWS_MAX_ATTEMPTS`;
  return `${operation} failed: ${cause || name}`;
}

/** Credentials, region, endpoint and retries come from the SDK's own settings, never from the linted files. */
export async function connect(): Promise<Analyzer> {
  process.env["AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED"] ??= "true";
  const sdk = await import("@aws-sdk/client-accessanalyzer");
  const client = new sdk.AccessAnalyzerClient({
    requestHandler: { connectionTimeout: 10_000, requestTimeout: 60_000, throwOnRequestTimeout: true },
  });
  const once = <Input, Output>(operation: string, send: (input: Input) => Promise<Output>) => {
    const answers = new Map<string, Promise<Output>>();
    return (input: Input): Promise<Output> => {
      const key = JSON.stringify(input);
      const answer =
        answers.get(key) ??
        send(input).catch((error: unknown) => Promise.reject(new Refusal(operation, error)));
      answers.set(key, answer);
      return answer;
    };
  };
  return {
    validate: once("ValidatePolicy", async (input) => {
      const findings: Sdk.ValidatePolicyFinding[] = [];
      for await (const page of sdk.paginateValidatePolicy({ client, stopOnSameToken: true }, { ...input }))
        findings.push(...(page.findings ?? []));
      return findings;
    }),
    noNewAccess: once("CheckNoNewAccess", (input) => client.send(new sdk.CheckNoNewAccessCommand(input))),
    accessNotGranted: once("CheckAccessNotGranted", (input) =>
      client.send(new sdk.CheckAccessNotGrantedCommand(input)),
    ),
    noPublicAccess: once("CheckNoPublicAccess", (input) =>
      client.send(new sdk.CheckNoPublicAccessCommand(input)),
    ),
    close: () => client.destroy(),
  };
}
