// Ways to save or write a file that must not change what is found in it.
import { parseAllDocuments, visit } from "yaml";

const isJson = (path: string) => /\.(?:json|tfstate)$/.test(path);
const isYaml = (path: string) => /\.ya?ml$/.test(path);
const isHcl = (path: string) => /\.(?:tf|tfvars)$/.test(path);
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

type Respelling = (text: string, path: string) => string | Uint8Array;

/** These leave every line and column where it is. */
export const ENCODINGS: Record<string, Respelling> = {
  "a byte-order mark": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll(/\r?\n/g, "\r\n"),
  "UTF-16, little-endian, with CRLF": (text) => utf16(text.replaceAll(/\r?\n/g, "\r\n")),
  "UTF-16, big-endian": (text) => utf16(text).swap16(),
};

/** It holds what a look at the text might take for syntax. */
const COMMENT = `# größer 日本語: "{ [ <<EOF kind: List, Resources: it's`;

function commentedYaml(text: string) {
  let blockIndent = Infinity;
  return text.replaceAll(/^( *)\S.*/gm, (line, { length }: string) => {
    if (length > blockIndent) return line;
    blockIndent = /[|>][+-]?$/.test(line) ? length : Infinity;
    const isKey = /^ *(?:- )?[\w./-]+:(?: |$)/.test(line) && !/^\s*#.*\n$/.test(text);
    return isKey ? `${" ".repeat(length)}${COMMENT}\n${line}` : line;
  });
}

function commentedHcl(text: string) {
  return text.replaceAll(/<<-?(\w+)\n[^]*?^\s*\1$|[{[]$/gm, (found: string) =>
    found.length === 1 ? `${found} ${COMMENT}\n/* } ${COMMENT} */ // ]` : found,
  );
}

/** Plain JSON has no comments. */
function commented(text: string, path: string) {
  if (isYaml(path) && !text.startsWith("{")) return commentedYaml(text);
  return isHcl(path) ? commentedHcl(text) : text;
}

function reversedJson(text: string) {
  const reverse = (_key: string, value: unknown) =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).toReversed())
      : value;
  return JSON.stringify(JSON.parse(text, reverse), undefined, 2);
}

function reversedYaml(text: string) {
  const documents = parseAllDocuments(text, { schema: "failsafe" });
  for (const document of documents)
    visit(document, { Map: (_, map) => void (map.items = map.items.toReversed()) });
  return documents.map((document) => document.toString({ lineWidth: 0, directives: true })).join("");
}

/** The top-level blocks, and each run of one-line arguments. */
function reversedHcl(text: string) {
  if (text.includes("<<")) return text;
  return text
    .replaceAll(/(?:^ *\w+ *= .*[^{[(,\n]\n)+/gm, (run) => run.split(/^/m).toReversed().join(""))
    .split(/(?<=^\}\n)/m)
    .toReversed()
    .join("");
}

/** A file that is broken on purpose, or in which the order of keys has a meaning, stays as it is. */
function reordered(text: string, path: string) {
  if (text.includes("iam-lint")) return text;
  if (isHcl(path)) return reversedHcl(text);
  const isPlain =
    parseAllDocuments(text).every(({ errors }) => errors.length === 0) && !/ &\w|\{\{/.test(text);
  if (!isPlain) return text;
  return isJson(path) ? reversedJson(text) : isYaml(path) ? reversedYaml(text) : text;
}

/** These move lines. */
export const REWRITINGS: Record<string, Respelling> = { comments: commented, "reordered keys": reordered };
