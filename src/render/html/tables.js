// Tables of functions: all of them, the critical path, and the lists in the side panel.
/* exported functionTable, heading, badges, figure, FunctionsView, PathView */

/** Rows are made this many at a time, as they come into view. */
const ROWS_AT_ONCE = 100;

/** @param {Fn} fn */
function badges(fn) {
  return fn.badges.map((badge) => html("span", { class: `badge ${badge}` }, badge));
}

/** @param {Cell} cell */
function figure([text, note]) {
  return [html("span", { class: "figure" }, text), html("span", { class: "note" }, note)];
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
 * @param {Element[]} headings
 * @param {boolean} isBrief
 */
function functionRow({ fn, cells }, headings, isBrief) {
  const button = html("button", { title: fn.name }, html("bdi", {}, isBrief ? fn.brief : fn.name));
  const place = isBrief ? [] : [html("span", { class: "place", title: fn.place }, html("bdi", {}, fn.place))];
  const figures = headings.slice(1).map(({ className }, index) => {
    const [, , bar, tone] = cells[index];
    return html(
      "td",
      { class: `${className} ${tone}`, style: `--bar:${bar}%` },
      html("div", {}, ...figure(cells[index])),
    );
  });
  return html(
    "tr",
    { "data-fn": fn.id },
    html("td", { class: "name" }, html("div", {}, button, ...badges(fn), ...place)),
    ...figures,
  );
}

/**
 * @param {Element[]} headings One for the names, then one for each cell to show.
 * @param {Row[]} rows
 * @param {{isBrief?: boolean, first?: number, decorate?: (element: HTMLElement, fn: Fn) => void}} options
 */
function functionTable(headings, rows, { isBrief = false, first = ROWS_AT_ONCE, decorate }) {
  const body = html("tbody");
  const more = html("button", { class: "more" });
  const extend = (/** @type {number} */ count) => {
    for (const row of rows.slice(body.rows.length, body.rows.length + count)) {
      const element = functionRow(row, headings, isBrief);
      decorate?.(element, row.fn);
      body.append(element);
    }
    more.hidden = body.rows.length === rows.length;
    more.textContent = `${(rows.length - body.rows.length).toLocaleString("en")} more`;
  };
  more.addEventListener("click", () => extend(ROWS_AT_ONCE));
  extend(first);
  return html("div", {}, html("table", {}, html("thead", {}, html("tr", {}, ...headings)), body), more);
}

/** A tab that holds one long table. */
class TableView {
  /** @type {Fn | undefined} */
  selected;
  /** @type {NameTest | undefined} */
  highlights;
  /** @type {{headings: Element[], rows: Row[]}} */
  listed = { headings: [], rows: [] };

  /**
   * @param {Model} model
   * @param {string} id
   */
  constructor(model, id) {
    this.model = model;
    this.scroller = find(`#${id} .scroller`, HTMLElement);
    this.scroller.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.scroller;
      const more = this.scroller.querySelector(".more");
      if (!(more instanceof HTMLElement) || scrollTop + 2 * clientHeight < scrollHeight) return;
      more.click();
      this.pinSelected();
    });
  }

  /**
   * @param {Element[]} headings
   * @param {Row[]} rows
   */
  fill(headings, rows) {
    this.listed = { headings, rows };
    this.scroller.replaceChildren(functionTable(headings, rows, { decorate: (row, fn) => this.decorate(row, fn) }));
    this.scroller.scrollTop = 0;
  }

  /**
   * @param {Element} row
   * @param {Fn} fn
   */
  decorate(row, fn) {
    setAttributes(row, { "aria-current": fn === this.selected ? "true" : undefined });
    row.classList.toggle("match", this.highlights?.(fn.name) ?? false);
  }

  /** @param {Fn | undefined} selected */
  mark(selected) {
    const isNew = selected !== this.selected;
    this.selected = selected;
    for (const row of this.scroller.querySelectorAll("tbody tr")) {
      this.decorate(row, this.model.byId[Number(row.getAttribute("data-fn"))]);
    }
    this.pinSelected();
    if (isNew) this.scroller.querySelector("tbody [aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  /** While the selected function's row has yet to be made, a copy stays at the lower edge. */
  pinSelected() {
    const table = this.scroller.querySelector("table");
    const row = this.listed.rows.find(({ fn }) => fn === this.selected);
    table?.deleteTFoot();
    if (!table || !row || table.querySelector("[aria-current]")) return;
    const pinned = functionRow(row, this.listed.headings, false);
    this.decorate(pinned, row.fn);
    table.createTFoot().append(pinned);
  }
}

class FunctionsView extends TableView {
  /** What the rows were last made for. */
  shown = "";

  /**
   * @param {Model} model
   * @param {(column: string) => void} sortBy
   */
  constructor(model, sortBy) {
    super(model, "functions");
    const titles = ["Self", "Total", ...(model.countsCalls ? ["Calls"] : [])];
    this.columns = ["name", ...titles.map((title) => title.toLowerCase())];
    this.headings = [html("th", { scope: "col" }, "Function"), ...titles.map((title) => heading(model, title))];
    this.headings.forEach((cell, index) => {
      cell.replaceChildren(html("button", {}, cell.textContent ?? ""));
      cell.addEventListener("click", () => sortBy(this.columns[index]));
    });
  }

  /**
   * @param {State} state
   * @param {NameTest | undefined} matches
   */
  show({ selected, query, sort, flipped }, matches) {
    const wanted = JSON.stringify([query, sort, flipped]);
    if (wanted !== this.shown) {
      this.shown = wanted;
      const functions = this.model.sorted(sort).filter((fn) => matches?.(fn.name) ?? true);
      if (flipped) functions.reverse();
      const direction = flipped === (sort === "name") ? "descending" : "ascending";
      this.headings.forEach((cell, index) => {
        setAttributes(cell, { "aria-sort": this.columns[index] === sort ? direction : undefined });
      });
      // Moving the headings into the new table takes the focus from them.
      const focused = document.activeElement;
      this.fill(
        this.headings,
        functions.map((fn) => ({ fn, cells: fn.cells })),
      );
      if (focused instanceof HTMLElement) focused.focus();
      const [count, all] = [functions, this.model.names].map((list) => list.length.toLocaleString("en"));
      find("#functions output", HTMLElement).textContent = `Functions: ${matches ? `${count} of ${all}` : all}`;
    }
    this.mark(selected);
  }
}

class PathView extends TableView {
  /** @param {Model} model */
  constructor(model) {
    super(model, "path");
    this.fill([html("th", { scope: "col" }, "Step"), heading(model, "Self"), heading(model, "Total")], model.path);
  }

  /**
   * @param {State} state
   * @param {NameTest | undefined} matches
   */
  show({ selected }, matches) {
    this.highlights = matches;
    this.mark(selected);
  }
}
