// A principal that a wider one has replaced loses nothing, and one that is left of a wider one gains nothing.
import { parseIamArn } from "../../iam/arn.ts";
import { matchesWildcard } from "../../value/wildcard.ts";
import type { Outsider } from "../outsiders.ts";
import { keyOfText } from "./portable.ts";

/** Whether all whom `narrow` stands for are among those of `wide`, which is of the other revision. */
export function includes(wide: Outsider, narrow: Outsider): boolean {
  const isToken = (each: Outsider): boolean => each.principal.type?.literal === "Federated";
  if (isToken(wide) !== isToken(narrow)) return false;
  if (isToken(wide))
    return (
      keyOfText(wide.principal.id) === keyOfText(narrow.principal.id) &&
      (wide.subject === undefined ||
        (narrow.subject !== undefined && matchesWildcard(keyOfText(wide.subject), keyOfText(narrow.subject))))
    );
  if (wide.kind === "anyone") return narrow.kind !== "service";
  const account = narrow.kind === "principal" ? parseIamArn(narrow.name)?.account : undefined;
  return wide.kind === "account" && account !== undefined && keyOfText(account) === keyOfText(wide.name);
}
