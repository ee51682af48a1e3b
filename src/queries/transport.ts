import type { Statement } from "../iam/policy.ts";
import { text } from "../value/text.ts";
import type { Text } from "../value/value.ts";

/** AWS's SDKs and command line use TLS, and most buckets deny all else, so every request is taken to. */
export const OVER_TLS: Readonly<Record<string, Text>> = {
  "aws:securetransport": text("true"),
  "s3:tlsversion": text("1.3"),
};

export function isAboutTransport({ conditions }: Statement): boolean {
  return conditions.some(({ value }) => Object.hasOwn(OVER_TLS, value.key.literal?.toLowerCase() ?? ""));
}
