// npm runs this before packing and when installing from git, so that no build output is committed.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

// Standard output is npm's own: `npm pack --json` prints there.
const node = (...args) => execFileSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });

// In a global install, as pre-commit makes, npm 10 and 11 pass `--global` on and so install no build tools.
if (!existsSync(join(root, "node_modules", "esbuild"))) {
  const flags = [
    "--global=false",
    "--dry-run=false",
    "--location=project",
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
  ];
  node(process.env.npm_execpath, "ci", ...flags);
}
node("scripts/build.mjs");
node(
  "node_modules/typescript/bin/tsc",
  "--noCheck",
  "--declaration",
  "--emitDeclarationOnly",
  "--outDir",
  "dist/types",
);
// The declarations describe a CommonJS bundle.
writeFileSync(join(root, "dist", "types", "package.json"), '{ "type": "commonjs" }\n');
