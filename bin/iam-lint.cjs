#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const bundle = join(__dirname, "..", "dist", "cli.cjs");
if (existsSync(bundle)) require(bundle);
else {
  console.error(
    `iam-lint: this copy was never built, as happens when npm runs with ignore-scripts.\nRun "npm run prepare" in ${join(__dirname, "..")}, or install a tarball made by "npm pack".`,
  );
  process.exitCode = 2;
}
