import type { PolicyFact } from "../../graph/facts/iam.ts";
import { readPolicy } from "../../iam/policy.ts";
import { asText, get, isSet, record, spanAt } from "../../value/access.ts";
import { optional } from "../../value/choice.ts";
import { outline, show, text } from "../../value/text.ts";
import { list, unknown } from "../../value/value.ts";
import type { Text, Value } from "../../value/value.ts";
import type { Platform, Reader } from "../platform.ts";
import { targetArn } from "./policies.ts";

/** The condition that Lambda writes for each argument: operator, key, and the argument in CloudFormation and Terraform. */
const CONDITIONS = [
  ["ArnLike", "aws:SourceArn", "SourceArn", "source_arn"],
  ["StringEquals", "aws:SourceAccount", "SourceAccount", "source_account"],
  ["StringEquals", "aws:PrincipalOrgID", "PrincipalOrgID", "principal_org_id"],
  ["StringEquals", "lambda:EventSourceToken", "EventSourceToken", "event_source_token"],
  ["StringEquals", "lambda:FunctionUrlAuthType", "FunctionUrlAuthType", "function_url_auth_type"],
  ["Bool", "lambda:InvokedViaFunctionUrl", "InvokedViaFunctionUrl", "invoked_via_function_url"],
] as const;

/** Undefined where too little is known to tell a service from an account. */
function principalOf(written: Text): Value | undefined {
  if (written.literal === "*") return written;
  if (/^(?:arn:|\d{12}$)/.test(outline(written))) return record({ AWS: written }, written.span);
  return /\.amazon(?:aws)?\.com(?:\.cn)?$/.test(show(written))
    ? record({ Service: written }, written.span)
    : undefined;
}

function reader(column: 2 | 3, functionKey: string, actionKey: string, principalKey: string): Reader {
  return function* (site, around): Iterable<PolicyFact> {
    const { attributes } = site;
    const written = asText(get(attributes, principalKey));
    const principal = written && principalOf(written);
    if (principal === undefined) return;
    const target = asText(get(attributes, functionKey));
    const arn = target && targetArn(target, "lambda", around);
    const conditionsWith = (operator: string): Value | undefined => {
      const keys = CONDITIONS.filter((row) => row[0] === operator).flatMap((row): [string, Value][] => {
        const value = get(attributes, row[column]);
        return value === undefined
          ? []
          : [[row[1], value.kind === "choice" ? optional(isSet(value), value) : value]];
      });
      return keys.length === 0 ? undefined : record(Object.fromEntries(keys));
    };
    const span = spanAt(attributes, principalKey);
    const statement = {
      Effect: text("Allow"),
      Principal: principal,
      Action: get(attributes, actionKey) ?? unknown("the action"),
      Resource: unknown("the function"),
      Condition: record(
        Object.fromEntries(CONDITIONS.map(([operator]) => [operator, conditionsWith(operator)])),
      ),
    };
    const document = record(
      { Version: text("2012-10-17"), Statement: list([record(statement, span)]) },
      span,
    );
    yield {
      kind: "policy",
      site,
      use: "resource",
      policy: readPolicy(document),
      on: { service: "lambda", arn },
    };
  };
}

/** Each permission is one statement of its function's resource policy. */
export const lambdaPermissions: Platform = {
  "AWS::Lambda::Permission": reader(2, "FunctionName", "Action", "Principal"),
  aws_lambda_permission: reader(3, "function_name", "action", "principal"),
};
