// Prints the action's counts from a JSON report.
import { readFileSync } from "node:fs";

const { findings } = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const level of ["error", "warning", "note"]) {
  console.log(`${level}s=${findings.filter((finding) => finding.level === level).length}`);
}
console.log(`findings=${findings.length}`);
