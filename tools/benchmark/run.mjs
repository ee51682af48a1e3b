// Times the built command: node benchmark/run.mjs [--no-peers] [--no-generated] [--runs N] [--roles N] [FOLDER…]
// Needs Linux, with unshare and GNU time on the PATH, and trivy and checkov unless they are left out.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { measured, medians, timed } from "./measure.mjs";
import { generatedPlan } from "./plan.mjs";
import { generatedRepository, smallestRepositories } from "./repository.mjs";

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: {
    "no-peers": { type: "boolean" },
    "no-generated": { type: "boolean" },
    runs: { type: "string", default: "3" },
    roles: { type: "string", default: "1000" },
  },
});
const runs = Number(options.runs);
const scratch = mkdtempSync(join(tmpdir(), "iam-lint-benchmark-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const LINT = [process.execPath, join(import.meta.dirname, "../../bin/iam-lint.cjs")];
const REPORT = [...LINT, "--format", "json"];
const START_UP_RUNS = 41;
const PLAN_BYTES = 50 * 2 ** 20;

/** Each is held to the languages that iam-lint reads, and is told not to wait for the network. */
const PEERS = {
  Trivy: `trivy config . --format json --quiet --skip-check-update --skip-version-check --disable-telemetry
    --misconfig-scanners terraform,cloudformation,kubernetes`,
  Checkov: `checkov --directory . --output json --quiet --compact --skip-download
    --framework terraform cloudformation kubernetes`,
};
const peers = options["no-peers"]
  ? []
  : Object.entries(PEERS).map(([name, line]) => [name, line.split(/\s+/)]);

function written(files) {
  const folder = mkdtempSync(join(scratch, "input-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const round = (number, digits = 2) => Number(number.toFixed(digits));
const lint = (folder) => () => measured(REPORT, folder, scratch);

/** The counts show that the time was spent on real work. */
function row({ seconds, cpu, megabytes, output }) {
  const { findings, summary, failures } = JSON.parse(output);
  if (failures.length > 0) throw new Error(failures.join("\n"));
  return {
    seconds: round(seconds),
    CPU: round(cpu),
    MB: round(megabytes, 0),
    files: summary.files,
    decided: summary.relationships.hold + summary.relationships.broken,
    findings: findings.length,
  };
}

function table(title, rows) {
  console.log(`\n${title}`);
  console.table(Object.fromEntries(rows));
}

function besidePeers(folder) {
  const tasks = peers.map(
    ([, command]) =>
      () =>
        measured(command, folder, scratch),
  );
  const [ours, ...theirs] = medians([lint(folder), ...tasks], runs);
  const times = theirs.map(({ seconds }, index) => [peers[index][0], round(seconds)]);
  const fastest = Math.min(...theirs.map(({ seconds }) => seconds));
  const lead = theirs.length === 0 ? {} : { "times faster": round(fastest / ours.seconds, 1) };
  return [basename(folder), { ...row(ours), ...Object.fromEntries(times), ...lead }];
}

function startUp([language, files]) {
  const folder = written(files);
  const tasks = [[process.execPath, "-e", "0"], LINT].map((command) => () => timed(command, folder, scratch));
  const [bare, ours] = medians(tasks, START_UP_RUNS).map(({ seconds }) => seconds * 1000);
  return [language, { ms: round(ours, 0), "node -e 0": round(bare, 0), ratio: round(ours / bare) }];
}

function plan([name, every]) {
  const [result] = medians([lint(written({ "plan.json": generatedPlan(PLAN_BYTES, every) }))], runs);
  return [name, row(result)];
}

function growth(roles) {
  const tasks = [roles, 10 * roles].map((count) => lint(written(generatedRepository(count))));
  const [small, large] = medians(tasks, runs).map(row);
  const ratios = Object.keys(small).map((key) => [key, round(large[key] / small[key], 1)]);
  return [
    [`${roles} roles`, small],
    [`${10 * roles} roles`, large],
    ["ratio", Object.fromEntries(ratios)],
  ];
}

console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${round(loadavg()[0])}`);
for (const [name, [program]] of peers)
  console.log(name, measured([program, "--version"], scratch, scratch).output.split("\n")[0]);
if (peers.length > 0) console.log("Trivy and Checkov check much more than IAM, so the work is not the same.");
if (folders.length > 0)
  table(
    `Folders, offline (median of ${runs})`,
    folders.map((folder) => besidePeers(resolve(folder))),
  );
if (!options["no-generated"]) {
  table(
    `A repository of one file (median of ${START_UP_RUNS})`,
    Object.entries(smallestRepositories()).map(startUp),
  );
  table("A generated plan of 50 MB", Object.entries({ "a tenth IAM": 20, "all IAM": 1 }).map(plan));
  table("A generated repository in all three languages", growth(Number(options.roles)));
}
