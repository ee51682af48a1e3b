import type { SourceFile, Span } from "../../value/span.ts";
import { fromPieces, text } from "../../value/text.ts";
import { NULL } from "../../value/value.ts";
import type { Value } from "../../value/value.ts";
import { parseJson } from "../json.ts";
import { JsonScan, OPEN_DICT, OPEN_LIST } from "./scan.ts";
import type { JsonNode } from "./scan.ts";

/**
 * A place in a JSON file that may be very large. Unlike a `Value`, it keeps nothing of what it reads, so
 * memory does not grow with the file. A step to what is missing gives `Json.ABSENT`.
 */
export class Json {
  static readonly ABSENT: Json = Json.of({ path: "", text: "null" });

  readonly #file: SourceFile;
  readonly #scan: JsonScan;
  readonly #node: JsonNode;

  private constructor(file: SourceFile, scan: JsonScan, node: JsonNode) {
    this.#file = file;
    this.#scan = scan;
    this.#node = node;
  }

  /** Throws a `JsonError`. */
  static of(file: SourceFile): Json {
    const scan = new JsonScan(file.text, false);
    return new Json(file, scan, scan.node(scan.skipSpace(0), 0));
  }

  #at(node: JsonNode | undefined): Json {
    return node === undefined ? Json.ABSENT : new Json(this.#file, this.#scan, node);
  }

  #startsWith(token: string): boolean {
    return this.#file.text.startsWith(token, this.#node.start);
  }

  /** It is there, and not null. */
  get isSet(): boolean {
    return !this.#startsWith("n");
  }

  get isTrue(): boolean {
    return this.#startsWith("t");
  }

  get isString(): boolean {
    return this.#startsWith('"');
  }

  get isList(): boolean {
    return this.#file.text.charCodeAt(this.#node.start) === OPEN_LIST;
  }

  get isDict(): boolean {
    return this.#file.text.charCodeAt(this.#node.start) === OPEN_DICT;
  }

  /** It is `""`, `[]` or `{}`. */
  get isEmpty(): boolean {
    const { start, end } = this.#node;
    return this.isString
      ? end - start === 2
      : (this.isList || this.isDict) && this.#scan.skipSpace(start + 1) === end - 1;
  }

  /** A string, or the text of a number or boolean. */
  get string(): string | undefined {
    if (!this.isSet || this.isList || this.isDict) return undefined;
    const token = this.#file.text.slice(this.#node.start, this.#node.end);
    if (!this.isString) return token;
    return token.includes("\\") ? String(JSON.parse(token)) : token.slice(1, -1);
  }

  get span(): Span | undefined {
    return this === Json.ABSENT
      ? undefined
      : { file: this.#file, start: this.#node.start, end: this.#node.end };
  }

  /** Keys are compared as written, so one that needs an escape is found only through `entries`. */
  get(...path: readonly string[]): Json {
    let node: JsonNode | undefined = this.#node;
    for (const key of path) node &&= this.#scan.member(node, key);
    return this.#at(node);
  }

  /** Whether the key is there, if only as null. */
  has(key: string): boolean {
    return this.#scan.member(this.#node, key) !== undefined;
  }

  /** None unless it is a list. */
  items(): Json[] {
    return this.isList ? this.#scan.children(this.#node).map((node) => this.#at(node)) : [];
  }

  strings(): string[] {
    return this.items().flatMap((item) => item.string ?? []);
  }

  /** None unless it is an object. */
  entries(): Map<string, Json> {
    const entries = new Map<string, Json>();
    const children = this.isDict ? this.#scan.children(this.#node) : [];
    for (let at = 0; at < children.length; at += 2)
      entries.set(this.#at(children[at]).string ?? "", this.#at(children[at + 1]));
    return entries;
  }

  /** A list's items or an object's values. */
  members(): Json[] {
    return this.isDict ? [...this.entries().values()] : this.items();
  }

  toValue(): Value {
    const { span } = this;
    if (span === undefined) return NULL;
    if (!this.isString) return parseJson(text(this.#file.text.slice(span.start, span.end), span)).value;
    const inside = { file: span.file, start: span.start + 1, end: span.end - 1 };
    return fromPieces([{ text: this.string ?? "", span: inside }], span);
  }
}
