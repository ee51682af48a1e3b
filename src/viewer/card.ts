import { Graph, layout } from "@dagrejs/dagre";
import type { EdgeLabel, GraphLabel, NodeLabel, Point } from "@dagrejs/dagre";
import { printable } from "../report/escape.ts";
import type { Part } from "../picture/parts.ts";
import type { PictureEdge, PictureNode } from "../picture/picture.ts";
import { arrow, sign } from "./arrow.ts";
import { breakable, button, element, shape } from "./elements.ts";

const SIGN_SIZE = 22;
/** Two ranks of nodes fit a column of the page. */
const COLUMN_WIDTH = 600;
const MOST_ROOTS = 3;
const MOST_CENTRED = 12;

export interface Choosing {
  readonly node: (node: PictureNode, marks: readonly Element[]) => void;
  readonly edge: (edge: PictureEdge, marks: readonly Element[]) => void;
}

function moveTo(target: HTMLElement, { x = 0, y = 0, width = 0, height = 0 }: NodeLabel | EdgeLabel): void {
  target.style.left = `${x - width / 2}px`;
  target.style.top = `${y - height / 2}px`;
}

/** The middle of the side that faces a point. */
function sideOf({ x = 0, y = 0, width }: NodeLabel, towards: Point | undefined): Point {
  return { x: x + ((towards?.x ?? x) < x ? -width : width) / 2, y };
}

/** One part of the graph. The browser wraps the names, so it is measured in the page before it is laid out. */
export class Card {
  readonly part: Part;
  readonly element: HTMLElement;
  readonly #choosing: Choosing;
  readonly #canvas: HTMLElement;
  readonly #boxes = new Map<PictureNode, HTMLElement>();
  readonly #graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();

  constructor(part: Part, choosing: Choosing) {
    this.part = part;
    this.#choosing = choosing;
    const { roots } = part;
    for (const node of part.nodes) {
      const { kind, caption, name, qualifier } = node;
      const above = qualifier === undefined || roots.length < 2 ? caption : `${caption} · ${qualifier}`;
      const lines = [element("small", "", ...breakable(above)), element("span", "name", ...breakable(name))];
      const box: HTMLElement = button(`node ${kind}`, () => choosing.node(node, [box]), ...lines);
      this.#boxes.set(node, box);
    }
    const more = roots.length > MOST_ROOTS ? [`${roots.length - MOST_ROOTS} more`] : [];
    const title = element("h3", "", [...roots.slice(0, MOST_ROOTS), ...more].join("  ·  "));
    title.hidden = roots.join() === ".";
    this.#canvas = element("div", "canvas", ...this.#boxes.values());
    this.element = element("article", "card", title, this.#canvas);
  }

  measure(): void {
    // From left to right, dagre stacks nodes and edges from the bottom up.
    for (const [{ id }, box] of [...this.#boxes].toReversed())
      this.#graph.setNode(id, { width: box.offsetWidth, height: box.offsetHeight });
  }

  draw(): void {
    const { nodes, edges } = this.part;
    const graph = this.#graph.setGraph({
      rankdir: "LR",
      nodesep: 8,
      edgesep: 6,
      // Only a part with more edges than a tree has can have crossings, which need room.
      ranksep: edges.length > nodes.length ? 180 : 72,
      // In the middle of a tall part, the node that all others meet would be out of sight.
      align: nodes.length > MOST_CENTRED ? "UL" : undefined,
    });
    for (const { from, to } of this.part.edges.toReversed())
      graph.setEdge(from, to, { width: SIGN_SIZE, height: SIGN_SIZE, labelpos: "c" });
    layout(graph);
    const { width = 0, height = 0 } = graph.graph();
    for (const [{ id }, box] of this.#boxes) moveTo(box, graph.node(id));
    // The worst is drawn last, so that it lies on top.
    const arrows = this.part.edges.map((edge) => this.#drawEdge(edge)).toReversed();
    this.#canvas.prepend(shape("svg", { width, height, "aria-hidden": "true" }, ...arrows));
    this.#canvas.style.width = `${width}px`;
    this.element.classList.toggle("wide", width > COLUMN_WIDTH);
  }

  #drawEdge(edge: PictureEdge): SVGElement {
    const { from, to, verdict, reasons } = edge;
    const route = this.#graph.edge(from, to);
    const bends = route.points?.slice(1, -1) ?? [];
    const [start, end] = [
      sideOf(this.#graph.node(from), bends[0]),
      sideOf(this.#graph.node(to), bends.at(-1)),
    ];
    const line = arrow(verdict, from === to ? (route.points ?? []) : [start, ...bends, end]);
    const handle = button("edge", () => this.#choosing.edge(edge, [handle, line]), sign(verdict));
    handle.title = printable(reasons[0]?.message ?? "");
    handle.ariaLabel = `${verdict}: ${handle.title}`;
    line.addEventListener("click", () => handle.click());
    moveTo(handle, route);
    this.#canvas.append(handle);
    return line;
  }

  /** Marks the nodes that hold all the words, and stays in view only if there is one. */
  search(words: readonly string[]): boolean {
    let isFound = words.length === 0;
    for (const [{ caption, name, aliases, root, location }, box] of this.#boxes) {
      const text = [caption, name, ...aliases, root, location?.file].join("\n").toLowerCase();
      if (box.classList.toggle("found", words.length > 0 && words.every((word) => text.includes(word))))
        isFound = true;
    }
    this.element.hidden = !isFound;
    return isFound;
  }
}
