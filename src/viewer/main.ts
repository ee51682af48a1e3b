// The script of the page that `iam-lint graph --format html` writes.
import { folded } from "../picture/fold.ts";
import { gapsOf, LOOKS, VERDICTS } from "../picture/legend.ts";
import { originalOf, partsOf, pathsThrough } from "../picture/parts.ts";
import type { EdgeVerdict, Picture, PictureNode } from "../picture/picture.ts";
import { arrow, sign } from "./arrow.ts";
import { Card } from "./card.ts";
import type { Choosing } from "./card.ts";
import { edgeDetails, nodeDetails } from "./details.ts";
import { button, element, shape } from "./elements.ts";

const HEADINGS: Readonly<Record<EdgeVerdict, string>> = {
  broken: "Something is broken",
  undecided: "Something is undecided",
  holds: "Everything holds",
  trusted: "Roles with no caller in these files",
};

// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the command wrote it, along with this script
const picture = JSON.parse(document.querySelector("#picture")?.textContent ?? "") as Picture;
const drawing = folded(picture);

const search = element("input", "");
const status = element("span", "status");
const main = element("main", "");
const panel = element("aside", "");
const nothing = element("p", "nothing");
let cards: Card[] = [];
let chosen: readonly Element[] = [];

function showDetails(marks: readonly Element[], details: readonly HTMLElement[]): void {
  for (const mark of chosen) mark.classList.remove("chosen");
  for (const mark of marks) mark.classList.add("chosen");
  chosen = marks;
  panel.replaceChildren(
    button("action close", () => showDetails([], []), "Close"),
    ...details,
  );
  panel.hidden = details.length === 0;
  panel.scrollTop = 0;
  marks[0]?.scrollIntoView({ block: "nearest" });
}

const choosing: Choosing = {
  edge: (edge, marks) => showDetails(marks, edgeDetails(edge)),
  node: (node, marks) =>
    showDetails(
      marks,
      nodeDetails(node, () => draw(node)),
    ),
};

function applySearch(): void {
  const words = search.value.toLowerCase().match(/\S+/g) ?? [];
  nothing.hidden = cards.filter((card) => card.search(words)).length > 0;
  nothing.textContent =
    cards.length === 0 ? "These files declare no role, and use none." : "Nothing matches.";
  main.scrollTop = 0;
}

function draw(focus?: PictureNode): void {
  cards = partsOf(focus === undefined ? drawing : pathsThrough(drawing, [originalOf(focus.id)])).map(
    (part) => new Card(part, choosing),
  );
  const sections = VERDICTS.map((verdict) => {
    const own = cards.filter(({ part }) => part.verdict === verdict).map((card) => card.element);
    const columns = element("div", "columns", ...own);
    return {
      own,
      columns,
      section: element("section", "", element("h2", "", sign(verdict), HEADINGS[verdict]), columns),
    };
  });
  main.replaceChildren(nothing, ...sections.map(({ section }) => section));
  // All reads come before any write, or the browser would lay the page out again for each card.
  for (const card of cards) card.measure();
  for (const card of cards) card.draw();
  // A wide card between narrow ones would cut their columns short.
  for (const { own, columns } of sections)
    columns.before(...own.filter((card) => card.classList.contains("wide")));
  status.replaceChildren(
    ...(focus === undefined
      ? []
      : [button("action", () => draw(), `Showing the paths of ${focus.name}. Show all`)]),
  );
  search.value = "";
  applySearch();
  showDetails([], []);
}

function legendEntry(verdict: EdgeVerdict): HTMLElement {
  const count = picture.edges.filter((edge) => edge.verdict === verdict).length;
  const sample = shape(
    "svg",
    { width: 36, height: 16 },
    arrow(verdict, [
      { x: 0, y: 8 },
      { x: 36, y: 8 },
    ]),
  );
  return element(
    "li",
    "",
    sign(verdict),
    sample,
    element("b", "", `${count} ${verdict === "holds" && count !== 1 ? "hold" : verdict}`),
    LOOKS[verdict].meaning,
  );
}

search.type = "search";
search.placeholder = search.ariaLabel = "Search names, ARNs and files";
search.addEventListener("input", applySearch);
panel.ariaLive = "polite";
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") showDetails([], []);
});
const hint = element(
  "span",
  "hint",
  "An arrow leads from a caller to the role that it assumes. Click one to see why.",
);
document.body.append(
  element(
    "header",
    "",
    element("div", "bar", element("h1", "", document.title), search, status, hint),
    element("ul", "legend", ...VERDICTS.map(legendEntry)),
    ...gapsOf(picture).map((gap) => element("p", "gap", gap)),
  ),
  main,
  panel,
);
draw();
