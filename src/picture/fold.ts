import { groupBy } from "../value/group.ts";
import { mergedName } from "./merged-name.ts";
import type { Drawing, PictureEdge, PictureNode } from "./picture.ts";

const FEWEST_FOLDED = 5;

/** Many callers of one kind and root whose only role is the same, and admits them all, become one node. */
export function folded({ nodes, edges }: Drawing): Drawing {
  const outgoing = groupBy(edges, ({ from }) => from);
  const crowds = groupBy(nodes, ({ id, kind, caption, root }) => {
    const [only, ...others] = outgoing.get(id) ?? [];
    return kind === "caller" && only?.verdict === "holds" && others.length === 0
      ? `${only.to}\n${caption}\n${root}`
      : id;
  });
  const kept: PictureNode[] = [];
  const drawn: PictureEdge[] = [];
  for (const crowd of crowds.values()) {
    const own = crowd.flatMap(({ id }) => outgoing.get(id) ?? []);
    const [[first], [edge]] = [crowd, own];
    if (crowd.length < FEWEST_FOLDED || first === undefined || edge === undefined) {
      kept.push(...crowd);
      drawn.push(...own);
      continue;
    }
    kept.push({
      ...first,
      caption: `${crowd.length} × ${first.caption}`,
      name: mergedName(crowd.map(({ name }) => name)),
      aliases: crowd.flatMap(({ aliases }) => aliases),
    });
    drawn.push({ ...edge, reasons: own.flatMap(({ reasons }) => reasons) });
  }
  return { nodes: kept, edges: drawn };
}
