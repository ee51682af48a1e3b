import type { Point } from "@dagrejs/dagre";
import { LOOKS, STROKES } from "../picture/legend.ts";
import type { EdgeVerdict } from "../picture/picture.ts";
import { element, shape } from "./elements.ts";

const HEAD = 9;

/** A curve through the points that leaves and meets each of them level. */
export function arrow(verdict: EdgeVerdict, points: readonly Point[]): SVGElement {
  const { colour, line } = LOOKS[verdict];
  const { width, dashes } = STROKES[line];
  const [last = { x: 0, y: 0 }, tip = last] = points.slice(-2);
  const neck = { x: tip.x + (tip.x < last.x ? HEAD : -HEAD), y: tip.y };
  const curve = [...points.slice(0, -1), neck]
    .map(({ x, y }, index, all) => {
      const before = all[index - 1];
      if (before === undefined) return `M${x} ${y}`;
      const middle = (before.x + x) / 2;
      return `C${middle} ${before.y} ${middle} ${y} ${x} ${y}`;
    })
    .join("");
  const wing = 3 + width;
  return shape(
    "g",
    { class: "arrow" },
    shape("path", { class: "reach", d: curve }),
    shape("path", {
      d: curve,
      fill: "none",
      stroke: colour,
      "stroke-width": width,
      "stroke-dasharray": dashes,
    }),
    shape("path", { d: `M${tip.x} ${tip.y}L${neck.x} ${neck.y - wing}v${2 * wing}z`, fill: colour }),
  );
}

export function sign(verdict: EdgeVerdict): HTMLElement {
  const made = element("span", `sign ${verdict}`, LOOKS[verdict].sign);
  made.style.setProperty("--verdict", LOOKS[verdict].colour);
  return made;
}
