// Tables of functions: all of them, the critical path, and the rows of the side panel.
/* exported functionRow, costCell, heading, badges, figure, FunctionsView, PathView */

/** @param {Fn} fn */
function badges(fn) {
  return fn.badges.map((badge) => html("span", { class: `badge ${badge}` }, badge));
}

/** @param {Cell} cell */
function figure([text, note]) {
  return [html("span", { class: "figure" }, text), html("span", { class: "note" }, note)];
}

/** @param {Cell} cell */
function costCell(cell, kind = "cost") {
  const [, , bar, tone] = cell;
  return html("td", { class: `${kind} ${tone}`, style: `--bar:${bar}%` }, html("div", {}, ...figure(cell)));
}

/**
 * @param {Model} model
 * @param {string} title
 */
function heading(model, title) {
  const isCost = title !== "Calls";
  return html(
    "th",
    { scope: "col", class: isCost ? "cost" : "calls" },
    isCost && model.isComparison ? `${title} change` : title,
  );
}

/**
 * A click anywhere in a row selects its function, and the button in it serves the keyboard.
 * @param {Row} row
 * @param {Element} head The row of headings: one for the names, then one for each cell to show.
 * @param {{name?: string, place?: string}} words
 */
function functionRow({ fn, cells }, head, { name = fn.name, place = fn.place } = {}) {
  const button = html("button", { title: fn.name }, html("bdi", {}, name));
  const where = place ? html("span", { class: "place", title: fn.place }, html("bdi", {}, place)) : "";
  return html(
    "tr",
    { "data-fn": fn.id },
    html("td", { class: "name" }, html("div", {}, button, ...badges(fn), where)),
    ...[...head.children].slice(1).map(({ className }, index) => costCell(cells[index], className)),
  );
}

/** A tab that holds one long table. */
class TableView {
  part = "tables";
  /** @type {Model | undefined} */
  model;
  /** @type {number | undefined} */
  selected;
  /** @type {Set<number> | undefined} */
  highlights;
  /** @type {RowList<Row>} */
  list = new RowList(
    (row, index) => this.makeRow(row, index),
    (element, { fn }) => {
      setAttributes(element, { "aria-current": fn.id === this.selected ? "true" : undefined });
      element.classList.toggle("match", this.highlights?.has(fn.id) ?? false);
    },
  );

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    find(`#${id}`, HTMLElement).prepend(this.list.element);
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  makeRow(row, index) {
    const element = functionRow(row, this.list.head);
    element.style.setProperty("--number", String(index + 1));
    return element;
  }

  /** @param {number | undefined} selected */
  mark(selected) {
    const isNew = selected !== this.selected && this.list.items[this.list.current]?.fn.id !== selected;
    const index = isNew ? this.list.items.findIndex(({ fn }) => fn.id === selected) : -1;
    this.selected = selected;
    if (index >= 0) this.list.reveal(index);
    else this.list.update();
  }
}

/** @implements {View} */
class FunctionsView extends TableView {
  title = "Functions";
  /** What the rows were last made for. */
  shown = "";
  /** By the name of their column. @type {Map<string, HTMLElement>} */
  headings = new Map();

  /** @param {Page} page */
  constructor(page) {
    super("functions");
    this.page = page;
  }

  /** @param {Model} model */
  makeHeadings(model) {
    const titles = ["Self", "Total", ...(model.countsCalls ? ["Calls"] : [])];
    this.headings = new Map([["name", html("th", { scope: "col" }, "Function")]]);
    for (const title of titles) this.headings.set(title.toLowerCase(), heading(model, title));
    for (const [sort, cell] of this.headings) {
      cell.replaceChildren(html("button", {}, cell.textContent ?? ""));
      cell.addEventListener("click", () => {
        const { state } = this.page;
        this.page.change({ sort, flipped: sort === state.sort && !state.flipped });
      });
    }
  }

  /** @param {Sight} sight */
  show({ state: { selected, query, sort, flipped }, model, matches }) {
    if (!model) return;
    const wanted = JSON.stringify([query, sort, flipped]);
    if (model !== this.model) this.makeHeadings(model);
    if (model !== this.model || wanted !== this.shown) {
      [this.model, this.shown] = [model, wanted];
      this.fill(model, this.headings.has(sort) ? sort : "self", flipped, matches);
    }
    this.mark(selected);
  }

  /**
   * @param {Model} model
   * @param {string} sort
   * @param {boolean} flipped
   * @param {Set<number> | undefined} matches
   */
  fill(model, sort, flipped, matches) {
    const functions = model.sorted(sort).filter((fn) => matches?.has(fn.id) ?? true);
    if (flipped) functions.reverse();
    const direction = flipped === (sort === "name") ? "descending" : "ascending";
    for (const [column, cell] of this.headings)
      setAttributes(cell, { "aria-sort": column === sort ? direction : undefined });
    this.list.fill(
      [...this.headings.values()],
      functions.map((fn) => ({ fn, cells: fn.cells })),
    );
    const [count, all] = [functions, model.functions].map((list) => list.length.toLocaleString("en"));
    find("#functions footer", HTMLElement).replaceChildren(
      html("output", {}, `Functions: ${matches ? `${count} of ${all}` : all}`),
      html("span", {}, model.functionsCaption),
    );
  }
}

/** @implements {View} */
class PathView extends TableView {
  title = "Critical path";

  constructor() {
    super("path");
  }

  /** @param {Sight} sight */
  show({ state, model, matches }) {
    if (!model) return;
    if (model !== this.model) {
      this.model = model;
      this.list.fill(
        [html("th", { scope: "col" }, "Step"), heading(model, "Self"), heading(model, "Total")],
        model.path,
      );
      find("#path footer", HTMLElement).textContent = model.pathCaption;
    }
    this.highlights = matches;
    this.mark(state.selected);
  }
}
