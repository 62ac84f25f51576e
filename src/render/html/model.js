// The parts that a page is made of, as calldot sends them and as the views use them.
/* exported readModel, readGraph */

/**
 * @typedef {[figure: string, note: string, bar: number, tone: string]} Cell
 * @typedef {{fn: Fn, cells: Cell[]}} Row
 * @typedef {ReturnType<typeof readModel>} Model
 *
 * @typedef {object} Fn
 * @property {number} id
 * @property {string} name
 * @property {string} brief
 * @property {string} place
 * @property {string} pick The text that picks it, and no other, in a filter.
 * @property {string[]} badges
 * @property {Cell[]} cells
 * @property {Row[]} callers
 * @property {Row[]} callees
 *
 * @typedef {object} TablesData
 * @property {boolean} isComparison
 * @property {Cell[]} cells
 * @property {string[]} words
 * @property {[number, string, string, number, number, number[], string?][]} functions
 * @property {Record<string, number[]>} orders
 * @property {number[][]} links
 * @property {number[][]} path
 * @property {string} functionsCaption
 * @property {string} pathCaption
 *
 * @typedef {object} GraphFacts
 * @property {string} title
 * @property {number[]} nodes The function of each box.
 * @property {number | null} answer The function to open on.
 * @property {number | null} focus
 * @property {[number, number][]} vias The callers and callees of arrows that pass through functions with no box.
 * @property {number} threshold The one in force, or else one that would draw about as many boxes.
 * @property {string[]} warnings
 *
 * @typedef {GraphFacts & {summary: string, drawing: string, caption: string}} GraphData
 * @typedef {GraphFacts & {summary: Element, drawing: Element, caption: Element}} Graph
 */

/** @param {TablesData} data */
function readModel(data) {
  const cells = (/** @type {number[]} */ indexes) => indexes.map((index) => data.cells[index]);
  /** @type {Fn[]} */
  const functions = data.functions.map(([id, name, brief, place, badges, figures, pick]) => ({
    id,
    name,
    brief: brief || name,
    place: data.words[place],
    pick: pick ?? name,
    badges: data.words[badges].split(" ").filter(Boolean),
    cells: cells(figures),
    callers: [],
    callees: [],
  }));
  const byId = new Map(functions.map((fn) => [fn.id, fn]));
  const known = (/** @type {number} */ id) => /** @type {Fn} */ (byId.get(id));
  for (const [caller, callee, ...figures] of data.links) {
    const [cost, calls, ...shares] = cells(figures);
    // A comparison has no shares, and keeps the cost's own note.
    const [ofCaller, ofCallee] = shares.map(([, note, bar]) => /** @type {Cell} */ ([cost[0], note, bar, cost[3]]));
    known(caller).callees.push({ fn: known(callee), cells: [ofCaller ?? cost, calls] });
    known(callee).callers.push({ fn: known(caller), cells: [ofCallee ?? cost, calls] });
  }
  return {
    isComparison: data.isComparison,
    countsCalls: data.orders.calls.length > 0,
    functionsCaption: data.functionsCaption,
    pathCaption: data.pathCaption,
    functions,
    byId,
    /** @type {Row[]} */
    path: data.path.map(([id, ...figures]) => ({ fn: known(id), cells: cells(figures) })),
    /** The functions by name, or from the largest of a figure down. */
    sorted: (/** @type {string} */ column) =>
      column === "name"
        ? [...functions].sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
        : data.orders[column].map((index) => functions[index]),
  };
}

/**
 * @param {GraphData} data
 * @returns {Graph}
 */
function readGraph(data) {
  const drawing = markup(`<svg>${data.drawing}</svg>`).querySelector(".content") ?? svg("g");
  return { ...data, summary: markup(data.summary), drawing, caption: markup(data.caption) };
}

/**
 * An element that holds `text`, which calldot wrote and in which it escaped every name.
 * @param {string} text
 */
function markup(text) {
  return new DOMParser().parseFromString(`<body>${text}`, "text/html").body;
}
