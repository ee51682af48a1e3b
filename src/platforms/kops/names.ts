import { mapLiterals, text } from "../../value/text.ts";
import { marked } from "../../value/marks.ts";
import type { Text } from "../../value/value.ts";

const LONGEST = 64;
const HASH_LENGTH = 6;

/** FNV-1a, 32 bits, in base32hex: the first six digits are its top 30 bits. */
function hashOf(name: string): string {
  const hash = Buffer.from(name).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01_00_01_93), 0x81_1c_9d_c5);
  return (hash >>> 2).toString(32).padStart(HASH_LENGTH, "0");
}

/** A role's name as kops shortens it to IAM's limit. */
export function roleName(full: Text): Text {
  const name = mapLiterals(full, (literal) => literal.replaceAll("*", "wildcard"));
  if (name.literal === undefined || name.literal.length <= LONGEST) return name;
  return marked(
    text(`${name.literal.slice(0, LONGEST - HASH_LENGTH - 1)}-${hashOf(name.literal)}`, name.span),
    name,
  );
}
