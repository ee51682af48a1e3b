// Whom a trust policy admits beyond the callers that relationships state.
import { trustedBy } from "../graph/entrances.ts";
import type { Trusted } from "../graph/entrances.ts";
import type { Identity } from "../graph/facts/iam.ts";
import type { Graph } from "../graph/graph.ts";
import { describeIdentity } from "../graph/names.ts";
import type { Relationship } from "../graph/relationships.ts";
import { issuerOf } from "../graph/tokens.ts";
import { parseIamArn } from "../iam/arn.ts";
import { parseOperator } from "../iam/operators.ts";
import type { Statement } from "../iam/policy.ts";
import { allowsAny } from "../rules/trust-policy/sts-actions.ts";
import { isAboutSubject, issuerFor } from "../rules/trust-policy/subjects.ts";
import { texts } from "../value/access.ts";
import { equals } from "../value/compare.ts";
import { isLikely, isUnlikely } from "../value/decide.ts";
import { outline, show } from "../value/text.ts";
import type { Guarded } from "../value/truth.ts";
import type { Text } from "../value/value.ts";
import { identityFigure, inAccount, rootKey } from "./figures.ts";
import { admittingStatement } from "./relationship-links.ts";
import type { Link } from "./relationship-links.ts";

interface Admitted {
  readonly caption: string;
  readonly name: string;
  /** As the policy has it. */
  readonly written: Text;
}

const likely = <T>(items: readonly Guarded<T>[]): T[] =>
  items.filter(({ guard }) => !isUnlikely(guard)).map(({ value }) => value);

function subjectsIn({ conditions }: Statement): Guarded<Text>[] {
  return likely(conditions)
    .filter((condition) => isAboutSubject(condition))
    .filter(
      ({ operator }) =>
        parseOperator(operator.literal ?? "")?.type === "String" && !/not/i.test(outline(operator)),
    )
    .flatMap(({ values }) => values);
}

function tokenHolders(provider: Text, statement: Statement): Admitted[] {
  const subjects = subjectsIn(statement);
  const host = issuerOf(provider);
  const issuer = host && (issuerFor(host, subjects)?.name ?? show(host));
  if (issuer === undefined)
    return [
      {
        caption: "identity provider",
        name: show(parseIamArn(provider)?.name ?? provider),
        written: provider,
      },
    ];
  if (likely(subjects).length === 0) return [{ caption: "tokens of", name: issuer, written: provider }];
  return likely(subjects).map((written) => {
    const [, namespace, name] = /^system:serviceaccount:([^:]+):(.+)$/s.exec(show(written)) ?? [];
    return name === undefined
      ? { caption: `${issuer} subject`, name: show(written), written }
      : { caption: "ServiceAccount", name: `${namespace}/${name}`, written };
  });
}

function admittedBy({ principal: { type, id }, statement }: Trusted, role: Identity): Admitted[] {
  const one = (caption: string, name: string): Admitted[] => [{ caption, name, written: id }];
  if (type?.literal === "Federated") return tokenHolders(id, statement);
  if (type?.literal === "Service") return one("AWS service", show(id));
  if (id.literal === "*")
    return one("anyone", statement.conditions.length > 0 ? "who meets the conditions" : "*");
  const arn = parseIamArn(id);
  const account = arn?.type === "root" ? arn.account : /^\d{12}$/.test(id.literal ?? "") ? id : undefined;
  if (account !== undefined)
    return one("account", equals(account, role.site.account) === true ? "the role's own" : show(account));
  return arn === undefined
    ? one("principal", show(id))
    : one(arn.type + inAccount(arn.account), show(arn.name));
}

/** Whether the relationship's own edge already stands for this principal. A pattern or an account admits more. */
function standsFor(
  { fact, admissions = [] }: Relationship,
  { principal, statement }: Trusted,
  written: Text,
): boolean {
  const { caller } = fact;
  const isSame = ({ value }: Guarded<Text>): boolean => show(value) === show(written);
  const admitted = admissions.filter((each) => admittingStatement(each) === statement);
  switch (caller.type) {
    case "service":
      return (
        caller.principals.includes(show(written)) ||
        (admitted.some(({ access }) => isLikely(access.request.requester.match(principal).direct)) &&
          written.literal !== "*")
      );
    case "token": {
      const [only, ...others] = subjectsIn(statement);
      const isExact = only?.value === written && others.length === 0 && !/[*?]/.test(outline(written));
      return texts(caller.subject).some(isSame) || (isExact && admitted.length > 0);
    }
    case "identity":
      return caller.candidates.flatMap((candidate) => texts(candidate)).some(isSame);
    case "unknown":
      return false;
  }
}

export function trustLinks(graph: Graph, role: Identity, stated: readonly Relationship[]): Link[] {
  return trustedBy(graph, role)
    .filter(
      ({ declared, statement }) => declared.every((each) => each === role) && allowsAny(statement) !== false,
    )
    .flatMap((trusted) => {
      const { statement } = trusted;
      const keys = [...new Set(likely(statement.conditions).map(({ key }) => show(key)))];
      const narrowed = keys.length === 0 ? "with no condition" : `with conditions on ${keys.join(", ")}`;
      return admittedBy(trusted, role)
        .filter(({ written }) => !stated.some((relationship) => standsFor(relationship, trusted, written)))
        .map(({ caption, name, written }): Link => ({
          from: {
            key: `${written.literal === undefined ? rootKey(role.site) : ""}\nprincipal\n${caption}\n${name}`,
            kind: "principal",
            caption,
            name,
            aliases: [name, show(written)],
          },
          to: identityFigure(role),
          verdict: "trusted",
          message: `${describeIdentity(role)} trusts ${show(written)}`,
          labels: [
            { span: written.span, message: "named here" },
            { span: statement.span ?? role.site.span, message: `this statement allows it, ${narrowed}` },
          ],
          assumes: [],
          needs: [],
          sites: [role.site],
        }));
    });
}
