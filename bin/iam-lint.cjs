#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { dirname } = require("node:path");
const { bundle, load } = require("./load.cjs");

if (existsSync(bundle)) load();
else {
  console.error("iam-lint: this copy was never built, as happens when npm runs with ignore-scripts.");
  console.error(
    `Allow scripts and install it again, or install a tarball made by "npm pack". It lies in ${dirname(__dirname)}.`,
  );
  process.exitCode = 2;
}
