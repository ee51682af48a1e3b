/**
 * A plan shows `a.arn`, `"${a.arn}/*"` and `jsonencode({ Resource = a.arn })` alike. So a reference is taken
 * for the whole value only where the argument is one that people fill with just such an attribute.
 */
export interface Slot {
  /** The attributes that can fill it. */
  readonly accepts: RegExp;
  /** The attribute to suppose where the plan has lost it, as after a computed key. */
  readonly usual: string;
  /** People append to ARNs here, except to those of IAM. */
  readonly mayGoOn?: boolean;
}

const DOCUMENT: Slot = { accepts: /^(?:json|minified_json|policy|assume_role_policy)$/, usual: "json" };
const ARN: Slot = { accepts: /(?:^|_)arn$/, usual: "arn" };
const PATTERN: Slot = { ...ARN, mayGoOn: true };
const NAME: Slot = { accepts: /(?:^|_)(?:arn|id|name)$|^(?:role|user|group|bucket|url)$/, usual: "id" };
const ISSUER: Slot = { accepts: /^(?:issuer|url)$/, usual: "url" };

const SLOTS: readonly (readonly [RegExp, Slot])[] = [
  [/(?:^|_)polic(?:y|ies)$|(?:^|_)policy_documents?$|^(?:source|override)_json$|^content$/, DOCUMENT],
  [/^source_arn$/, PATTERN],
  [/^(?:policy_arns?|managed_policy_arns|permissions_boundary)$/, { ...ARN, accepts: /(?:^|_)arn$|^id$/ }],
  [/(?:^|[_-])arns?$|Arn$|^identifiers$|credentials$/, ARN],
  [/(?:^|_)roles?(?:_name)?$|^(?:user|group)(?:s|_name)?$/, NAME],
  [/^(?:cluster_name|function_name|bucket|queue_url|key_id|repository)$/, NAME],
  [/^url$/, ISSUER],
];

/** By type and argument, where the name alone would mislead. A resource's own name is often built around another's. */
const EXCEPTIONS = new Map<string, Slot | undefined>([
  ["data.aws_iam_policy_document resources", PATTERN],
  ["data.aws_iam_policy_document not_resources", PATTERN],
  ["data.aws_iam_policy_document values", PATTERN],
  ["helm_release value", ARN],
  ["aws_lambda_function function_name", undefined],
  ["aws_s3_bucket bucket", undefined],
]);

/** What can fill the argument of that name. Undefined where a reference is as likely to be only a part. */
export function slotOf(type: string, argument: string): Slot | undefined {
  if (EXCEPTIONS.has(`${type} ${argument}`)) return EXCEPTIONS.get(`${type} ${argument}`);
  if (type.startsWith("data.") && argument === "name") return NAME;
  return SLOTS.find(([pattern]) => pattern.test(argument))?.[1];
}
