import { elements, get } from "../../../value/access.ts";
import { dict, NULL } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import { policyDocument } from "../aws/policy-document.ts";
import type { ResourceInstance } from "./resource-instance.ts";

type Compute = (resource: ResourceInstance) => Value | undefined;

const call = (
  { instance, block }: ResourceInstance,
  name: string,
  ...args: readonly (Value | undefined)[]
): Value =>
  instance.frame.call(
    name,
    args.map((argument) => argument ?? NULL),
    block,
  );

/** Terraform 0.11 lets a map be written as a block, which reads as a list of one. */
export const asMap = (value: Value | undefined): Value | undefined =>
  value?.kind === "list" ? elements(value)[0]?.value : value;

const json: Compute = (resource) => call(resource, "jsonencode", policyDocument(resource.attributes));

const remote: Compute = ({ owner, type, attributes }) => owner.run.remoteOutputs(type, attributes);

const rendered: Compute = (resource) =>
  call(
    resource,
    "templatestring",
    get(resource.attributes, "template"),
    asMap(get(resource.attributes, "vars")) ?? dict([]),
  );

const EVALUATED = new Map(
  Object.entries<Readonly<Record<string, Compute>>>({
    "data.aws_iam_policy_document": { json, minified_json: (resource) => get(resource.value(), "json") },
    "data.template_file": { rendered },
    "data.local_file": {
      content: (resource) => call(resource, "file", get(resource.attributes, "filename")),
    },
    "data.terraform_remote_state": { outputs: remote },
    "data.tfe_outputs": { values: remote, nonsensitive_values: remote },
    terraform_data: { output: ({ attributes }) => get(attributes, "input") },
  }),
);

/** The attributes that take evaluating, or reading the repository, rather than knowledge of AWS. */
export function evaluatedAttributes(type: string): [string, Compute][] {
  return Object.entries(EVALUATED.get(type) ?? {});
}
