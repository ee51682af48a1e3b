import { parseArgs } from "node:util";
import { lint } from "../index.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { format: { type: "string" }, verbose: { type: "boolean" } },
});
const result = lint({ paths: positionals });
if (values.format === "json") console.log(JSON.stringify(result, undefined, 2));
else {
  for (const found of result.findings) {
    console.log(
      `${found.level}[${found.rule}]: ${found.message}\n  ${found.file}:${found.line}:${found.column} ${found.label}`,
    );
    for (const other of found.related)
      console.log(`  ${other.file}:${other.line}:${other.column} ${other.message}`);
    console.log(`  help: ${found.help}\n`);
  }
}
for (const failure of result.failures) console.error(failure);
process.exitCode =
  result.failures.length > 0 ? 2 : Number(result.findings.some(({ level }) => level === "error"));
