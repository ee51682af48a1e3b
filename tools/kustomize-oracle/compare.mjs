// Compares the service accounts and pods of each overlay with what `kustomize build` makes of it.
// Given folders, it checks those. Given none, it checks the fixtures and records Kustomize's answers for
// `npm test`. Kustomize must be on the PATH; overlays with remote bases are left out, so it fetches nothing.
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { openRun } from "../../src/engine/run.ts";
import { KUSTOMIZATION_NAMES } from "../../src/parsers/kubernetes/kustomize/builder.ts";
import { manifestsIn, typeOf } from "../../src/parsers/kubernetes/manifest.ts";
import { parseYaml } from "../../src/source/yaml.ts";
import { identitiesByFolder, identityLine } from "../../test/parsers/kubernetes/identities.ts";

const project = resolve(import.meta.dirname, "../..");
const given = process.argv.slice(2);
const answers = {};
const counts = { agree: 0, differ: 0, "refused by Kustomize": 0 };

function build(folder) {
  const args = ["build", "--load-restrictor", "LoadRestrictionsNone", folder];
  const { error, status, stdout } = spawnSync("kustomize", args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (error) throw error;
  if (status !== 0) return undefined;
  return parseYaml(stdout)
    .documents.flatMap((document) => manifestsIn(document))
    .flatMap((manifest) => identityLine(typeOf(manifest), manifest.body()))
    .toSorted((first, second) => (first < second ? -1 : 1));
}

for (const root of given.length > 0 ? given : [join(project, "fixtures")]) {
  for (const [folder, ours] of identitiesByFolder(openRun({ paths: [root] }).workspace)) {
    if (/\.ya?ml$/.test(folder) || !readdirSync(folder).some((name) => KUSTOMIZATION_NAMES.includes(name))) continue;
    const theirs = build(folder);
    const outcome = theirs === undefined ? "refused by Kustomize" : ours.join() === theirs.join() ? "agree" : "differ";
    counts[outcome] += 1;
    if (outcome !== "agree") console.log(outcome, folder, theirs && { ours, theirs });
    if (theirs !== undefined) answers[relative(project, folder)] = theirs;
  }
}

console.log(counts);
if (given.length === 0) {
  const kustomize = spawnSync("kustomize", ["version"], { encoding: "utf8" }).stdout.trim();
  const recorded = `${JSON.stringify({ kustomize, answers }, undefined, 2)}\n`;
  writeFileSync(join(project, "test/parsers/kubernetes/kustomize-answers.json"), recorded);
}
process.exitCode = counts.differ === 0 ? 0 : 1;
