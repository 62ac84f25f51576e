// Running calldot, and opening what it wrote in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { binary, fresh, onPath } from "./files.js";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath("chromium"),
  args: ["--disable-gpu", "--disable-quic"],
});

let problems = [];

/** Opens calldot's output. The test fails on a console error, a dialog, or a request for anything but the file. */
export async function open(args, extension, { suffix = "", ...settings } = {}) {
  const path = fresh(extension);
  execFileSync(binary, [...args, "-o", path]);
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true, ...settings });
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(`requested ${request.url()}`));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url + suffix);
  return page;
}

/** The text of each element that matches, with its spaces tidied. */
export async function texts(page, selector) {
  return (await page.locator(selector).allTextContents()).map((text) => text.trim());
}

/** The rectangle of each drawn frame of a function. */
export function frame(page, name) {
  const title = new RegExp(`^${name.replace(/[^\w ]/g, "\\$&")} \\(`);
  return page.locator(".frames > g", { has: page.locator("title", { hasText: title }) }).locator("rect");
}

/** Each drawn frame as its name and its share of the width in percent, from left to right in each row. */
export function frameWidths(page) {
  return page.locator(".frames > g").evaluateAll((groups) => {
    const boxes = groups.map((group) => [group.firstChild.textContent, group.querySelector("rect").getBBox()]);
    const [, whole] = boxes[0];
    boxes.sort(([, a], [, b]) => Math.abs(a.y - whole.y) - Math.abs(b.y - whole.y) || a.x - b.x);
    return boxes.map(([title, box]) => `${title.split(" ")[0]} ${Math.round((100 * box.width) / whole.width)}`);
  });
}

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const seen = problems;
  problems = [];
  assert.deepEqual(seen, []);
});

after(() => browser.close());
