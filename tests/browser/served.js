// Starting `calldot serve`, and opening its page in Chromium or Firefox. Playwright drives only its own build of
// Firefox, so these tests use Puppeteer.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

import puppeteer from "puppeteer-core";

import { binary, onPath, scratch } from "./files.js";

/** Each keeps its browser from calling home: no host has an address but this machine. */
const SETTINGS = {
  chromium: () => ({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.trr.mode": 5,
      "dom.push.connection.enabled": false,
    },
  }),
};

export const BROWSERS = process.env.BROWSERS?.split(",") ?? Object.keys(SETTINGS);

export function launch(name) {
  return puppeteer.launch({ ...SETTINGS[name](), defaultViewport: { width: 1400, height: 900 }, timeout: 120_000 });
}

/** Starts a server in the scratch folder. */
export async function serve(args) {
  const process = spawn(binary, ["serve", ...args], { cwd: scratch, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(process, "exit");
  const failed = exited.then(() => Promise.reject(new Error("the server did not start")));
  const [url] = await Promise.race([once(createInterface(process.stdout), "line"), failed]);
  return { url, stop: () => (process.kill(), exited) };
}

/** A page, and what tests do with it. Every action waits until the page has caught up. */
export class Reader {
  constructor(page) {
    this.page = page;
  }

  async settle() {
    await this.page.evaluate(() => new Promise((done) => setTimeout(done)));
    await this.page.waitForFunction(
      () => document.body.getAttribute("aria-busy") === "false" && !document.getAnimations().length,
      { polling: 50 },
    );
  }

  /** The visible element that matches, and has this text as its own or a descendant's. */
  async find(selector, text) {
    const found = await this.page.waitForFunction(
      (selector, text) =>
        [...document.querySelectorAll(selector)].find((element) => {
          const parts = [element, ...element.querySelectorAll("*")];
          return element.checkVisibility() && (!text || parts.some((part) => part.textContent === text));
        }),
      { polling: 50 },
      selector,
      text ?? "",
    );
    return found.asElement();
  }

  async click(selector, text, options) {
    await (await this.find(selector, text)).click(options);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  async back() {
    await this.page.evaluate(
      () => new Promise((done) => (addEventListener("popstate", () => done(), { once: true }), history.back())),
    );
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** The words of each element that matches, with one space between them. */
  texts(selector) {
    return this.page.$$eval(selector, (elements) =>
      elements.map((element) => (element.innerText ?? element.textContent).replace(/\s+/g, " ").trim()),
    );
  }

  /** The names of the graph's boxes, in order. */
  boxes() {
    return this.page.$$eval(".node > title", (titles) =>
      titles.map((title) => title.textContent.split("\n")[0]).sort(),
    );
  }

  async chips() {
    return (await this.texts(".chip")).map((text) => text.replace(/ ×$/, ""));
  }
}
