import { expect, test } from "vitest";
import { brief, lintFiles, loadFiles, ROOT } from "../support/index.ts";
import { BROKEN, policyTemplate } from "../support/samples.ts";

const withConfig = (config: string) => ({ ...BROKEN, ".iam-lint.yaml": config });
const settingsAt = (config: string, path: string) =>
  loadFiles(withConfig(config)).workspace.settings(`${ROOT}/${path}`);

test.for([
  ["exlude: []", ':1: unknown key "exlude" in the config; did you mean "exclude"?'],
  [
    'accounts:\n  - id: "111122223333"\n    path: [a]',
    ':3: unknown key "path" in accounts[0]; did you mean "paths"?',
  ],
  ["accounts:\n  - id: 123", ":2: accounts[0].id: expected an account id of twelve digits"],
  ["deployments:\n  - workspace: prod", ':2: deployments[0] needs the key "root"'],
  ["exclude: examples", ":1: exclude: expected a list"],
  ["rules:\n  unknown-rol: off", ':2: unknown rule "unknown-rol"; did you mean "unknown-role"?'],
  ["rules:\n  unknown-role: fatal", ":2: rules.unknown-role: expected off, note, warning or error"],
  ["rules: [unknown-role]", ":1: rules: expected keys and values"],
  ["exclude: []\nexclude: []", ':1: the key "exclude" stands twice'],
  ["- a", ":1: the config must hold keys and values"],
  ["rules: {", ":1: not valid YAML"],
  ["deployments:\n  - root: nowhere", ":2: deployments[0].root: nowhere does not exist"],
])("rejects %j", ([config = "", message]) => {
  expect(() => lintFiles(withConfig(config))).toThrow(`.iam-lint.yaml${message}`);
});

test.for(["", "# nothing yet\n", "rules:\nexclude:\n", "\uFEFFexclude: []\r\n"])("accepts %j", (config) => {
  expect(lintFiles(withConfig(config)).findings).toHaveLength(1);
});

test("unquoted scalars stay as written", () => {
  const settings = settingsAt("accounts: [{ id: 012345670123 }]\nkubernetesVersion: 1.30", "a.tf");
  expect([settings.account?.literal, settings.kubernetesVersion?.literal]).toEqual(["012345670123", "1.30"]);
});

test.for(["prod/**", "prod", "./prod/", "pr*"])("the glob %s covers a folder and all in it", (glob) => {
  const config = `accounts: [{ id: "111122223333", paths: ["${glob}"] }]`;
  const covered = ["prod", "prod/a/.b/c.tf", "dev/prod/c.tf"].map(
    (path) => settingsAt(config, path).account !== undefined,
  );
  expect(covered).toEqual([true, true, false]);
});

test("sets a rule's level, or switches it off", () => {
  const levels = (level: string) =>
    lintFiles(withConfig(`rules: { service-account-not-trusted: ${level} }`)).findings.map(
      (found) => found.level,
    );
  expect([levels("note"), levels("off")]).toEqual([["note"], []]);
});

test("raises a proven finding to an error, and never one that rests on a suggestion", () => {
  const config = { ".iam-lint.yaml": "rules: { over-broad-action: error }" };
  const suggested = `Parameters:\n  Act: { Type: String, Default: "*" }\n${policyTemplate().replace('Action: "*"', "Action: !Ref Act")}`;
  const levelOf = (template: string) =>
    lintFiles({ ...config, "t.yaml": template }).findings.find(({ rule }) => rule === "over-broad-action")
      ?.level;
  expect([levelOf(policyTemplate("sqs:*")), levelOf(suggested)]).toEqual(["error", "warning"]);
});

test("finds the nearest config above the linted path, but none beyond the git root", () => {
  const off = "rules: { over-broad-action: off }";
  const files = { ".iam-lint.yaml": off, "a/t.yaml": policyTemplate() };
  expect(lintFiles({ ...files, ".git/HEAD": "" }, { cwd: `${ROOT}/a` }).findings).toEqual([]);
  expect(lintFiles({ ...files, "a/.git/HEAD": "" }, { paths: ["a"] }).findings.map(brief)).toEqual([
    "error over-broad-action a/t.yaml:10",
  ]);
});

test("--config applies to every linted folder, and a context's config has no say over them", () => {
  const off = "rules: { over-broad-action: off, service-account-not-trusted: off }";
  const files = {
    "ci.yaml": off,
    "a/t.yaml": policyTemplate(),
    "b/.git/HEAD": "",
    "b/t.yaml": policyTemplate(),
  };
  expect(lintFiles(files, { config: "ci.yaml", paths: ["b", "a"] }).findings).toEqual([]);
  expect(
    lintFiles({ ...BROKEN, "k8s/.iam-lint.yaml": off }, { paths: ["iam"], context: ["k8s"] }).findings,
  ).toHaveLength(1);
});

test("paths in a config kept aside start from the repository's root", () => {
  const files = { "ci/lint.yaml": "exclude: [a]", "a/t.yaml": policyTemplate() };
  expect(lintFiles(files, { config: "ci/lint.yaml" }).findings).toEqual([]);
  expect(() => lintFiles(files, { config: "none.yaml" })).toThrow("none.yaml: no such config file");
});

test.for(["https://token@github.com/acme/site.git", "git@github.com:acme/site"])(
  "the remote %s suggests the repository",
  (url) => {
    const config = `[remote "fork"]\n\turl = git@github.com:me/site\n[remote "origin"]\n\turl = ${url}\n`;
    const { repository } = loadFiles({ ".git/config": config }).workspace.settings(`${ROOT}/a`);
    expect([repository?.literal, repository?.assumes?.length]).toEqual(["acme/site", 1]);
  },
);

test.for([["."], ["a", "b"], ["a/t.yaml", "b/t.yaml"]])(
  "each file goes by its nearest config when %s is linted",
  (paths) => {
    const files = {
      ".git/HEAD": "",
      ".iam-lint.yaml": "rules: { over-broad-action: off }",
      "a/.iam-lint.yaml": "rules: { over-broad-action: note }\nexclude: [old]",
      "a/old/t.yaml": policyTemplate(),
      "a/t.yaml": policyTemplate(),
      "b/t.yaml": policyTemplate(),
    };
    expect(lintFiles(files, { paths }).findings.map(brief)).toEqual(["note over-broad-action a/t.yaml:10"]);
  },
);

test("--config replaces the configs of subfolders too", () => {
  const files = { "ci.yaml": "", "a/.iam-lint.yaml": "exclude: [t.yaml]", "a/t.yaml": policyTemplate() };
  expect(lintFiles(files, { config: "ci.yaml" }).findings).toHaveLength(1);
});

test("--config follows no link out of the repository", () => {
  const files = { "a/.git/HEAD": "", "a/ci.yaml": { link: "../private.yaml" }, "private.yaml": "token: 1" };
  expect(() => lintFiles(files, { cwd: `${ROOT}/a`, config: "ci.yaml" })).toThrow("leads outside");
});
