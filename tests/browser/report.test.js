// The HTML report.

import assert from "node:assert/strict";
import { test } from "node:test";

import { HOSTILE_NAMES, data, profile } from "./files.js";
import { frame, frameWidths, open, texts } from "./support.js";

// main() calls light_task and heavy_task. Both call run_job, which calls read_disk and crunch.
const jobs = (settings) => open([data("cases/xhprof-shared-callee.json")], "html", settings);

const tab = (page, name) => page.getByRole("tab", { name }).click();
const node = (page, name) => page.locator(".node", { has: page.locator("text").getByText(name, { exact: true }) });
const nodeNames = async (page, selector) =>
  (await texts(page, `.node${selector} title`)).map((title) => title.split("\n")[0]).sort();
const names = (page, selector) => texts(page, `${selector} tbody button`);
const rows = async (page, selector) =>
  (await page.locator(`${selector} tbody tr`).allInnerTexts()).map((row) => row.replace(/\s+/g, " ").trim());
const press = async (page, ...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
/** The graph is placed, and the fragment read, after the browser's next frame. */
const settle = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

test("a click on a node lights up its neighbours and opens its report", async () => {
  const page = await jobs();
  await node(page, "heavy_task").click();
  assert.deepEqual(await nodeNames(page, ".lit"), ["heavy_task", "main()", "run_job"]);
  assert.equal(await page.locator(".edge.lit").count(), 2);
  await page.locator(".callees").getByText("run_job").click();
  assert.deepEqual(await nodeNames(page, ".selected"), ["run_job"]);
  assert.deepEqual(await texts(page, "dd .figure"), ["800 µs", "9.7 ms", "92"]);
  assert.deepEqual(await rows(page, ".callers"), ["heavy_task 8.7 ms 90% 90", "light_task 1 ms 10% 2"]);
  assert.deepEqual(await rows(page, ".callees"), ["crunch 8 ms 82% 90", "read_disk 900 µs 9.3% 2"]);
  await page.locator(".canvas").click({ position: { x: 5, y: 5 } });
  assert.deepEqual(await nodeNames(page, ".lit"), []);
});

test("the graph pans, zooms and fits", async () => {
  const page = await jobs();
  await settle(page);
  /** Where the graph's origin is on the canvas, and its scale in percent. */
  const place = () =>
    page.locator(".content").evaluate((content) => {
      const { e: x, f: y, a: scale } = content.getCTM();
      return [x, y, 100 * scale];
    });
  const isAt = async (expected) => {
    const actual = await place();
    assert.ok(
      actual.every((value, index) => Math.abs(value - expected[index]) < 1),
      `${actual} is not ${expected}`,
    );
  };
  const [x, y, scale] = await place();
  const grip = await node(page, "crunch").boundingBox();
  await page.mouse.move(grip.x + 20, grip.y + 20);
  await page.mouse.down();
  await page.mouse.move(grip.x + 70, grip.y - 10, { steps: 3 });
  await page.mouse.up();
  await isAt([x + 50, y - 30, scale]);
  assert.deepEqual(await nodeNames(page, ".selected"), [], "a drag is not a click");

  await page.getByLabel("Zoom in").click();
  assert.ok((await place())[2] > 1.2 * scale);
  await page.getByRole("button", { name: "Fit" }).click();
  await isAt([x, y, scale]);

  // The point under the pointer stays where it is.
  const canvas = await page.locator(".canvas").boundingBox();
  await page.mouse.move(canvas.x + 100, canvas.y + 100);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.waitForFunction((least) => document.querySelector(".content").getCTM().a > least, 0.012 * scale);
  await isAt([100 + 1.3 * (x - 100), 100 + 1.3 * (y - 100), 1.3 * scale]);
});

test("a search shows in every view as it is typed", async () => {
  const page = await jobs();
  await press(page, "/", "T", "a");
  assert.deepEqual(await nodeNames(page, ".match"), ["heavy_task", "light_task"]);
  assert.deepEqual(await names(page, "aside"), ["heavy_task", "light_task"]);
  await tab(page, "Flame graph");
  assert.deepEqual(await texts(page, "#flame output"), ["Matched: ≈99.00%"]);
  await tab(page, "Functions");
  assert.deepEqual(await names(page, "#functions"), ["heavy_task", "light_task"]);
  await tab(page, "Critical path");
  assert.deepEqual(await names(page, "#path"), ["main()", "heavy_task", "run_job", "crunch"]);
  assert.deepEqual(await texts(page, "#path .match button"), ["heavy_task"]);
});

test("the table sorts by each column, both ways", async () => {
  const page = await jobs({ suffix: "#view=functions" });
  const top = async () => (await names(page, "#functions")).slice(0, 2).join(" ");
  assert.equal(await top(), "crunch read_disk");
  for (const [column, expected, direction] of [
    ["Total", "main() run_job", "descending"],
    ["Total", "read_disk light_task", "ascending"],
    ["Calls", "run_job crunch", "descending"],
    ["Function", "crunch heavy_task", "ascending"],
    ["Function", "run_job read_disk", "descending"],
  ]) {
    await page.locator("#functions th").getByText(column).click();
    assert.equal(await top(), expected);
    assert.deepEqual(await texts(page, `[aria-sort=${direction}]`), [column]);
  }
});

test("the selection is shared between views, and kept in the fragment", async () => {
  const page = await jobs();
  await tab(page, "Flame graph");
  await frame(page, "heavy_task").click();
  assert.deepEqual((await frameWidths(page)).slice(2, 4), ["heavy_task 100", "run_job 99"]);
  await tab(page, "Functions");
  assert.deepEqual(await texts(page, "#functions [aria-current] button"), ["heavy_task"]);
  await page.locator("#functions").getByText("crunch").click();
  await tab(page, "Flame graph");
  assert.equal(await page.locator(".frames .selected").count(), 2, "the zoom gives way to show both");
  await tab(page, "Call graph");
  await page.reload();
  assert.deepEqual(await nodeNames(page, ".selected"), ["crunch"]);
  await node(page, "main()").click();
  await page.goBack();
  await page.locator("h2", { hasText: "crunch" }).waitFor();
});

test("a search keeps the flame graph's zoom", async () => {
  const page = await jobs({ suffix: "#view=flame" });
  await frame(page, "light_task").click();
  await page.locator("#search").fill("crunch");
  assert.equal(await page.locator(".frames .match").count(), 1);
  await page.getByText("Reset zoom").click();
  assert.equal(await page.locator(".frames .match").count(), 2);
});

test("a broken fragment gives the first view", async () => {
  const page = await jobs({ suffix: "#view=__proto__&fn=length&sort=constructor&q=%" });
  assert.deepEqual(await texts(page, "[aria-selected=true]"), ["Call graph"]);
  await tab(page, "Functions");
  assert.deepEqual(await texts(page, "[aria-sort]"), ["Self"]);
});

test("the keyboard alone searches, selects, follows a call and sorts", async () => {
  const page = await jobs();
  await press(page, "Control+f", "j", "o", "b", "ArrowDown", "Enter");
  assert.deepEqual(await texts(page, "h2"), ["run_job"]);
  await press(page, "Tab", "Tab", "Tab", "ArrowDown", "Enter");
  assert.deepEqual(await texts(page, "h2"), ["light_task"]);
  await press(page, "Escape", "Escape", "2", "ArrowRight");
  assert.deepEqual(await texts(page, "[aria-selected=true]"), ["Functions"]);
  await page.locator("#functions th").getByText("Total").focus();
  await press(page, "Enter", "Enter");
  assert.equal((await names(page, "#functions"))[0], "read_disk");
  await press(page, "1", "Tab", "Tab", "Tab", "Tab");
  assert.equal(await page.locator(".node:focus").count(), 1);
  await node(page, "crunch").focus();
  await press(page, "ArrowUp", "Enter");
  assert.deepEqual(await nodeNames(page, ".selected"), ["run_job"]);
  await press(page, "p", "Tab", "Tab", "Enter");
  await page.locator(".chip", { hasText: "run_job" }).waitFor();
});

test("a comparison works in every view", async () => {
  const runs = ["before", "after"].map((run) => data(`cases/folded-diff-${run}.folded`));
  const page = await open(["diff", ...runs], "html");
  await node(page, "old_path").click();
  assert.deepEqual(await texts(page, "aside p .badge"), ["gone"]);
  assert.deepEqual(await rows(page, ".callers"), ["top -40 40 → 0"]);
  await tab(page, "Functions");
  await page.locator("#functions th").getByText("Total change").click();
  const table = await rows(page, "#functions");
  assert.deepEqual([table[0], table.at(-1)], ["stage 0 0 → 0 +30 20 → 50", "old_path GONE -40 40 → 0 -40 40 → 0"]);
  await tab(page, "Flame graph");
  assert.deepEqual(await texts(page, ".frames .gone.selected text"), ["old_path"]);
  await tab(page, "Critical path");
  assert.equal((await names(page, "#path"))[0], "top");
});

test("the theme follows the system, and the button overrides it", async () => {
  const page = await jobs({ colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(22, 24, 29)");
  await page.locator("#theme").click();
  assert.equal(await background(), "rgb(255, 255, 255)");
  await page.reload();
  assert.equal(await background(), "rgb(255, 255, 255)");
});

/** A tree of calls, in which f0 is the lightest function. */
const MANY = Array.from({ length: 5000 }, (_, index) => `main;g${index % 30};Shop::f${index} ${index + 1}\n`).join("");

test("a long table has only the rows near the window, and is one stop for Tab", async () => {
  const page = await open([profile(MANY)], "html", { suffix: "#view=functions&q=Shop" });
  await page.locator("#functions tbody button").first().focus();
  await press(page, "End");
  assert.deepEqual(await texts(page, ":focus"), ["Shop::f0"]);
  assert.ok((await names(page, "#functions")).length < 100);
  await press(page, "Tab");
  assert.equal(await page.locator("aside :focus").count(), 1);
  await page.locator("#functions .scroller").evaluate((list) => list.scrollTo(0, list.scrollHeight / 2));
  await page.locator("#functions").getByText("Shop::f2490").waitFor();
});

test("a narrow window keeps names and boxes legible, and opens on the hot spot", async () => {
  const chain = (depth) => Array.from({ length: depth }, (_, index) => `step${index}`).join(";");
  const steps = Array.from({ length: 30 }, (_, index) => `${chain(index + 1)} 10\n`);
  const stacks = `${steps.join("")}${chain(30)};the_hot_spot 300\n`;
  const page = await open([profile(stacks)], "html", { viewport: { width: 390, height: 800 } });
  await settle(page);
  const [box, canvas] = [await node(page, "the_hot_spot").boundingBox(), await page.locator(".canvas").boundingBox()];
  assert.ok(box.y > canvas.y && box.y + box.height < canvas.y + canvas.height && box.height > 30);
  for (const view of ["Flame graph", "Critical path", "Functions"]) {
    await tab(page, view);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  }
  const name = page.locator("#functions tbody button").first();
  assert.ok(await name.evaluate((button) => button.clientWidth > 50 && button.clientWidth >= button.scrollWidth));
});

test("a function whose graph is not in the file gets the command for it", async () => {
  const page = await open([profile("main;work 999\nmain;it's 1\n")], "html");
  await page.locator("aside").getByText("it's").click();
  assert.deepEqual(await texts(page, ".notice"), ["it's is not drawn here."]);
  assert.match((await texts(page, "aside code"))[0], /^calldot graph \d+\.txt --output focus.svg --focus='it'\\''s'$/);
});

test("a search puts the exact name first, finds files, and tells namesakes apart", async () => {
  const calls = (file, name, cost) => `cfl=${file}\ncfn=${name}\ncalls=1 1\n1 ${cost}\n`;
  const body = (file, name, cost) => `fl=${file}\nfn=${name}\n1 ${cost}\n`;
  const callees = [
    ["lib/words.c", "get_word", 90],
    ["a/one.c", "ord", 6],
    ["a/two.c", "ord", 4],
  ];
  const main = body("m.c", "main", 1) + callees.map((callee) => calls(...callee)).join("");
  const page = await open([profile(`events: Ir\n${main}${callees.map((callee) => body(...callee)).join("")}`)], "html");
  await page.locator("#search").fill("words.c");
  assert.deepEqual(await names(page, "aside"), ["get_word"]);
  await page.locator("#search").fill(" ord ");
  assert.deepEqual(await names(page, "aside"), ["ord", "ord", "get_word"]);
  await press(page, "Enter");
  await page.locator(".callers").getByText("main").click();
  assert.deepEqual(
    (await texts(page, ".callees .place")).map((place) => place.split(":")[0]),
    ["one.c", "two.c"],
  );
});

test("Back retraces each selection and zoom, and skips the letters of a search", async () => {
  const page = await jobs({ suffix: "#view=flame" });
  await frame(page, "light_task").click();
  const zoomed = await frameWidths(page);
  await press(page, "/", "c", "r", "u", "Enter");
  assert.deepEqual(await texts(page, "h2"), ["crunch"]);
  await page.goBack();
  await page.goBack();
  await page.locator("h2", { hasText: "light_task" }).waitFor();
  assert.deepEqual(await frameWidths(page), zoomed);
  await page.reload();
  assert.deepEqual(await frameWidths(page), zoomed);
});

test("a profile with no cost opens in every view", async () => {
  const page = await open([profile("main;idle 0\n")], "html");
  for (const view of ["Flame graph", "Critical path", "Call graph", "Functions"]) await tab(page, view);
  assert.deepEqual((await names(page, "#functions")).sort(), ["idle", "main"]);
});

test("hostile names and titles stay text in every view", async () => {
  const title = HOSTILE_NAMES.join(" ");
  const page = await open(
    [profile(HOSTILE_NAMES.map((name) => `main;${name} 1\n`).join("")), "--title", title],
    "html",
  );
  assert.deepEqual([await page.title(), ...(await texts(page, "h1"))], [title, title]);
  for (const name of HOSTILE_NAMES) {
    await page.locator("#search").fill(name);
    await page.locator(".node.match").click();
    await page.reload();
    assert.deepEqual(await texts(page, "h2"), [name]);
  }
  await press(page, "Escape", "Escape", "3");
  await page.locator("#functions th").getByText("Function").click();
  assert.deepEqual(await names(page, "#functions"), [...HOSTILE_NAMES, "main"].sort());
  await tab(page, "Flame graph");
  await frame(page, HOSTILE_NAMES[0]).click();
  assert.deepEqual(await texts(page, ".frames text"), ["all", "main", HOSTILE_NAMES[0]]);
  assert.equal(await page.locator("img").count(), 0);
});
