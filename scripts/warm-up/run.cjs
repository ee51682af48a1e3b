// Lints this folder, and keeps what V8 compiled on the way.
const { writeFileSync } = require("node:fs");
const { cache, load } = require("../../bin/load.cjs");

const script = load();
process.on("exit", () => writeFileSync(cache, script.createCachedData()));
