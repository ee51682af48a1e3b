import type { Deployment } from "../../source/site.ts";
import type { Parser } from "../resource.ts";
import { Evaluation } from "./evaluation.ts";
import { recognise } from "./recognise.ts";
import { resourcesOf } from "./resources.ts";
import { twinsOf } from "./twins.ts";

/** Reads `terraform show -json` of plans and state, and raw state. Each file is one deployment. */
export const parseTerraformJson: Parser = function* parse(workspace, wanted) {
  const snapshots = workspace.files.flatMap((path) => recognise(workspace, path) ?? []);
  const twins = snapshots.length === 0 ? [] : twinsOf(workspace, snapshots);
  for (const [index, snapshot] of snapshots.entries()) {
    const { file, gap } = snapshot;
    const deployment: Deployment = {
      id: file.path,
      root: file.path,
      kind: "stack",
      unquoted: true,
      twins: twins[index],
      incomplete: gap !== undefined,
    };
    if (gap !== undefined)
      workspace.note({ file, start: 0, end: 0 }, `${gap}, so what it lacks proves nothing`);
    yield* resourcesOf(snapshot, new Evaluation(snapshot, deployment, workspace.settings(file.path)), wanted);
  }
};
