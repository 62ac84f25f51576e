// The page: one state, which the URL's fragment keeps and every view shows.

class Page {
  search = find("#search", HTMLInputElement);
  tabs = VIEWS.map((view) => find(`#tab-${view}`, HTMLElement));

  /** @param {Model} model */
  constructor(model) {
    const select = (/** @type {Fn | undefined} */ selected) => this.change({ selected });
    const sortBy = (/** @type {string} */ sort) =>
      this.change({ sort, flipped: sort === this.state.sort && !this.state.flipped });
    this.model = model;
    this.state = readState(model);
    this.panel = new Panel(model, () => select(undefined));
    /** In the order of VIEWS. */
    this.views = [
      new GraphView(model, select),
      new FlameTab(model, select),
      new FunctionsView(model, sortBy),
      new PathView(model),
    ];

    this.tabs.forEach((tab, index) => tab.addEventListener("click", () => this.change({ view: VIEWS[index] })));
    this.search.addEventListener("input", () => this.change({ query: this.search.value, selected: undefined }));
    find("#theme", HTMLElement).addEventListener("click", switchTheme);
    addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("tr[data-fn]");
      if (row) select(model.byId[Number(row.getAttribute("data-fn"))]);
    });
    addEventListener("keydown", (event) => event.defaultPrevented || this.press(event));
    addEventListener("hashchange", () => {
      if (location.hash === fragmentOf(this.state)) return;
      this.state = readState(model);
      this.show();
    });
    this.show();
  }

  /** @param {Partial<State>} changes */
  change(changes) {
    this.state = { ...this.state, ...changes };
    // Back retraces selections and views, but not each letter of a search.
    if ("query" in changes) location.replace(fragmentOf(this.state));
    else location.hash = fragmentOf(this.state);
    this.show();
  }

  /** Hidden views catch up when they are next shown. */
  show() {
    const { view, query } = this.state;
    const matches = query ? matcher(query, this.model.names) : undefined;
    if (this.search.value !== query) this.search.value = query;
    VIEWS.forEach((id, index) => {
      find(`#${id}`, HTMLElement).hidden = id !== view;
      setAttributes(this.tabs[index], { "aria-selected": String(id === view), tabindex: id === view ? 0 : -1 });
    });
    this.panel.show(this.state, matches);
    this.views[VIEWS.indexOf(view)].show(this.state, matches);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target } = event;
    const tab = this.tabs.findIndex((element) => element === target);
    const row = target instanceof Element && target.closest("tbody tr");
    const step = Number(key === "ArrowRight" || key === "ArrowDown") - Number(key === "ArrowLeft" || key === "ArrowUp");
    const firstMatch = this.panel.element.querySelector("tbody button");
    if (isSearchKey(event)) {
      this.search.focus();
      this.search.select();
    } else if (event.ctrlKey || event.metaKey || event.altKey) {
      return;
    } else if (key === "Escape") {
      this.change(this.state.selected ? { selected: undefined } : { query: "" });
    } else if (target === this.search) {
      if (!(firstMatch instanceof HTMLElement) || this.state.selected) return;
      if (key === "Enter") firstMatch.click();
      else if (key === "ArrowDown") firstMatch.focus();
      else return;
    } else if (VIEWS[Number(key) - 1]) {
      this.openTab(Number(key) - 1);
    } else if (tab >= 0 && step) {
      this.openTab((tab + step + VIEWS.length) % VIEWS.length);
    } else if (row && step) {
      (step > 0 ? row.nextElementSibling : row.previousElementSibling)?.querySelector("button")?.focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {number} index */
  openTab(index) {
    this.change({ view: VIEWS[index] });
    this.tabs[index].focus();
  }
}

/** The page follows the system's theme until this is used. */
function switchTheme() {
  document.documentElement.classList.toggle("dark");
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => document.documentElement.classList.toggle("dark", prefersDark.matches);
prefersDark.addEventListener("change", followSystem);
followSystem();
new Page(readModel(readData()));
