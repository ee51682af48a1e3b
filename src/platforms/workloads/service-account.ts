import type { Fact } from "../../graph/facts.ts";
import type { ServiceAccountName, TokenCaller } from "../../graph/facts/relationship.ts";
import { ROLE_ANNOTATION } from "../../graph/facts/workloads.ts";
import type { ServiceAccountFact } from "../../graph/facts/workloads.ts";
import { DNS_NAME_SHAPE } from "../../iam/arn.ts";
import { unknownNamespace } from "../../parsers/kubernetes/resources.ts";
import type { Resource } from "../../parsers/resource.ts";
import { asText, entriesOf, get, spanAt, stringAt, texts } from "../../value/access.ts";
import { fromPieces, show, template, text } from "../../value/text.ts";
import { some } from "../../value/truth.ts";
import { hole, isHole } from "../../value/value.ts";
import type { Text, Value } from "../../value/value.ts";
import { roleKeysIn, strayAnnotation } from "./role-keys.ts";
import type { RoleKey } from "./role-keys.ts";

export const AUDIENCE_ANNOTATION = "eks.amazonaws.com/audience";
const APPLICATION_LABELS = [
  "app.kubernetes.io/part-of",
  "app.kubernetes.io/instance",
  "app.kubernetes.io/name",
  "app",
];

export const unknownName = (label: string, id?: string): Text =>
  fromPieces([hole(label, id, DNS_NAME_SHAPE)]);

/** The namespace and name of a Kubernetes object, with holes for what it does not give. */
export function objectName({ attributes, deployment }: Resource): ServiceAccountName {
  return {
    namespace: asText(get(attributes, "metadata", "namespace")) ?? unknownNamespace(deployment),
    name: asText(get(attributes, "metadata", "name")) ?? unknownName("name"),
  };
}

export function accountLabel({ namespace, name }: ServiceAccountName): string {
  const isUnnamed = namespace.pieces.every((piece) => isHole(piece) && piece.shape === DNS_NAME_SHAPE);
  return `ServiceAccount ${isUnnamed ? "" : `${show(namespace)}/`}${show(name)}`;
}

/** Kubernetes takes no capitals in a name, so `MY_NAMESPACE` is there to be replaced. */
function asName(written: Text): Text {
  const { literal = "" } = written;
  return /^[A-Z][A-Z\d_]{2,}$/.test(literal) ? unknownName(literal, `placeholder:${literal}`) : written;
}

/** A service account as it presents its token to STS. */
export function tokenCaller(
  { namespace, name }: ServiceAccountName,
  audience: Value = text("sts.amazonaws.com"),
  label = accountLabel({ namespace, name }),
): TokenCaller {
  const subject = template`system:serviceaccount:${asName(namespace)}:${asName(name)}`;
  return { type: "token", label, subject, audience, serviceAccount: { namespace, name } };
}

export type Declared = Omit<ServiceAccountFact, "kind" | "role" | "span" | "label"> & {
  readonly label?: string;
};

/** The facts of a service account with these annotations, however it is declared. */
export function* accountFacts(declared: Declared, annotations: Value | undefined): Iterable<Fact> {
  const { site, assumes, label = accountLabel(declared) } = declared;
  const role = get(annotations, ROLE_ANNOTATION);
  const isWritten = (key: string): boolean =>
    entriesOf(annotations).some(({ value }) => value.key.literal === key);
  const span =
    role && isWritten(ROLE_ANNOTATION) ? (spanAt(annotations, ROLE_ANNOTATION) ?? site.span) : undefined;
  yield { ...declared, kind: "service-account", label, role, span };
  // The webhook takes an empty annotation for none.
  const guard = some(texts(role), (arn) => arn.literal !== "");
  if (span === undefined || role === undefined || guard === false) return;
  const audience = isWritten(AUDIENCE_ANNOTATION) ? get(annotations, AUDIENCE_ANNOTATION) : undefined;
  const caller = { ...tokenCaller(declared, audience, label), isAnnotation: true };
  yield { kind: "relationship", site, caller, role, span, guard, assumes };
}

export function applicationsIn(metadata: Value | undefined): string[] {
  return APPLICATION_LABELS.flatMap((key) => stringAt(metadata, "labels", key) ?? []);
}

export function* readServiceAccount(resource: Resource): Iterable<Fact> {
  const metadata = get(resource.attributes, "metadata");
  const declared = { site: resource, ...objectName(resource), applications: applicationsIn(metadata) };
  yield* accountFacts(declared, get(metadata, "annotations"));
  if (resource.mayMention?.(/role/i) === false) return;
  const found = roleKeysIn(resource.attributes);
  const isInPlace = ({ path }: RoleKey): boolean => path.join() === "metadata,annotations";
  if (found.some((key) => key.fault === undefined && isInPlace(key))) return;
  for (const key of found) {
    const fault = key.fault ?? (key.path.at(-1) === "labels" ? "label" : "misplaced");
    yield strayAnnotation(resource, key, fault);
  }
}
