// Evaluates each module's own examples with its real source and with its model, and prints the differences:
// node module-oracle/compare.mjs CLONES [PATTERN]. CLONES holds git clones at OWNER+NAME or OWNER+NAME/repo.
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { buildSync } from "esbuild";

const RELEASES = {
  iam: ["4.24.1", "5.20.0", "5.60.0", "6.5.0"],
  eks: ["17.24.0", "18.31.2", "19.21.0", "20.37.2", "21.19.0"],
  "eks-pod-identity": ["1.12.1", "2.8.1"],
  lambda: ["4.18.0", "8.8.1"],
  "s3-bucket": ["3.15.2", "5.15.4"],
  kms: ["1.5.0", "4.2.0"],
};

const [clones, pattern = ""] = process.argv.slice(2);
if (clones === undefined) throw new Error("usage: compare.mjs CLONES [PATTERN]");
const scratch = mkdtempSync(join(tmpdir(), "module-oracle-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const outfile = join(scratch, "ours.cjs");
buildSync({
  entryPoints: [join(import.meta.dirname, "describe.ts")],
  define: { "import.meta.dirname": JSON.stringify(join(import.meta.dirname, "../../src")) },
  bundle: true,
  platform: "node",
  outfile,
  logLevel: "error",
});
const { describe, findModel } = createRequire(import.meta.url)(outfile);

function checkOut(name, version) {
  const clone = join(clones, `terraform-aws-modules+terraform-aws-${name}`);
  const cwd = existsSync(join(clone, "repo")) ? join(clone, "repo") : clone;
  const folder = join(scratch, `${name}-${version}`);
  mkdirSync(folder);
  const input = execFileSync("git", ["archive", `v${version}`], { cwd, maxBuffer: 2 ** 28 });
  execFileSync("tar", ["-x", "-C", folder], { input });
  execFileSync("git", ["init", "-q", folder]);
  return folder;
}

/** Points an example's calls at the registry, where they have a model. Gives whether any does. */
function useModels(folder, example, name, version) {
  let isModelled = false;
  for (const file of readdirSync(example).filter((entry) => entry.endsWith(".tf"))) {
    const text = readFileSync(join(example, file), "utf8").replaceAll(
      /^ {2}source\s*= "(\.\.[^"]*)"/gm,
      (line, path) => {
        const inside = relative(folder, join(example, path));
        const source = `terraform-aws-modules/${name}/aws${inside && `//${inside}`}`;
        if (findModel(source, version, []) === undefined) return line;
        isModelled = true;
        return `source = "${source}"\nversion = "${version}"`;
      },
    );
    writeFileSync(join(example, file), text);
  }
  return isModelled;
}

const totals = { examples: 0, same: 0, different: 0 };
for (const [name, versions] of Object.entries(RELEASES)) {
  for (const version of versions.filter((each) => `${name}-${each}`.includes(pattern))) {
    const folder = checkOut(name, version);
    const roots = readdirSync(folder, { recursive: true }).filter((path) =>
      /^(?:examples|tests)\/.*\.tf$/.test(path),
    );
    for (const root of new Set(roots.map((path) => dirname(path)))) {
      const real = describe(folder, root);
      if (!useModels(folder, join(folder, root), name, version)) continue;
      const model = describe(folder, root);
      const differences = [
        ...real.filter((line) => !model.includes(line)).map((line) => `  source: ${line}`),
        ...model.filter((line) => !real.includes(line)).map((line) => `  model:  ${line}`),
      ];
      totals.examples += 1;
      totals.same += real.filter((line) => model.includes(line)).length;
      totals.different += differences.length;
      if (differences.length > 0) console.log([`${name} ${version} ${root}`, ...differences].join("\n"));
    }
  }
}
console.log(`${totals.examples} examples: ${totals.same} facts agree, ${totals.different} differ`);
process.exitCode = totals.different > 0 ? 1 : 0;
