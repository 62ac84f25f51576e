// The page: one state, which the URL keeps and every view shows.
/* exported Page */

/**
 * @typedef {object} Sight What there is to show. A part is missing until it has first come.
 * @property {State} state
 * @property {Graph | undefined} graph
 * @property {Model | undefined} model
 * @property {Fn | undefined} fn The selected function.
 * @property {Set<number> | undefined} matches The functions that the search finds.
 * @property {any} data The part that the view or widget named.
 *
 * @typedef {{part?: string, show(sight: Sight): void}} Widget
 * @typedef {{id: string, title: string, part: string, show(sight: Sight): void}} View
 */

/** These options give functions other ids. */
const RENUMBERING = ["group-by", "split-by", "before", "after"];

class Page {
  search = find("#search", HTMLInputElement);
  problem = find("#problem", HTMLElement);
  /** @type {HTMLElement[]} */
  tabs = [];
  /** The gesture that made the last change, if it may go on. @type {string | undefined} */
  gesture;
  /** @type {{model?: Model, query?: string, matches?: Set<number>}} */
  searched = {};
  /** The graph whose header is shown. @type {Graph | undefined} */
  headed;

  /** @param {Source} source */
  constructor(source) {
    startTheme();
    this.source = source;
    this.state = readState([], ["graph"]);
    this.parts = new Parts(source, () => this.paint());
    this.actions = new Actions(this);
    this.panel = new Panel(this);
    this.chips = new Chips(this);
    this.graphView = new GraphView(this);
    /** @type {View[]} */
    this.views = [this.graphView, new FlameTab(this), new FunctionsView(this), new PathView()];
    /** What shows beside every view. @type {Widget[]} */
    this.widgets = [this.chips, this.panel];
    this.actions.all.push({
      title: "Focus",
      key: "f",
      hint: "Only the cost that passes through it",
      isOffered: (fn) => !source.commandToFocus(fn),
      run: (fn) => {
        const options = withOption(without(this.state.options, "show"), "focus", fn.pick);
        // Where chips do not show, a focus would not either.
        const view = this.chips.isShown(this.state) ? this.state.view : "graph";
        this.change({ options, view, selected: fn.id, query: "" });
      },
    });
  }

  /** @returns {Model | undefined} */
  get model() {
    return this.parts.data("tables");
  }

  start() {
    this.tabs = this.views.map(({ id, title }, index) => {
      const attributes = { role: "tab", id: `tab-${id}`, "aria-controls": id, "aria-keyshortcuts": index + 1 };
      return button(title, () => this.change({ view: id }), attributes);
    });
    find("[role=tablist]", HTMLElement).replaceChildren(...this.tabs);
    this.search.addEventListener("input", () => {
      this.change({ query: this.search.value, selected: undefined, zoom: this.state.zoom }, "search");
    });
    addEventListener("click", ({ target, detail }) => {
      const isInRow = target instanceof Element && target.closest("tr[data-fn]");
      if (isInRow && detail <= 1) this.change({ selected: functionAt(target) });
    });
    addEventListener("keydown", (event) => event.defaultPrevented || this.press(event));
    addEventListener("popstate", () => this.readUrl());
    this.readUrl();
  }

  readUrl() {
    const views = this.views.map(({ id }) => id);
    [this.state, this.gesture] = [readState(this.source.readOptions(), views), undefined];
    this.show();
  }

  /**
   * @param {Partial<State>} changes
   * @param {string} [gesture] Back undoes all the changes of one gesture, such as typing or sliding, at once.
   */
  change(changes, gesture) {
    const [earlier, options] = [this.state, changes.options ?? this.state.options];
    const isRenumbered = RENUMBERING.some((name) => optionValue(options, name) !== optionValue(earlier.options, name));
    // Other options give other frames, and a function that is selected elsewhere may lie outside the zoom.
    const keepsZoom = options === earlier.options && changes.selected === undefined;
    this.state = {
      ...earlier,
      zoom: keepsZoom ? earlier.zoom : 0,
      selected: isRenumbered ? undefined : earlier.selected,
      ...changes,
    };
    const url = this.source.urlOf(this.state);
    if (url === this.source.urlOf(earlier)) return;
    if (gesture && gesture === this.gesture) history.replaceState(null, "", url);
    else history.pushState(null, "", url);
    this.gesture = gesture;
    this.show();
  }

  get view() {
    return this.views.find(({ id }) => id === this.state.view) ?? this.views[0];
  }

  /** Hidden views catch up when they are next shown. */
  show() {
    const others = this.widgets.flatMap(({ part }) => part ?? []);
    this.parts.want([this.view.part, "graph", "tables", ...others], this.state);
    this.paint();
  }

  paint() {
    const { state, view, model, parts } = this;
    if (this.search.value !== state.query) this.search.value = state.query;
    this.views.forEach(({ id }, index) => {
      find(`#${id}`, HTMLElement).hidden = id !== view.id;
      setAttributes(this.tabs[index], { "aria-selected": String(id === view.id), tabindex: id === view.id ? 0 : -1 });
    });
    const graph = parts.data("graph");
    this.showHeader(graph);
    const problem = parts.problem(view.part);
    this.problem.textContent = problem?.message ?? "";
    document.body.classList.toggle("failed", Boolean(problem));
    setAttributes(document.body, {
      "aria-busy": String([...parts.wanted.keys()].some((part) => !parts.isCurrent(part))),
    });
    const sight = { state, graph, model, fn: model?.byId.get(state.selected ?? NaN), matches: this.matches() };
    for (const shower of [...this.widgets, view]) shower.show({ ...sight, data: parts.data(shower.part ?? "") });
  }

  /** @param {Graph | undefined} graph */
  showHeader(graph) {
    // A header whose graph was refused would speak of other filters than the views do.
    find("#summary", HTMLElement).hidden = Boolean(this.parts.problem("graph"));
    if (!graph || graph === this.headed) return;
    this.headed = graph;
    document.title = find("h1", HTMLElement).textContent = graph.title;
    const warnings = graph.warnings.map((warning) => html("p", { class: "warning", title: warning }, warning));
    find("#summary", HTMLElement).replaceChildren(...copiesOfChildren(graph.summary), ...warnings);
  }

  matches() {
    const [model, { query }] = [this.model, this.state];
    if (model !== this.searched.model || query !== this.searched.query) {
      this.searched = { model, query, matches: model && search(query, model.functions) };
    }
    return this.searched.matches;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target } = event;
    const tab = this.tabs.findIndex((element) => element === target);
    const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
    if (isSearchKey(event)) {
      this.search.focus();
      this.search.select();
    } else if (hasModifier(event) || target instanceof HTMLSelectElement) {
      return;
    } else if (key === "Escape") {
      this.change(this.state.selected === undefined ? { query: "" } : { selected: undefined });
    } else if (target === this.search) {
      const firstMatch = this.panel.element.querySelector(".found tbody button");
      if (!(firstMatch instanceof HTMLElement) || (key !== "Enter" && key !== "ArrowDown")) return;
      firstMatch.focus();
      if (key === "Enter") firstMatch.click();
    } else if (this.views[Number(key) - 1]) {
      this.openTab(Number(key) - 1);
    } else if (tab >= 0 && step) {
      this.openTab((tab + step + this.tabs.length) % this.tabs.length);
    } else if (key === "p") {
      this.panel.focus();
    } else if (!this.actions.press(key)) {
      return;
    }
    event.preventDefault();
  }

  /** @param {number} index */
  openTab(index) {
    this.change({ view: this.views[index].id });
    this.tabs[index].focus();
  }
}
