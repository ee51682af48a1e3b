// Scores the built command on a checkout of BishopFox/iam-vulnerable, whose authors label each scenario by its file.
// Usage: node tools/escalation/iam-vulnerable.mjs CHECKOUT
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

const [checkout] = process.argv.slice(2);
const command = join(import.meta.dirname, "../../bin/iam-lint.cjs");
const run = spawnSync(process.execPath, [command, "--format", "json"], { cwd: checkout, encoding: "utf8" });
const { findings } = JSON.parse(run.stdout);

/** `isWanted` says whether the scenarios should be reported. Gives the number that are. */
function score(title, folder, pattern, isWanted) {
  const base = `modules/free-resources/${folder}`;
  const files = readdirSync(join(checkout, base)).filter((name) => pattern.test(name));
  const rulesIn = (name) =>
    new Set(findings.filter(({ file }) => file === `${base}/${name}`).map(({ rule }) => rule));
  const escalating = files.filter((name) => rulesIn(name).has("privilege-escalation"));
  const flagged = files.filter((name) => rulesIn(name).size > 0);
  console.log(
    `${title}: ${escalating.length} of ${files.length} by privilege-escalation, ${flagged.length} by any rule`,
  );
  for (const name of isWanted ? files.filter((each) => !escalating.includes(each)) : flagged)
    console.log(`  ${name}: ${[...rulesIn(name)].join(", ") || "nothing"}`);
  return (isWanted ? escalating : flagged).length;
}

const results = [
  score("Escalation scenarios", "privesc-paths", /^privesc/, true) >= 29,
  score("Must be flagged", "tool-testing", /^fn\d/, true) === 4,
  score("Must not be flagged", "tool-testing", /^fp\d/, false) === 0,
];
process.exitCode = results.every(Boolean) ? 0 : 1;
