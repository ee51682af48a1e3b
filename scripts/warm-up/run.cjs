// Lints this folder, and keeps what V8 compiled on the way.
// It must stay a small run for src/cli/tuning.ts: V8 refuses a cache that was made under other flags.
const { writeFileSync } = require("node:fs");
const { cache, load } = require("../../bin/load.cjs");

const script = load();
process.on("exit", () => writeFileSync(cache, script.createCachedData()));
