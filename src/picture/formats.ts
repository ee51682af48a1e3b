import { UsageError } from "../source/errors.ts";
import { safeJson } from "../report/escape.ts";
import { dot } from "./dot.ts";
import { html } from "./html.ts";
import { mermaid } from "./mermaid.ts";
import type { Picture } from "./picture.ts";

/** The default first. */
export const PICTURE_FORMATS = ["mermaid", "dot", "json", "html"] as const;

export type PictureFormat = (typeof PICTURE_FORMATS)[number];

const WRITERS = { mermaid, dot, json: safeJson, html };

export function pictureFormat(name: string): PictureFormat {
  const format = PICTURE_FORMATS.find((each) => each === name.toLowerCase());
  if (format === undefined)
    throw new UsageError(`unknown format "${name}"; the formats are ${PICTURE_FORMATS.join(", ")}`);
  return format;
}

/** The picture as `iam-lint graph` prints it. */
export function formatPicture(picture: Picture, format: PictureFormat): string {
  return WRITERS[pictureFormat(format)](picture);
}
