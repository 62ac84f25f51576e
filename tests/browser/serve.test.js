// The served page, against a real server, in each browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import { HOSTILE_NAMES, binary, data, fresh, profile, scratch } from "./files.js";
import { BROWSERS, Reader, launch, serve } from "./served.js";

// main() calls light_task and heavy_task. Both call run_job, which calls read_disk and crunch.
const JOBS = data("cases/xhprof-shared-callee.json");
const ALL = ["crunch", "heavy_task", "light_task", "main()", "read_disk", "run_job"];

/** Ten seconds, in which one thread loads and then another draws. */
const sample = (second) => {
  const [thread, name] = second < 4 ? ["loader 7", "load"] : ["painter 8", "draw"];
  return `${thread} ${100 + second}.000000: 1 cpu-clock:\n\t1 ${name} (/app)\n\t2 main (/app)\n\n`;
};
const TIMED = profile(Array.from({ length: 11 }, (_, second) => sample(second)).join(""));

for (const name of BROWSERS) {
  describe(name, () => {
    let browser, server, page, problems;
    before(async () => (browser = await launch(name)));
    after(() => browser?.close());
    afterEach(async () => {
      await page?.close();
      await server?.stop();
      assert.deepEqual(problems, []);
    });

    /** The test fails on an exception, a dialog, or a request to anywhere else. */
    async function visit(url, home) {
      [page, problems] = [await browser.newPage(), []];
      page.on("pageerror", (error) => problems.push(error.stack));
      page.on("dialog", (dialog) => (problems.push(dialog.message()), dialog.dismiss()));
      page.on("request", (request) => {
        if (![home, "data:", "blob:"].some((start) => request.url().startsWith(start))) problems.push(request.url());
      });
      await page.goto(url);
      const reader = new Reader(page);
      await reader.settle();
      return reader;
    }

    async function open(args, suffix = "") {
      server = await serve(args);
      return visit(server.url + suffix, server.url);
    }

    test("a double click focuses, and the URL, Back and the chip all keep up", async () => {
      const reader = await open([JOBS]);
      assert.deepEqual(await reader.boxes(), ALL);
      await reader.click(".node", "light_task", { count: 2 });
      const focused = ALL.filter((name) => name !== "heavy_task");
      assert.deepEqual([await reader.boxes(), await reader.chips()], [focused, ["focus light_task"]]);
      await reader.reload();
      assert.deepEqual([await reader.boxes(), await reader.texts("h2")], [focused, ["light_task"]]);
      await reader.click(".chip");
      assert.deepEqual(await reader.boxes(), ALL);
      await reader.back();
      assert.deepEqual(await reader.boxes(), focused);
    });

    test("a box, a frame and a row each root, hide and ignore", async () => {
      const reader = await open([JOBS]);
      await reader.click(".node", "light_task", { button: "right" });
      await reader.click("#menu button", "Drop the cost that passes through it");
      await reader.press("2");
      await reader.click(".frames > g", "run_job", { button: "right" });
      await reader.press("ArrowDown", "ArrowDown", "Enter");
      await reader.press("3");
      await reader.click("#functions tr", "heavy_task");
      await reader.click(".actions button", "Root");
      await reader.press("1");
      assert.deepEqual(await reader.chips(), ["ignore light_task", "hide run_job", "root heavy_task"]);
      assert.deepEqual(await reader.boxes(), ["crunch", "heavy_task", "read_disk"]);
    });

    test("the slider redraws, boxes travel, and one Back undoes the slide", async () => {
      const reader = await open([JOBS], "?threshold=7.5");
      await page.evaluate(() => {
        const { animate } = Element.prototype;
        window.travelled = new Set();
        Element.prototype.animate = function (frames, timing) {
          if (frames.transform) window.travelled.add(this.firstChild.textContent.split("\n")[0]);
          return animate.call(this, frames, timing);
        };
      });
      await page.focus("input[type=range]");
      await reader.press("ArrowRight");
      assert.ok(!(await reader.boxes()).includes("read_disk"));
      await reader.press("ArrowRight");
      assert.deepEqual(await reader.boxes(), ["crunch", "heavy_task", "main()", "run_job"]);
      assert.ok(await page.evaluate(() => window.travelled.has("crunch")));
      await reader.back();
      assert.deepEqual([await reader.boxes(), await reader.chips()], [ALL, ["threshold 7.5"]]);
    });

    test("a via expands, and a function with no box can be given one", async () => {
      const reader = await open([profile("m;a;b;leaf 15\nm;c;leaf 14\nm;d;leaf 13\nm 58\n")], "?threshold=20");
      assert.deepEqual(await reader.boxes(), ["leaf", "m"]);
      await reader.click(".via text");
      await reader.find(".node", "b");
      assert.deepEqual(await reader.boxes(), ["a", "b", "leaf", "m"]);
      await reader.click("aside tr", "d");
      await reader.click(".notice button", "Draw it here");
      assert.deepEqual(await reader.boxes(), ["a", "b", "d", "leaf", "m"]);
    });

    test("the metric, the grouping and own code are options, as are those it started with", async () => {
      const reader = await open([JOBS, "--hide", "crunch"]);
      await page.select("[name=metric]", "calls");
      await reader.click("[name=own-code]");
      assert.deepEqual(await reader.chips(), ["hide crunch", "metric calls", "own-code"]);
      await reader.click(".chip", "crunch");
      await reader.reload();
      assert.deepEqual(await reader.boxes(), ALL);
      assert.match((await reader.texts("#summary p"))[0], /calls/);
      await page.select("[name=group-by]", "file");
      await reader.settle();
      assert.match((await reader.texts("#problem"))[0], /^no function in this profile has a file/);
    });

    test("a drag on the strip chooses a time, and a click on a thread chooses that", async () => {
      const reader = await open([TIMED]);
      const { x, y, width } = await (await reader.find(".track")).boundingBox();
      await page.mouse.move(x + 0.55 * width, y + 5);
      await page.mouse.down();
      await page.mouse.move(x + 0.85 * width, y + 5, { steps: 2 });
      await page.mouse.up();
      await reader.settle();
      assert.deepEqual(await reader.boxes(), ["draw", "main"]);
      await reader.click(".track");
      await reader.click("[role=tab]", "Runs and threads");
      const threads = await reader.texts("#samples tbody tr");
      assert.ok(
        threads.some((row) => /^loader.* 4( ns)? 36%/.test(row)),
        String(threads),
      );
      await reader.click('#samples [title^="Only loader"]');
      assert.deepEqual(await reader.boxes(), ["load", "main"]);
    });

    test("any two sets of a folder's runs are compared", async () => {
      const folder = fresh("runs");
      [100, 102, 300, 302].forEach((cost, index) => profile(`m;f ${cost}\nm 50\n`, join(folder, `${index}.txt`)));
      const reader = await open([folder], "#view=samples");
      for (const [side, run] of [
        ["before", 1],
        ["before", 2],
        ["after", 3],
        ["after", 4],
      ]) {
        await reader.click(`[name=${side}][value="${run}"]`);
      }
      await reader.click("#samples button", "Compare");
      assert.match((await reader.texts("#summary p"))[0], /151 → 351/);
    });

    test("a function's source has its costs", async () => {
      profile("int f() {\n  return <img>;\n}\n", join(scratch, "a.c"));
      const reader = await open([profile("events: Ir\nfl=a.c\nfn=f\n2 70\n")]);
      await reader.click(".node", "f");
      await reader.press("s");
      assert.match((await reader.texts("#source pre"))[0], /70 70 100% │ 2 return <img>;/);
    });

    test("it gives the command and the file for what is shown", async () => {
      const reader = await open([JOBS], "?focus=main()&show=crunch#view=flame");
      await reader.click("nav button", "Copy command");
      await reader.find("#toast code");
      const [command] = await reader.texts("#toast code");
      await page.evaluate(() => {
        const saved = new Promise((done) => (URL.createObjectURL = (blob) => (done(blob.text()), "blob:")));
        HTMLAnchorElement.prototype.click = () => {};
        window.saved = () => saved;
      });
      await reader.click("nav button", "Save");
      const script = `calldot() { "$0" "$@"; }; ${command}; cat flame.svg`;
      const written = execFileSync("sh", ["-c", script, binary], { cwd: scratch, encoding: "utf8" });
      assert.equal(await page.evaluate(() => window.saved()), written);
    });

    test("it shows a bad parameter's message, and says when the server has gone", async () => {
      const reader = await open([JOBS], "?focus=task");
      assert.match((await reader.texts("#problem"))[0], /^`task` matches 2 functions.* heavy_task/);
      await reader.click(".chip");
      assert.deepEqual([await reader.texts("#problem"), await reader.boxes()], [[""], ALL]);
      await server.stop();
      await reader.press("2");
      assert.match((await reader.texts("#problem"))[0], /^The server has stopped/);
    });

    test("hostile names stay text, and pick their functions", async () => {
      const reader = await open([profile(HOSTILE_NAMES.map((name) => `main;${name} 1\n`).join(""))]);
      for (const name of HOSTILE_NAMES) {
        await reader.click("aside tr", name);
        await reader.press("f");
        assert.deepEqual(await reader.boxes(), [name, "main"].sort());
        await reader.click(".chip", name);
        await reader.click(".close");
      }
      assert.equal(await page.$("img"), null);
    });

    test("the one-file report focuses too", async () => {
      const path = fresh("html");
      execFileSync(binary, [JOBS, "-o", path]);
      const reader = await visit(pathToFileURL(path).href, "file:");
      await reader.click(".node", "heavy_task", { count: 2 });
      await reader.reload();
      assert.deepEqual(
        await reader.boxes(),
        ALL.filter((name) => name !== "light_task"),
      );
    });
  });
}
