// The report's data with its indexes resolved, and the state that the URL's fragment keeps.
/* exported readModel, readState, fragmentOf, VIEWS */

/**
 * @typedef {[figure: string, note: string, bar: number, tone: string]} Cell
 * @typedef {{fn: Fn, cells: Cell[]}} Row
 * @typedef {{id: number, name: string, brief: string, place: string, badges: string[], cells: Cell[],
 *   callers: Row[], callees: Row[]}} Fn
 * @typedef {ReturnType<typeof readModel>} Model
 * @typedef {{view: string, selected: Fn | undefined, query: string, sort: string, flipped: boolean}} State
 *
 * @typedef {object} ReportData
 * @property {boolean} isComparison
 * @property {Cell[]} cells
 * @property {string[]} words
 * @property {[number, string, string, number, number, number[]][]} functions
 * @property {Record<string, number[]>} orders
 * @property {number[][]} links
 * @property {number[][]} path
 * @property {number[]} nodes
 * @property {FlameData} flame
 */

const VIEWS = ["graph", "flame", "functions", "path"];

/** @param {ReportData} data */
function readModel(data) {
  const cells = (/** @type {number[]} */ indexes) => indexes.map((index) => data.cells[index]);
  /** @type {Fn[]} */
  const functions = data.functions.map(([id, name, brief, place, badges, figures]) => ({
    id,
    name,
    brief: brief || name,
    place: data.words[place],
    badges: data.words[badges].split(" ").filter(Boolean),
    cells: cells(figures),
    callers: [],
    callees: [],
  }));
  /** @type {Fn[]} */
  const byId = [];
  for (const fn of functions) byId[fn.id] = fn;
  for (const [caller, callee, ...figures] of data.links) {
    byId[caller].callees.push({ fn: byId[callee], cells: cells(figures) });
    byId[callee].callers.push({ fn: byId[caller], cells: cells(figures) });
  }
  return {
    isComparison: data.isComparison,
    countsCalls: data.orders.calls.length > 0,
    names: functions.map((fn) => fn.name),
    byId,
    /** @type {Row[]} */
    path: data.path.map(([id, ...figures]) => ({ fn: byId[id], cells: cells(figures) })),
    nodes: data.nodes.map((id) => byId[id]),
    flame: data.flame,
    /** The functions by name, or from the largest of a figure down. */
    sorted: (/** @type {string} */ column) =>
      column === "name"
        ? [...functions].sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
        : data.orders[column].map((index) => functions[index]),
  };
}

/**
 * Whatever the fragment lacks or has wrong gets its default.
 * @param {Model} model
 * @returns {State}
 */
function readState(model) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const choice = (/** @type {string} */ field, /** @type {string[]} */ choices) =>
    choices.find((value) => value === fields.get(field)) ?? choices[0];
  return {
    view: choice("view", VIEWS),
    selected: model.byId[parseInt(fields.get("fn") ?? "", 10)],
    query: fields.get("q") ?? "",
    sort: choice("sort", ["self", "total", "name", ...(model.countsCalls ? ["calls"] : [])]),
    flipped: fields.has("flip"),
  };
}

/** @param {State} state */
function fragmentOf({ view, selected, query, sort, flipped }) {
  const fields = new URLSearchParams({ view });
  if (selected) fields.set("fn", String(selected.id));
  if (query) fields.set("q", query);
  if (sort !== "self") fields.set("sort", sort);
  if (flipped) fields.set("flip", "1");
  return `#${fields}`;
}
