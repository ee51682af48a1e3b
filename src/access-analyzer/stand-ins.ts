// Valid text for what the files do not give, and for what must not leave the machine.
import { ACCOUNT_SHAPE, REGION_SHAPE } from "../iam/arn.ts";
import { parseOperator } from "../iam/operators.ts";
import type { OperandType } from "../iam/operators.ts";
import { isHole } from "../value/value.ts";
import type { Text } from "../value/value.ts";

const REGION = "us-east-1";

const OPERANDS: Partial<Record<OperandType, string>> = {
  Bool: "true",
  Null: "true",
  Numeric: "1",
  Date: "2030-01-01T00:00:00Z",
  IpAddress: "203.0.113.0/24",
  Binary: "AA==",
};

/** A whole value that suits its place. `keys` lead to it from the document: `Statement`, `Principal`, `AWS`. */
function wholeValue([top, element, inner]: readonly string[], name: string, account: string): string {
  const role = `arn:aws:iam::${account}:role/${name}`;
  if (top === "Version") return "2012-10-17";
  switch (element?.replace(/^Not/, "")) {
    case "Effect":
      return "Deny";
    case "Action":
      return "sts:GetCallerIdentity";
    case "Resource":
      return `arn:aws:s3:::${name}`;
    case "Principal":
      if (inner === "Federated") return `arn:aws:iam::${account}:oidc-provider/${name}.example.com`;
      return inner === "Service" ? "lambda.amazonaws.com" : role;
    case "Condition": {
      const type = parseOperator(inner ?? "")?.type ?? "String";
      return type === "Arn" ? role : (OPERANDS[type] ?? name);
    }
    default:
      return name;
  }
}

export interface Filled {
  readonly text: string;
  /** The ranges of `text` that stand in for something. */
  readonly ranges: readonly (readonly [start: number, end: number])[];
}

/** Stand-ins are numbered, never derived from what they hide. Documents that are compared share one of these. */
export class StandIns {
  readonly #numbers = new Map<string, number>();
  readonly #secrets: RegExp | undefined;

  /** `secrets` matches the values that are secret wherever they stand. */
  constructor(secrets: RegExp | undefined) {
    this.#secrets = secrets;
  }

  #for(what: string): { name: string; account: string } {
    const number = this.#numbers.get(what) ?? this.#numbers.size;
    this.#numbers.set(what, number);
    return { name: `standin${number}`, account: String(111122220000 + number) };
  }

  fill({ pieces, literal }: Text, keys: readonly string[], isSecret: boolean): Filled {
    if (isSecret || (this.#secrets !== undefined && (literal ?? "").search(this.#secrets) >= 0)) {
      const { name, account } = this.#for(
        pieces.map((each) => (isHole(each) ? each.label : each.text)).join(""),
      );
      const text = wholeValue(keys, name, account);
      return { text, ranges: [[0, text.length]] };
    }
    let text = "";
    const ranges: [number, number][] = [];
    for (const piece of pieces) {
      const known = isHole(piece) ? piece.shape?.spellings?.[0] : piece.sensitive ? undefined : piece.text;
      if (known !== undefined && (this.#secrets === undefined || known.search(this.#secrets) < 0)) {
        text += known;
        continue;
      }
      const { name, account } = this.#for(isHole(piece) ? piece.label : piece.text);
      const field = text.startsWith("arn:") ? text.split(":").length - 1 : 0;
      const inArn = [undefined, "aws", "s3", REGION, account][field];
      const shape = isHole(piece) ? piece.shape : undefined;
      const shaped = shape === ACCOUNT_SHAPE ? account : shape === REGION_SHAPE ? REGION : undefined;
      const start = text.length;
      text += shaped ?? inArn ?? (text === "" ? wholeValue(keys, name, account) : name);
      ranges.push([start, text.length]);
    }
    return { text, ranges };
  }
}
