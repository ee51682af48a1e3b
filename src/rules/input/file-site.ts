import type { Site } from "../../source/site.ts";
import type { Span } from "../../value/span.ts";
import { fromPieces } from "../../value/text.ts";
import { hole } from "../../value/value.ts";

/** A site for a finding about a file's text, where nothing is declared. */
export function fileSite(address: string, span: Span): Site {
  const { path } = span.file;
  return {
    address,
    span,
    guard: true,
    deployment: { id: path, root: path, kind: "manifests" },
    account: fromPieces([hole("account")]),
    region: fromPieces([hole("region")]),
  };
}
