// The side panel: a function with its callers and callees or, until one is selected, a list to pick from.
/* exported Panel */

const PANEL_ROWS = { callers: 8, callees: 40, candidates: 40 };

class Panel {
  element = find("aside", HTMLElement);
  /** What it was last made for. @type {Fn | string | undefined} */
  shown;

  /**
   * @param {Model} model
   * @param {() => void} close
   */
  constructor(model, close) {
    this.model = model;
    this.close = close;
  }

  /**
   * @param {string} title
   * @param {string[]} figures
   * @param {Row[]} rows
   * @param {keyof PANEL_ROWS} kind
   */
  list(title, figures, rows, kind) {
    const headings = [html("th", { scope: "col" }, title), ...figures.map((name) => heading(this.model, name))];
    const table = functionTable(rows.length ? headings : headings.slice(0, 1), rows, {
      isBrief: true,
      first: PANEL_ROWS[kind],
    });
    return html("section", { class: kind }, table, rows.length ? "" : html("p", { class: "soft" }, "None"));
  }

  /** @param {Fn} fn */
  report(fn) {
    const calls = this.model.countsCalls ? ["Calls"] : [];
    const close = html(
      "button",
      { class: "close", "aria-label": "Clear the selection", title: "Clear the selection (Esc)" },
      "×",
    );
    close.addEventListener("click", this.close);
    const figures = ["Self", "Total", ...calls].map((title, index) => {
      const cell = fn.cells[index];
      return html(
        "div",
        {},
        html("dt", {}, heading(this.model, title).textContent ?? ""),
        html("dd", { class: cell[3] }, ...figure(cell)),
      );
    });
    return [
      html("div", { class: "title" }, html("h2", { tabindex: -1 }, fn.name), close),
      html("p", { class: "soft" }, ...badges(fn), fn.place),
      html("dl", {}, ...figures),
      this.list("Callers", ["Cost", ...calls], fn.callers, "callers"),
      this.list("Callees", ["Cost", ...calls], fn.callees, "callees"),
    ];
  }

  /** @param {NameTest | undefined} matches */
  candidates(matches) {
    // A search is mostly for a function with much under it, and a first look is for the hot spot.
    const [column, index] = matches ? ["Total", 1] : ["Self", 0];
    const functions = this.model.sorted(column.toLowerCase()).filter((fn) => matches?.(fn.name) ?? true);
    const heaviest = this.model.isComparison ? "Grew most" : "Heaviest functions";
    const title = matches ? `Matches: ${functions.length.toLocaleString("en")}` : heaviest;
    return [
      this.list(
        title,
        [column],
        functions.map((fn) => ({ fn, cells: [fn.cells[index]] })),
        "candidates",
      ),
    ];
  }

  /**
   * @param {State} state
   * @param {NameTest | undefined} matches
   */
  show({ selected, query }, matches) {
    if (this.shown === (selected ?? query)) return;
    this.shown = selected ?? query;
    const hadFocus = this.element.contains(document.activeElement);
    this.element.replaceChildren(...(selected ? this.report(selected) : this.candidates(matches)));
    this.element.classList.toggle("idle", !selected && !query);
    this.element.scrollTop = 0;
    const start = this.element.querySelector("h2, button");
    if (hadFocus && start instanceof HTMLElement) start.focus();
  }
}
