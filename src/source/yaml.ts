import { isAlias, isMap, isScalar, parseAllDocuments } from "yaml";
import type { Document, Pair, ParsedNode, Scalar } from "yaml";
import { asText, elements } from "../value/access.ts";
import { LimitError, limits } from "../value/limits.ts";
import { fromPieces, text } from "../value/text.ts";
import { dict, hole, identityOf, NULL, unknown } from "../value/value.ts";
import type { Dict, Entry, Hole, Piece, Text, Value } from "../value/value.ts";
import { FlatText } from "./flat-text.ts";
import type { Problem } from "./flat-text.ts";
import { withPlaceholders } from "./placeholders.ts";
import type { PlaceholderSyntax } from "./placeholders.ts";

export interface YamlOptions {
  readonly placeholders?: PlaceholderSyntax | undefined;
  /** Gives a local tag such as `!Sub` its meaning. Without this, a tagged value is unknown. */
  readonly tagged?: (tag: string, value: Value) => Value;
  /** Reads an unquoted scalar for a consumer with its own rules; undefined leaves it text. */
  readonly plain?: (source: string) => Value | undefined;
}

export interface Documents {
  /** The documents that could be read, without the empty ones. */
  readonly documents: readonly Value[];
  /** One for each document that could not. */
  readonly problems: readonly Problem[];
}

/** A value, and how many nodes it has once aliases are expanded. */
interface Anchored {
  readonly value: Value;
  readonly nodes: number;
}

/** Plain scalars as CloudFormation and Kubernetes read them: dates stay text, and a leading zero is octal. */
function plainValue(source: string): Value | undefined {
  if (/^(?:|~|null|Null|NULL)$/.test(source)) return NULL;
  if (/^(?:true|false)$/i.test(source)) return { kind: "bool", value: source.toLowerCase() === "true" };
  if (/^0o?[0-7]+$/.test(source))
    return { kind: "number", value: Number.parseInt(source.replace("o", ""), 8) };
  if (/^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(source)) return { kind: "number", value: Number(source), source };
  return undefined;
}

class Reader {
  readonly #flat: FlatText;
  readonly #options: YamlOptions;
  readonly #anchors = new Map<string, Anchored>();
  #nodes = 0;
  /** Where the node being read starts, for a message. */
  offset = 0;

  constructor(flat: FlatText, options: YamlOptions) {
    this.#flat = flat;
    this.#options = options;
  }

  read(node: ParsedNode | null, depth: number): Value {
    if (node === null) return NULL;
    this.offset = node.range[0];
    if (depth > limits.nesting)
      throw new LimitError(`it is nested deeper than the limit of ${limits.nesting} levels`);
    if (isAlias(node)) {
      const anchored = this.#anchors.get(node.source);
      if (anchored === undefined) throw new LimitError(`the alias *${node.source} has no anchor before it`);
      this.#nodes += anchored.nodes;
      if (this.#nodes <= limits.yamlNodes) return anchored.value;
      throw new LimitError(`its aliases expand past the limit of ${limits.yamlNodes} nodes`);
    }
    const before = this.#nodes;
    this.#nodes += 1;
    const [start, end] = node.range;
    let value: Value;
    if (isScalar(node)) value = this.#scalar(node);
    else if (isMap(node)) value = this.#dict(node.items, start, end, depth);
    else {
      const items = node.items.map((item) => this.read(item, depth + 1));
      value = {
        kind: "list",
        items,
        span: this.#flat.span(start, end),
        ...this.#flat.marks(start, start + 1),
      };
    }
    if (node.tag?.startsWith("!") === true && node.tag !== "!") {
      value = this.#options.tagged?.(node.tag, value) ?? unknown(`the ${node.tag} value`, value.span);
    }
    if (node.anchor !== undefined) this.#anchors.set(node.anchor, { value, nodes: this.#nodes - before });
    return value;
  }

  #scalar(node: Scalar.Parsed): Value {
    const [start, end] = node.range;
    if (node.type === "PLAIN" && node.tag === undefined) {
      const span = this.#flat.span(start, end);
      const plain = (this.#options.plain ?? plainValue)(node.source);
      if (plain !== undefined) return { ...plain, span, ...this.#flat.marks(start, end) };
      const bare = this.#flat.bareHole(node.source, span);
      if (bare !== undefined) return bare;
    }
    return this.#text(node);
  }

  #text({ source, range: [start, end] }: Scalar.Parsed): Text {
    const value = fromPieces(this.#pieces(source, start, end), this.#flat.span(start, end));
    const { placeholders } = this.#options;
    return placeholders === undefined ? value : withPlaceholders(value, placeholders);
  }

  /** A scalar of several lines gets pieces for each line, so that what is embedded in it keeps its position. */
  #pieces(source: string, start: number, end: number): Piece[] {
    const written = this.#flat.string.slice(start, end);
    if (!written.includes("\n")) return this.#flat.pieces(source, start, end);
    const pieces: Piece[] = [];
    let done = 0;
    let offset = start;
    for (const line of written.split("\n")) {
      const content = line.trim();
      const gap = /\s*/y;
      gap.lastIndex = done;
      gap.test(source);
      if (content !== "" && source.startsWith(content, gap.lastIndex)) {
        pieces.push({ text: source.slice(done, gap.lastIndex) });
        pieces.push(...this.#flat.pieces(content, offset, offset + line.length));
        done = gap.lastIndex + content.length;
      }
      offset += line.length + 1;
    }
    return [...pieces, ...this.#flat.pieces(source.slice(done), start, end)];
  }

  #dict(
    pairs: readonly Pair<ParsedNode | null, ParsedNode | null>[],
    start: number,
    end: number,
    depth: number,
  ): Value {
    const span = this.#flat.span(start, end);
    const own: Entry[] = [];
    const merged: Dict[] = [];
    let open: Hole | undefined;
    for (const pair of pairs) {
      const key =
        isScalar(pair.key) && pair.key.anchor === undefined
          ? this.#text(pair.key)
          : asText(this.read(pair.key, depth + 1));
      // `{{ .Values.name }}` parses as a map whose key is a map.
      if (key === undefined)
        return unknown(hole(this.#flat.string.slice(start, Math.min(end, start + 60))), span);
      const value = this.read(pair.value, depth + 1);
      if (key.literal !== "<<") own.push({ key, value });
      else {
        for (const { value: source } of elements(value)) {
          if (source.kind === "dict") merged.push(source);
          else open = hole("merged keys");
        }
      }
    }
    const result = dict(own, span);
    const marks = this.#flat.marks(start, start + 1);
    if (merged.length === 0 && open === undefined) return { ...result, ...marks };
    const taken = new Set(own.map(({ key }) => identityOf(key)));
    const inherited = merged
      .flatMap(({ entries }) => entries)
      .filter(({ key }) => taken.size < taken.add(identityOf(key)).size);
    return { ...result, ...marks, entries: [...inherited, ...result.entries], open };
  }
}

function readDocument(document: Document.Parsed, flat: FlatText, options: YamlOptions): Value | Problem {
  const problemAt = (message: string, offset: number): Problem => ({
    message,
    span: flat.span(Math.min(offset, flat.string.length - 1), Math.min(offset + 1, flat.string.length)),
  });
  // The tree that the library recovers from an error is wrong, so none of it is used.
  const [error] = document.errors;
  if (error !== undefined) return problemAt(error.message, error.pos[0]);
  const reader = new Reader(flat, options);
  try {
    return reader.read(document.contents, 0);
  } catch (failure) {
    if (failure instanceof LimitError) return problemAt(failure.message, reader.offset);
    throw failure;
  }
}

/** Reads YAML from a file's text or from a string value, keeping holes and positions. */
export function parseYaml(source: Text | string, options: YamlOptions = {}): Documents {
  const value = typeof source === "string" ? text(source) : source;
  if (value.decoded !== undefined) return { documents: [value.decoded], problems: [] };
  const flat = new FlatText(value);
  const documents: Value[] = [];
  const problems: Problem[] = [];
  for (const document of parseAllDocuments(flat.string, {
    schema: "failsafe",
    uniqueKeys: false,
    prettyErrors: false,
  })) {
    const result = readDocument(document, flat, options);
    if (!("kind" in result)) problems.push(result);
    else if (result.kind !== "null") documents.push(result);
  }
  return { documents, problems };
}
