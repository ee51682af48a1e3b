import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packagePath } from "../package-path.ts";
import { safeJson, xmlText } from "../report/escape.ts";
import type { Picture } from "./picture.ts";

const built = (name: string): string => readFileSync(packagePath(`dist/viewer/${name}`), "utf8");

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** One page that needs nothing else. Its policy lets only its own script and style run, and nothing load. */
export function html(picture: Picture): string {
  const [script, style] = [built("main.js"), built("style.css")];
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  // Without "<", nothing in the data can end its element.
  const data = safeJson(picture)
    .replaceAll(/\n */g, "")
    .replaceAll("<", String.raw`\u003c`);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>IAM graph${picture.focus === undefined ? "" : ` around ${xmlText(picture.focus)}`}</title>
<style>${style}</style>
</head>
<body>
<noscript>This page draws the graph with its own script. Without scripts, use iam-lint graph --format dot.</noscript>
<script type="application/json" id="picture">${data}</script>
<script type="text/plain" id="notices">
${built("notices.txt")}</script>
<script>${script}</script>
</body>
</html>
`;
}
