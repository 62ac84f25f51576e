// The side panel: a function with its callers and callees or, until one is selected, a list to pick from.
/* exported Panel */

class Panel {
  element = find("aside", HTMLElement);
  /** What it was last made for. @type {unknown[]} */
  shown = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /**
   * @param {Element[]} headings
   * @param {Row[]} rows
   * @param {string} kind
   */
  addList(headings, rows, kind) {
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const { fn } of rows) uses.set(fn.brief, (uses.get(fn.brief) ?? 0) + 1);
    /** The list is narrow, so it gives a file only where the name does not say which function it is. */
    const placeOf = (/** @type {Fn} */ fn) =>
      fn.pick !== fn.name || uses.get(fn.brief) !== 1 || kind === "found" ? fn.place.split(/[/\\]/).at(-1) : "";
    /** @type {RowList<Row>} */
    const list = new RowList((row) => functionRow(row, list.head, { name: row.fn.brief, place: placeOf(row.fn) }));
    list.element.classList.add(kind);
    this.element.append(list.element);
    list.fill(rows.length ? headings : headings.slice(0, 1), rows);
    if (!rows.length) list.element.append(html("p", { class: "soft" }, "None"));
  }

  /**
   * @param {Model} model
   * @param {Fn} fn
   */
  describe(model, fn) {
    const calls = model.countsCalls ? ["Calls"] : [];
    const close = button("×", () => this.page.change({ selected: undefined }), {
      class: "close",
      "aria-label": "Clear the selection",
      title: "Clear the selection (Esc)",
    });
    const figures = ["Self", "Total", ...calls].map((title, index) => {
      const cell = fn.cells[index];
      const term = html("dt", {}, heading(model, title).textContent ?? "");
      return html("div", {}, term, html("dd", { class: cell[3] }, ...figure(cell)));
    });
    const command = this.page.source.commandToFocus(fn);
    const advice = "Its own graph is not drawn in this file. This draws it: ";
    this.element.append(
      html("div", { class: "title" }, html("h2", { tabindex: -1 }, fn.name), close),
      html("p", { class: "soft" }, ...badges(fn), fn.place),
      html("div", { class: "actions" }, ...this.page.actions.buttons(fn)),
      command ? html("p", { class: "soft command" }, advice, html("code", {}, command)) : "",
      html("dl", {}, ...figures),
    );
    const cost = model.isComparison ? "Cost" : "Share of its total";
    const headings = (/** @type {string} */ title) => [
      html("th", { scope: "col" }, title),
      ...[cost, ...calls].map((name) => heading(model, name)),
    ];
    this.addList(headings("Callers"), fn.callers, "callers");
    this.addList(headings("Callees"), fn.callees, "callees");
  }

  /**
   * @param {Model} model
   * @param {string} query
   * @param {Set<number> | undefined} matches
   */
  offer(model, query, matches) {
    // A search is mostly for a function with much under it, and a first look is for the hot spot.
    const [column, index] = matches ? ["Total", 1] : ["Self", 0];
    const functions = model.sorted(column.toLowerCase()).filter((fn) => matches?.has(fn.id) ?? true);
    const heaviest = model.isComparison ? "Grew most" : "Heaviest functions";
    const title = matches ? `Matches: ${functions.length.toLocaleString("en")}` : heaviest;
    this.addList(
      [html("th", { scope: "col" }, title), heading(model, column)],
      (matches ? closestFirst(query, functions) : functions).map((fn) => ({ fn, cells: [fn.cells[index]] })),
      matches ? "found" : "heaviest",
    );
  }

  focus() {
    const start = this.element.querySelector("h2, tbody button");
    if (start instanceof HTMLElement) start.focus();
  }

  /** @param {Sight} sight */
  show({ state: { query }, model, fn, matches }) {
    const wanted = [model, fn ?? query];
    if (!model || wanted.every((value, index) => value === this.shown[index])) return;
    this.shown = wanted;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.classList.toggle("idle", !fn && !matches);
    this.element.classList.toggle("compared", model.isComparison);
    this.element.replaceChildren();
    if (fn) this.describe(model, fn);
    else this.offer(model, query, matches);
    if (hadFocus) this.focus();
  }
}
