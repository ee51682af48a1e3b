import type { Location } from "../report/location.ts";
import type { PictureEdge, PictureNode, Reason } from "../picture/picture.ts";
import { sign } from "./arrow.ts";
import { button, element } from "./elements.ts";

const place = ({ file, line }: Location): HTMLElement => element("code", "", `${file}:${line}`);

function row(term: Node | string, lines: readonly (Node | string)[]): HTMLElement[] {
  if (lines.length === 0) return [];
  return [element("dt", "", term), element("dd", "", ...lines.map((line) => element("div", "", line)))];
}

function reasonDetails({
  verdict,
  message,
  remarks,
  help,
  assumes,
  needs,
  deployments,
}: Reason): HTMLElement {
  const rows = [
    ...remarks.flatMap((remark) => row(place(remark), [remark.message])),
    ...row("It depends on", needs),
    ...row("Assuming that", assumes),
    ...row("Help", help === undefined ? [] : [help]),
    ...row("Deployments", [deployments.join("; ")]),
  ];
  return element("div", "reason", element("h2", "", sign(verdict), message), element("dl", "", ...rows));
}

export function edgeDetails({ reasons }: PictureEdge): HTMLElement[] {
  return reasons.map(reasonDetails);
}

export function nodeDetails(
  { caption, name, aliases, location }: PictureNode,
  onFocus: () => void,
): HTMLElement[] {
  const rows = [
    ...row("Written at", location === undefined ? [] : [place(location)]),
    ...row(
      "Also called",
      aliases.filter((alias) => alias !== name),
    ),
  ];
  const title = element("h2", "", `${caption} ${name}`, button("action", onFocus, "Show only its paths"));
  return [element("div", "reason", title, element("dl", "", ...rows))];
}
