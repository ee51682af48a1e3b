import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { folderWith, iamLint, PACKAGE } from "../support/command.ts";
import { HOSTILE_NAMES, stackWithRoles } from "../support/hostile-names.ts";
import { filesIn } from "../support/index.ts";
import type { Files } from "../support/index.ts";

const DEMO = filesIn(join(PACKAGE, "demo"));
let browser: Browser;

beforeAll(async () => {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (executablePath === undefined) throw new Error("put chromium on PATH, or its path in CHROMIUM");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  browser = await chromium.launch({ executablePath, args });
});

afterAll(() => browser?.close());

/** Opens the page of these files. `events` lists every further request, error and refusal by its policy. */
async function open(files: Files, ...args: string[]) {
  const folder = folderWith(files);
  expect(iamLint(folder, ["graph", "--output", "html=graph.html", ...args]).status).toBe(0);
  const url = pathToFileURL(join(folder, "graph.html")).href;
  const page = await browser.newPage({ offline: true });
  onTestFinished(() => page.close());
  const events: string[] = [];
  page.on("request", (request) => request.url() === url || events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(url);
  const names = () => page.locator(".name:visible").allTextContents();
  const details = () => page.locator("aside").innerText();
  return { page, events, names, details, source: readFileSync(join(folder, "graph.html"), "utf8") };
}

test("it draws broken parts first, with a legend, and asks for nothing", async () => {
  const { page, events } = await open(DEMO);
  expect(await page.locator("section:visible > h2").allTextContents()).toEqual([
    "✗Something is broken",
    "✓Everything holds",
  ]);
  expect(await page.locator(".legend b").allTextContents()).toEqual([
    "2 broken",
    "0 undecided",
    "4 hold",
    "1 trusted",
  ]);
  expect(await page.locator(".canvas .arrow").count()).toBe(7);
  expect(events).toEqual([]);
});

test("no two boxes or signs overlap", async () => {
  const { page } = await open(DEMO);
  const boxes = await page
    .locator(".node, .edge")
    .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
  const overlapping = boxes.filter((a) =>
    boxes.some(
      (b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom,
    ),
  );
  expect([boxes.length, overlapping]).toEqual([17, []]);
});

test("a click on a broken edge shows the reason and both ends, and Escape closes it", async () => {
  const { page, details } = await open(DEMO);
  await page.getByLabel("broken: ServiceAccount secrets/secret-sync").click();
  expect(await details()).toMatch(
    /k8s\/secret-sync.yaml:7\s+its token says[^]*terraform\/iam.tf:17\s+the role trusts only namespace platform/,
  );
  await page.keyboard.press("Escape");
  expect(await page.locator("aside").isVisible()).toBe(false);
});

test("a click on the line of a holding edge shows the statement that admits it", async () => {
  const { page, details } = await open({ "stack.json": stackWithRoles(["worker"]) });
  const { x, y, height } = (await page.getByLabel("holds:").boundingBox())!;
  await page.mouse.click(x - 15, y + height / 2);
  expect(await details()).toMatch(/stack.json:9\s+this statement of the trust policy admits it/);
});

test("an undecided edge says what would settle it, by keyboard too", async () => {
  const { page, details } = await open({ "account.yaml": DEMO["k8s/secret-sync.yaml"]! });
  await page.getByLabel("undecided:").press("Enter");
  expect(await details()).toMatch(/It depends on\s+the role secret-sync, which is not declared here/);
});

test("search keeps the parts that match, and marks the nodes", async () => {
  const { page, names } = await open(DEMO);
  await page.getByRole("searchbox").fill("AWS_IAM_ROLE.secret");
  expect((await names()).toSorted()).toEqual(["platform/secret-sync", "secret-sync", "secrets/secret-sync"]);
  expect(await page.locator(".found .name").allTextContents()).toEqual(["secret-sync"]);
  await page.getByRole("searchbox").fill("no such thing");
  expect(await page.locator("main").innerText()).toBe("Nothing matches.");
});

test("a node's paths can be shown alone", async () => {
  const { page, names } = await open(DEMO);
  await page.locator(".node", { hasText: "platform/secret-sync" }).click();
  await page.getByText("Show only its paths").click();
  expect(await names()).toEqual(["platform/secret-sync", "secret-sync"]);
  await page.getByText("Show all").click();
  expect(await names()).toHaveLength(10);
});

test("hostile names stay text", async () => {
  const { page, events, names, details } = await open({ "<i>.json": stackWithRoles(HOSTILE_NAMES) });
  expect(await names()).toEqual(expect.arrayContaining(HOSTILE_NAMES));
  let shown = "";
  for (const each of await page.locator(".node, .edge").all()) {
    await each.dispatchEvent("click");
    shown += await details();
    expect(await page.locator("img, a, i, main b, aside b, main script, aside script").count()).toBe(0);
  }
  for (const name of HOSTILE_NAMES) expect(shown).toContain(name);
  expect([await page.title(), events]).toEqual(["IAM graph", []]);
});

test("a hostile focus stays text in the title", async () => {
  const name = "</title><b>x";
  const { page, events } = await open({ "stack.json": stackWithRoles([name]) }, "--focus", name);
  expect([await page.locator("h1").innerText(), events]).toEqual([`IAM graph around ${name}`, []]);
});

test("its policy refuses whatever else would load", async () => {
  const { page } = await open(DEMO);
  const refused = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        new Image().src = "pixel.png";
      }),
  );
  expect(refused).toBe("img-src");
});

test("roles that assume each other are drawn", async () => {
  const role = (name: string, other: string) => `resource "aws_iam_role" "${name}" {
    name = "${name}"
    assume_role_policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "sts:AssumeRole",
      Principal = { AWS = "arn:aws:iam::111122223333:role/${other}" } }] })
  }\n`;
  const { page, events } = await open({ "main.tf": role("east", "west") + role("west", "east") });
  expect([await page.locator("button.edge").count(), events]).toEqual([2, []]);
});

test("it carries the layout library's licence", async () => {
  expect((await open(DEMO)).source).toMatch(/@dagrejs\/dagre [\d.]+ \(MIT\)[^]*Permission is hereby granted/);
});
