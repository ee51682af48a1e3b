import { printable } from "../escape.ts";
import { edgeLines, LOOKS, nodeLines, STROKES, VERDICTS } from "./legend.ts";
import { sideBySide } from "./parts.ts";
import type { Picture, PictureNode } from "./picture.ts";

/** Mermaid's defaults, which GitHub keeps. */
const MOST_EDGES = 500;
const MOST_CHARACTERS = 50_000;

/**
 * Mermaid finds HTML, Markdown, icons, formulas and its own keywords even inside quotes, so only what is plainly
 * inert goes unescaped.
 */
const ACTIVE =
  /[^\p{L}\d ,./_'‹›✓✗○×?…-]|(?<![\p{L}\d])_|_(?![\p{L}\d])|(?<=direction) |(?<=www|^\d+)\.|^[ -]/giu;

const label = (lines: readonly string[]): string =>
  `"${lines.map((line) => printable(line).replaceAll(ACTIVE, (character) => `#${character.codePointAt(0)};`)).join("<br>")}"`;

const ARROWS = { bold: "==>", dashed: "-.->", solid: "-->", dotted: "-.->" };

const CLASSES = {
  role: "fill:#ddf4ff,stroke:#0969da,color:#1f2328",
  caller: "fill:#f6f8fa,stroke:#6e7781,color:#1f2328",
  outside: "fill:#ffffff,stroke:#6e7781,color:#1f2328,stroke-dasharray:4 3",
};

function nodeLine(node: PictureNode): string {
  const { id, kind } = node;
  const text = label(nodeLines(node));
  if (kind === "role" || kind === "undeclared-role")
    return `${id}(${text}):::${kind === "role" ? "role" : "outside"}`;
  return `${id}[${text}]:::${kind === "principal" ? "outside" : "caller"}`;
}

export function mermaid(picture: Picture): string {
  const { nodes, edges } = sideBySide(picture);
  const lines = [
    ...nodes.map(nodeLine),
    ...edges.map(
      (edge) => `${edge.from} ${ARROWS[LOOKS[edge.verdict].line]}|${label(edgeLines(edge))}| ${edge.to}`,
    ),
    ...Object.entries(CLASSES).map(([name, style]) => `classDef ${name} ${style}`),
    ...VERDICTS.flatMap((verdict) => {
      const indexes = edges.flatMap((edge, index) => (edge.verdict === verdict ? [index] : []));
      const { colour, line } = LOOKS[verdict];
      const { width, dashes } = STROKES[line];
      const style = `stroke:${colour},stroke-width:${width}px${dashes === "none" ? "" : `,stroke-dasharray:${dashes}`}`;
      return indexes.length === 0 ? [] : [`linkStyle ${indexes.join(",")} ${style}`];
    }),
  ];
  // Other layouts interleave the parts.
  return `---\nconfig:\n  layout: dagre\n---\nflowchart LR\n${lines.map((line) => `  ${line}\n`).join("")}`;
}

export function isTooBigForMermaid({ edges }: Picture, text: string): boolean {
  return edges.length > MOST_EDGES || text.length > MOST_CHARACTERS;
}
