const { existsSync, readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const bundle = join(__dirname, "..", "dist", "cli.cjs");
const cache = `${bundle}.cache`;

/**
 * Runs the command with the code that the build compiled, since compiling is most of a short run.
 * V8 ignores a cache made by another version.
 */
function load() {
  const script = new Script(readFileSync(bundle, "latin1"), {
    filename: bundle,
    cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
  });
  script.runInThisContext()(createRequire(bundle), dirname(bundle));
  return script;
}

module.exports = { bundle, cache, load };
