import { elements, get } from "../../../value/access.ts";
import { optional } from "../../../value/choice.ts";
import { concat, text } from "../../../value/text.ts";
import { dict, list, NULL } from "../../../value/value.ts";
import type { Value } from "../../../value/value.ts";
import { policyDocument } from "../aws/policy-document.ts";
import { holeFor } from "../aws/subject.ts";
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

const objectName: Compute = (resource) => get(resource.attributes, "metadata", 0, "name");

/** The documents of a YAML stream, as the kubectl provider lists them. */
function documentsIn(resource: ResourceInstance, stream: Value | undefined): Value[] {
  const parts = call(resource, "split", text("\n---"), stream);
  return elements(parts).map(({ guard, value }) => optional(guard, value));
}

const documentsAtPaths: Compute = (resource) => {
  const paths = call(resource, "fileset", text("."), get(resource.attributes, "pattern"));
  const variables = call(
    resource,
    "merge",
    ...["vars", "sensitive_vars"].map((name) => get(resource.attributes, name) ?? dict([])),
  );
  return list(
    elements(paths).flatMap(({ value: path }) =>
      documentsIn(resource, call(resource, "templatefile", path, variables)),
    ),
  );
};

const documentsOfContent: Compute = (resource) =>
  list(documentsIn(resource, get(resource.attributes, "content")));

/** The provider keys each document by its object's path, for which its position stands in. */
const manifests: Compute = (resource) =>
  dict(
    elements(get(resource.value(), "documents")).map(({ guard, value }, index) => ({
      key: concat([holeFor(resource, `manifests[${index}]`)]),
      value: optional(guard, value),
    })),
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
    "data.kubectl_path_documents": { documents: documentsAtPaths, manifests },
    "data.kubectl_file_documents": { documents: documentsOfContent, manifests },
    kubernetes_namespace: { id: objectName },
    kubernetes_namespace_v1: { id: objectName },
    "data.null_data_source": { outputs: ({ attributes }) => asMap(get(attributes, "inputs")) },
    terraform_data: { output: ({ attributes }) => get(attributes, "input") },
  }),
);

/** The attributes that take evaluating, or reading the repository, rather than knowledge of AWS. */
export function evaluatedAttributes(type: string): [string, Compute][] {
  return Object.entries(EVALUATED.get(type) ?? {});
}
