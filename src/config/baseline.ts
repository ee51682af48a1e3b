import * as v from "valibot";
import { readSource } from "../source/decode.ts";
import { causeOf, UsageError } from "../source/errors.ts";
import { byText } from "../source/paths.ts";
import type { Tree } from "../source/tree.ts";

/** What is kept of an accepted finding. Only the fingerprint must match; the rest tells equal ones apart. */
export interface Accepted {
  /** Relative to the repository's root. */
  readonly file: string;
  readonly rule: string;
  readonly level: "error" | "warning" | "note";
  readonly address: string;
  readonly fingerprint: string;
  /** A hash of the resource's text. */
  readonly content: string;
  /** Patterns for the access that was accepted, if the finding is about too much. */
  readonly grants?: readonly string[] | undefined;
}

const VERSION = 1;
const REMAKE = "if it is one, remove it and run with --update-baseline";

function parse(data: unknown): Accepted[] {
  const { version } = v.parse(v.object({ version: v.number() }), data);
  if (version !== VERSION) {
    const advice = version > VERSION ? "upgrade iam-lint" : REMAKE;
    throw new Error(`its version is ${version}, and this iam-lint reads version ${VERSION}; ${advice}`);
  }
  const text = v.string();
  const level = v.picklist(["error", "warning", "note"]);
  const entry = v.object({
    file: text,
    rule: text,
    level,
    address: text,
    fingerprint: text,
    content: text,
    grants: v.optional(v.array(text)),
  });
  return v.parse(v.object({ findings: v.array(entry) }), data).findings;
}

/** Undefined if there is no such file. `name` is what the user calls it. */
export function readBaseline(tree: Tree, path: string, name: string): Accepted[] | undefined {
  const found = tree.follow(path);
  if (found === undefined) return undefined;
  if (found.kind !== "file") throw new UsageError(`${name} is not a file, so it cannot be a baseline`);
  try {
    return parse(JSON.parse(readSource(tree, found.path).text));
  } catch (error) {
    // Both kinds of message would quote the file, which may be anything.
    const cause =
      error instanceof SyntaxError
        ? `it is not valid JSON; ${REMAKE}`
        : v.isValiError(error)
          ? `${v.getDotPath(error.issues[0]) ?? "its top level"} is missing or malformed; ${REMAKE}`
          : causeOf(error);
    throw new UsageError(`${name} cannot be read as a baseline: ${cause}`);
  }
}

/** One finding a line, sorted, so that diffs are short and merges rarely conflict. */
export function formatBaseline(findings: readonly Accepted[]): string {
  const lines = findings.map((finding) => `\n    ${JSON.stringify(finding)}`).toSorted(byText);
  return `{\n  "version": ${VERSION},\n  "findings": [${lines.join(",")}\n  ]\n}\n`;
}
