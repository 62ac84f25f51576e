// The flame graph's SVG, opened as a file of its own.

import assert from "node:assert/strict";
import { test } from "node:test";

import { HOSTILE_NAMES, data, profile } from "./files.js";
import { frame, frameWidths, open, texts } from "./support.js";

const STACKS = "main;parse;eval;eval 20\nmain;parse;lex 40\nmain;render;eval 10\nmain;render 20\nmain 10\n";
const WHOLE = ["all 100", "main 100", "parse 60", "render 30", "eval 20", "lex 40", "eval 10", "eval 20"];

const flame = (stacks, options = [], settings = {}) => open(["flame", profile(stacks), ...options], "svg", settings);
const details = async (page) => (await page.locator(".details").innerText()).replace(/\s+/g, " ").trim();

for (const options of [[], ["--inverted"]]) {
  test(`a click zooms, and the button resets ${options}`, async () => {
    const page = await flame(STACKS, options);
    assert.deepEqual(await frameWidths(page), WHOLE);
    await frame(page, "parse").click();
    assert.deepEqual(await frameWidths(page), ["all 100", "main 100", "parse 100", "eval 33", "lex 67", "eval 33"]);
    await frame(page, "lex").click();
    assert.deepEqual(await frameWidths(page), ["all 100", "main 100", "parse 100", "lex 100"]);
    await page.getByText("Reset zoom").click();
    assert.deepEqual(await frameWidths(page), WHOLE);
    assert.equal(await page.getByText("Reset zoom").isVisible(), false);
  });
}

test("hovering gives details", async () => {
  const page = await flame("main;read_[k] 3\nmain 1\n", ["--nametype", "Frame:"]);
  await frame(page, "read").hover();
  assert.equal(await details(page), "Frame: read (3 samples, 75.00%) kernel");
});

test("Ctrl-F searches, and counts nested matches once", async () => {
  const page = await flame(STACKS);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("EVAL");
  assert.deepEqual(await texts(page, "output"), ["Matched: 30.00%"]);
  assert.equal(await page.locator(".match").count(), 3);
  for (const [query, result] of [
    ["^(lex|render)$", "Matched: 70.00%"],
    ["re:^[ep]", "Matched: 70.00%"],
    ["all", "No match"],
    ["(", "No match"],
  ]) {
    await page.locator("input").fill(query);
    assert.deepEqual(await texts(page, "output"), [result], query);
  }
  await page.keyboard.press("Escape");
  assert.deepEqual(await texts(page, "output"), [""]);
});

test("a search counts frames that are too narrow to draw, in both runs of a comparison", async () => {
  const callers = Array.from({ length: 100 }, (_, index) => `main;f${index};malloc`);
  for (const [weights, rest, result] of [
    ["1", "900", "Matched: 10.00%"],
    ["1 2", "900 800", "Matched: 10.00% → 20.00%"],
  ]) {
    const stacks = `${callers.map((stack) => `${stack} ${weights}\n`).join("")}main ${rest}\n`;
    const page = await flame(stacks, ["--minwidth", "1%"], { suffix: "?s=+malloc+" });
    assert.deepEqual([await texts(page, ".frames text"), await texts(page, "output")], [["all", "main"], [result]]);
  }
});

test("a tall picture opens at its root", async () => {
  const page = await flame(`root;${"f;".repeat(200)}leaf 1\n`);
  const { y } = await frame(page, "root").boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height, String(y));
});

test("the URL can hold a search, which outlasts a zoom", async () => {
  const page = await flame(STACKS, [], { suffix: "?s=eval" });
  await frame(page, "render").click();
  assert.deepEqual(await texts(page, ".match title"), ["eval (10 samples, 10.00%)"]);
});

test("the keyboard walks, zooms and resets", async () => {
  const page = await flame(STACKS);
  for (const key of ["Tab", "ArrowUp", "ArrowUp", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  assert.equal(await details(page), "Function: render (30 samples, 30.00%)");
  assert.deepEqual(await frameWidths(page), ["all 100", "main 100", "render 100", "eval 33"]);
  await page.keyboard.press("Escape");
  assert.deepEqual(await frameWidths(page), WHOLE);
});

test("a zoom gives a label its whole name back", async () => {
  const name = "org.example.shop.checkout.payment.Gateway.authorize";
  const page = await flame(`${name} 6\nrest 94\n`);
  assert.deepEqual(await texts(page, ".frames text"), ["all", "authorize", "rest"]);
  await frame(page, name).click();
  assert.deepEqual(await texts(page, ".frames text"), ["all", name]);
});

test("labels stay within their frames, before and after the script has drawn them", async () => {
  const page = await open(["flame", data("perf/go-fmt.perf.txt.gz")], "svg");
  const overflowing = () =>
    page.locator(".frames text").evaluateAll((labels) => {
      const right = (element) => element.getBBox().x + element.getBBox().width;
      return labels.filter((label) => right(label) > right(label.previousSibling)).map((label) => label.textContent);
    });
  assert.deepEqual(await overflowing(), []);
  await frame(page, "main.formatSources").click();
  assert.ok((await page.locator(".frames text").count()) > 50);
  assert.deepEqual(await overflowing(), []);
});

test("vanished code can be zoomed into", async () => {
  const page = await flame("m;old;inner 40 0\nm;steady 30 30\n");
  await frame(page, "old").click();
  assert.deepEqual(await texts(page, ".gone text"), ["old", "inner"]);
});

test("a stack 10,000 deep zooms and searches, with the bar in view", async () => {
  const page = await flame(`${"f;".repeat(10_000)}leaf 1\nother 1\n`, ["--inverted"]);
  await frame(page, "f").nth(3).click();
  await page.locator("input").fill("leaf");
  assert.deepEqual(await texts(page, "output"), ["Matched: 50.00%"]);
  assert.ok((await page.locator("input").boundingBox()).y < page.viewportSize().height);
});

test("hostile names, titles and notes stay text", async () => {
  const words = HOSTILE_NAMES.join(" ");
  const options = ["title", "subtitle", "notes", "nametype", "fonttype"].map((option) => `--${option}=${words}`);
  const page = await flame(HOSTILE_NAMES.map((name) => `main;${name} 1\n`).join(""), options);
  for (const name of HOSTILE_NAMES) {
    await frame(page, name).click();
    assert.deepEqual(await texts(page, ".frames text"), ["all", "main", name]);
    await page.locator("input").fill(name);
    assert.deepEqual(await texts(page, "output"), ["Matched: 16.67%"]);
    await frame(page, "all").click();
  }
  assert.deepEqual(await texts(page, "desc"), [words]);
});
