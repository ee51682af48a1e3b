import { CST, Lexer } from "yaml";

export class YamlError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** An indicator stands for itself. `outdent` is where a line in brackets is indented too little for the lexer. */
export type TokenKind =
  | "plain"
  | "quoted"
  | "block"
  | "alias"
  | "anchor"
  | "tag"
  | "-"
  | "?"
  | ":"
  | ","
  | "["
  | "]"
  | "{"
  | "}"
  | "---"
  | "..."
  | "outdent"
  | "end";

const KINDS: Readonly<Record<string, TokenKind>> = {
  '"': "quoted",
  "'": "quoted",
  "|": "block",
  ">": "block",
  "*": "alias",
  "&": "anchor",
  "!": "tag",
  "-": "-",
  "?": "?",
  ":": ":",
  ",": ",",
  "[": "[",
  "]": "]",
  "{": "{",
  "}": "}",
  ".": "...",
};

/** The current token of the library's lexer, without spaces and comments. */
export class Tokens {
  kind: TokenKind = "end";
  start = 0;
  end = 0;
  column = 0;
  /** It is the first on its line. */
  startsLine = true;
  /** Where the token before it ends. */
  previousEnd = 0;
  /** The offset of a placeholder line between it and the token before, or -1. */
  placeholder = -1;

  readonly #text: string;
  readonly #placeholders: ReadonlySet<number>;
  #lexemes: Iterator<string, void>;
  #offset = 0;
  #lineStart = 0;

  /** `placeholders` are the offsets of the comments that stand for placeholder lines. */
  constructor(text: string, from: number, placeholders: ReadonlySet<number>) {
    this.#text = text;
    this.#placeholders = placeholders;
    this.#lexemes = this.#lexFrom(from);
    this.#lineStart = from;
    this.next();
    this.startsLine = true;
  }

  #lexFrom(offset: number): Iterator<string, void> {
    this.#offset = offset;
    return new Lexer().lex(this.#text.slice(offset));
  }

  /** Reads again from a token as if it were at the top level, where no line can be indented too little. */
  restart(start: number): void {
    this.#lexemes = this.#lexFrom(start);
    this.#lineStart = this.#text.lastIndexOf("\n", start) + 1;
    this.next();
  }

  #take(kind: TokenKind, length: number): void {
    this.kind = kind;
    this.start = this.#offset;
    this.column = this.#offset - this.#lineStart;
    this.end = this.#offset += length;
  }

  /** A block scalar is one token, from its header to the end of its last line. */
  #takeBlock(header: string): void {
    this.#take("block", header.length);
    for (
      let { value } = this.#lexemes.next();
      value !== undefined && value !== CST.SCALAR;
      { value } = this.#lexemes.next()
    ) {
      if (!/^[\s#]/.test(value))
        throw new YamlError("the text of a block (| or >) must start on the next line", this.#offset);
      this.#offset += value.length;
    }
    this.end = this.#offset += this.#lexemes.next().value?.length ?? 0;
  }

  next(): void {
    this.previousEnd = this.end;
    this.placeholder = -1;
    this.startsLine = this.kind === "block";
    if (this.startsLine) this.#lineStart = this.#text.lastIndexOf("\n", this.#offset - 1) + 1;
    for (;;) {
      const { value } = this.#lexemes.next();
      if (value === undefined) return this.#take("end", 0);
      if (value === CST.SCALAR) return this.#take("plain", this.#lexemes.next().value?.length ?? 0);
      if (value === CST.FLOW_END) return this.#take("outdent", 0);
      if (value === CST.DOCUMENT) continue;
      const first = value.charAt(0);
      const kind = first === " " || first === "\n" ? undefined : KINDS[first];
      if (kind === "block") return this.#takeBlock(value);
      if (kind !== undefined) return this.#take(value === "---" ? value : kind, value.length);
      if (first === "#" && this.#placeholders.has(this.#offset)) this.placeholder = this.#offset;
      this.#offset += value.length;
      if (first === "\n" || first === "\r") {
        this.startsLine = true;
        this.#lineStart = this.#offset;
      }
    }
  }
}
