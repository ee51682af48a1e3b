import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { rules } from "../src/rules/index.ts";
import { folderWith, iamLint, PACKAGE } from "./support/command.ts";

const namesIn = (folder: string, extension: string) =>
  readdirSync(join(PACKAGE, folder), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(extension),
  );

test("the generated parts of the docs are up to date", { timeout: 180_000 }, () => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/docs.mjs", "--check"], {
    cwd: PACKAGE,
    encoding: "utf8",
  });
  expect([stderr, status]).toEqual(["", 0]);
});

test("the rules and their pages agree", () => {
  const listed = JSON.parse(iamLint(folderWith(), ["rules", "--format", "json"]).stdout).map(
    ({ name }: { name: string }) => `${name}.md`,
  );
  expect(namesIn("docs/rules", ".md").toSorted()).toEqual(listed.toSorted());
});

test("each rule in the index has a file of its name, and each rule's file is in the index", () => {
  const declared = namesIn("src/rules", ".ts").filter((path) =>
    readFileSync(join(PACKAGE, "src/rules", path), "utf8").includes(`"${basename(path, ".ts")}",`),
  );
  const withPage = declared
    .map((path) => basename(path, ".ts"))
    .filter((name) => existsSync(join(PACKAGE, `docs/rules/${name}.md`)));
  expect([...new Set(withPage)].toSorted()).toEqual(rules.map(({ name }) => name).toSorted());
});

test.for(namesIn("docs/rules", ".md"))("%s has a title, an example and a fix", (name) => {
  const page = readFileSync(join(PACKAGE, "docs/rules", name), "utf8");
  expect(page).toMatch(new RegExp(`^# ${basename(name, ".md")}\n[^]*^## Example\n[^]*^## Fix\n`, "m"));
});

const proseOf = (path: string) => readFileSync(path, "utf8").replaceAll(/```[^]*?```/g, "");

/** As GitHub makes them from headings. */
const anchorsIn = (path: string) =>
  [...proseOf(path).matchAll(/^#+ (.+)/gm)].map(([, heading = ""]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every relative link and anchor in the Markdown files leads somewhere", () => {
  const pages = [
    ...readdirSync(PACKAGE).filter((name) => name.endsWith(".md")),
    ...namesIn("docs", ".md").map((name) => `docs/${name}`),
    "tools/README.md",
  ];
  const dead = pages.flatMap((page) => {
    const path = join(PACKAGE, page);
    const prose = proseOf(path).replaceAll(/`.*?`/g, "");
    return [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(path), file) : path;
        return !existsSync(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`);
  });
  expect(dead).toEqual([]);
});

test("the architecture page names every folder of the source", () => {
  const named = new Set(proseOf(join(PACKAGE, "docs/architecture.md")).match(/(?<=`)[\w-]+(?=\/?`)/g));
  const folders = ["src", "src/parsers", "src/platforms", "src/rules"].flatMap((parent) =>
    readdirSync(join(PACKAGE, parent), { withFileTypes: true }).filter((entry) => entry.isDirectory()),
  );
  expect(folders.map(({ name }) => name).filter((name) => !named.has(name))).toEqual([]);
});
