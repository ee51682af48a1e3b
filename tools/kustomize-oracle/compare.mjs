// Compares the service accounts and pods of each overlay with what `kustomize build` makes of it.
// Given folders, it checks those. Given none, it checks the fixtures and records Kustomize's answers for
// `npm test`. Kustomize must be on the PATH; overlays with remote bases are left out, so it fetches nothing.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { buildSync } from "esbuild";

const project = resolve(import.meta.dirname, "../..");
const scratch = mkdtempSync(join(tmpdir(), "kustomize-oracle-"));
const outfile = join(scratch, "ours.cjs");
const contents = `
  export { openRun } from "./src/engine/run.ts";
  export * from "./test/parsers/kubernetes/identities.ts";`;
buildSync({
  stdin: { contents, resolveDir: project },
  bundle: true,
  platform: "node",
  outfile,
  define: { "import.meta.dirname": JSON.stringify(join(project, "src")) },
});
const { openRun, identitiesByFolder, identitiesIn } = createRequire(import.meta.url)(outfile);
rmSync(scratch, { recursive: true });

const given = process.argv.slice(2);
const answers = {};
const counts = { agree: 0, differ: 0, "refused by Kustomize": 0 };

function build(folder) {
  const args = ["build", "--load-restrictor", "LoadRestrictionsNone", folder];
  const { error, status, stdout } = spawnSync("kustomize", args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  if (error) throw error;
  return status === 0 ? identitiesIn(stdout) : undefined;
}

for (const root of given.length > 0 ? given : [join(project, "fixtures")]) {
  for (const [folder, ours] of identitiesByFolder(openRun({ paths: [root] }).workspace)) {
    if (/\.ya?ml$/.test(folder) || !readdirSync(folder).some((name) => /^kustomization\b/i.test(name)))
      continue;
    const theirs = build(folder);
    const outcome =
      theirs === undefined ? "refused by Kustomize" : ours.join() === theirs.join() ? "agree" : "differ";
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
