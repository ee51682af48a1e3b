import { PARTITION, URL_SUFFIX } from "../../iam/arn.ts";
import type { Site } from "../../source/site.ts";
import { concat, template } from "../../value/text.ts";
import { hole, NULL } from "../../value/value.ts";
import type { Value } from "../../value/value.ts";

export function pseudoParameter(
  name: string,
  stack: string,
  { account, region }: Pick<Site, "account" | "region">,
): Value | undefined {
  if (name === "AWS::AccountId") return account;
  if (name === "AWS::Region") return region;
  if (name === "AWS::Partition") return concat([PARTITION]);
  if (name === "AWS::URLSuffix") return concat([URL_SUFFIX]);
  if (name === "AWS::NoValue") return NULL;
  const stackName = hole("stack name", `${stack}:stack name`, { alphabet: /[A-Za-z\d-]/, min: 1 });
  if (name === "AWS::StackName") return concat([stackName]);
  if (name !== "AWS::StackId") return undefined;
  const unique = hole("stack id", `${stack}:stack id`, { alphabet: /[a-f\d-]/, min: 36, max: 36 });
  return template`arn:${PARTITION}:cloudformation:${region}:${account}:stack/${stackName}/${unique}`;
}
