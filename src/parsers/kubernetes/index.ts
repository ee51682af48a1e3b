import { posix } from "node:path";
import { groupBy } from "../../value/group.ts";
import type { Parser } from "../resource.ts";
import { RENDER_HINT } from "./documents.ts";
import { readManifests, typeOf } from "./manifest.ts";
import { toResources } from "./resources.ts";

export const parseKubernetes: Parser = function* (workspace, wanted) {
  const manifests = workspace.files
    .filter((path) => /\.(?:ya?ml|json)$|<stdin>$/i.test(path))
    .flatMap((path) => {
      const file = workspace.read(path);
      if (file === undefined || !file.text.includes("apiVersion")) return [];
      const chart = /^(.*)\/templates\//.exec(path)?.[1];
      if (chart !== undefined && workspace.read(`${chart}/Chart.yaml`) !== undefined) {
        workspace.skip(path, RENDER_HINT);
        return [];
      }
      workspace.used(file);
      return readManifests(workspace, file, wanted).filter((manifest) => wanted(typeOf(manifest)));
    });
  for (const [root, group] of groupBy(manifests, ({ span }) => posix.dirname(span.file.path)))
    yield* toResources(workspace, { id: `manifests:${root}`, root, kind: "manifests" }, group);
};
