// The runs, threads, labels and requests of a profile, with their costs.
/* exported SamplesView */

/**
 * @typedef {[name: string, cost: Cell]} Value
 * @typedef {{files: Value[], keys: {key: string, values: Value[], caption: string}[]}} SamplesPart
 */

/** @implements {View} */
class SamplesView {
  id = "samples";
  title = "Runs and threads";
  part = "samples";
  element = addSection(this.id);
  /** @type {SamplesPart | undefined} */
  data;
  /** The numbers of the files that are ticked for each side. @type {Record<string, Set<number>>} */
  ticked = { before: new Set(), after: new Set() };
  compare = button("Compare", () => this.chooseRuns(), { class: "tool" });

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {Option[]} options */
  draw(options) {
    this.page.change({ options, view: "graph" });
  }

  chooseRuns({ before, after } = this.ticked) {
    const numbers = (/** @type {Set<number>} */ side) => [...side].sort((a, b) => a - b).join() || undefined;
    const options = withOption(this.page.state.options, "before", numbers(before));
    this.draw(withOption(options, "after", numbers(after)));
  }

  /**
   * @param {string} title
   * @param {(Element | string)[]} tools
   * @param {string[]} headings Those after the names and their costs.
   * @param {Value[]} values
   * @param {RowList<Value>} list
   */
  addCard(title, tools, headings, values, list) {
    const heading = (/** @type {string} */ text) => html("th", { scope: "col" }, text);
    const top = html("div", { class: "title" }, html("h2", {}, title), ...tools);
    this.element.append(html("div", { class: "card" }, top, list.element));
    list.fill([`Values: ${values.length.toLocaleString("en")}`, "Cost", ...headings].map(heading), values);
  }

  /**
   * @param {Value} value
   * @param {() => void} choose
   * @param {Element[]} controls
   */
  row([name, cost], choose, controls) {
    const pick = button("", choose, { title: `Only ${name}` });
    pick.append(html("bdi", {}, name));
    const cells = controls.map((control) => html("td", {}, control));
    return html("tr", {}, html("td", { class: "name" }, html("div", {}, pick)), costCell(cost), ...cells);
  }

  /** @param {Value[]} files */
  addRuns(files) {
    const sides = ["before", "after"];
    const update = () => {
      const [before, after] = sides.map((side) => this.ticked[side].size);
      this.compare.disabled = !before && !after;
      this.compare.textContent = after && !before ? "Draw" : "Compare";
      list.update();
    };
    const tick = (/** @type {string} */ side, /** @type {number} */ index) => {
      const box = html("input", {
        type: "checkbox",
        name: side,
        value: index + 1,
        "aria-label": `${side}: ${files[index][0]}`,
      });
      box.addEventListener("change", () => {
        for (const other of sides) this.ticked[other].delete(index + 1);
        if (box.checked) this.ticked[side].add(index + 1);
        update();
      });
      return box;
    };
    /** @type {RowList<Value>} */
    const list = new RowList(
      (file, index) => {
        const showAlone = () => this.chooseRuns({ before: new Set(), after: new Set([index + 1]) });
        return this.row(
          file,
          showAlone,
          sides.map((side) => tick(side, index)),
        );
      },
      (row) => {
        for (const box of row.querySelectorAll("input")) box.checked = this.ticked[box.name].has(Number(box.value));
      },
    );
    const hint = html("span", { class: "soft" }, "Tick any runs as before and after");
    this.addCard("Runs", [hint, this.compare], ["Before", "After"], files, list);
    update();
  }

  /** @param {SamplesPart["keys"][number]} key */
  addKey({ key, values, caption }) {
    const others = () =>
      this.page.state.options.filter(([name, value]) => name !== "where" || !value.startsWith(`${key}=`));
    const split = button("Split", () => this.draw(withOption(this.page.state.options, "split-by", key)), {
      class: "tool",
      title: `One root for each ${key}`,
    });
    /** @type {RowList<Value>} */
    const list = new RowList((value) => {
      const only = () => this.draw(withAdded(others(), "where", `${key}=${value[0]}`));
      const drop = () => this.draw(withAdded(others(), "where", `${key}!=${value[0]}`));
      return this.row(value, only, [button("Leave out", drop, { class: "link" })]);
    });
    this.addCard(key, [html("span", { class: "soft" }, caption), split], [""], values, list);
  }

  /** @param {Sight} sight */
  show({ state, data }) {
    if (!data || data === this.data) return;
    /** @type {SamplesPart} */
    const { files, keys } = (this.data = data);
    for (const side of Object.keys(this.ticked)) {
      this.ticked[side] = new Set(optionValue(state.options, side)?.split(",").map(Number));
    }
    this.element.replaceChildren();
    if (files.length > 1) this.addRuns(files);
    for (const key of keys) this.addKey(key);
    if (!this.element.hasChildNodes())
      this.element.append(html("p", { class: "soft" }, "This profile is one run, with no threads or labels."));
  }
}
