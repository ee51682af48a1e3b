import { printable } from "../report/escape.ts";

type Child = Node | string;

/** The page is made only of elements and text nodes, so no name is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return made;
}

export function button(className: string, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

export function shape(
  tag: "svg" | "g" | "path",
  attributes: Record<string, string | number>,
  ...children: Node[]
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Lets a long name wrap between its words. */
export function breakable(text: string): Child[] {
  return text.split(/(?<=[.,/:_])|(?<=[a-z])(?=[A-Z])/).flatMap((piece) => [piece, element("wbr", "")]);
}
