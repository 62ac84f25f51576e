// What the page shows. The URL holds all of it, so Back, reloading and links work.
/* exported readState, fragmentOf, optionValue, withOption, withAdded, without */

/**
 * @typedef {[name: string, value: string]} Option One of the command line's long options. A flag's value is empty.
 *
 * @typedef {object} State
 * @property {Option[]} options
 * @property {string} view
 * @property {number | undefined} selected A function's id.
 * @property {string} query
 * @property {string} sort
 * @property {boolean} flipped
 * @property {number} zoom The index of the flame graph's zoomed frame.
 */

const SORTS = ["self", "total", "calls", "name"];

/**
 * Whatever the fragment lacks or has wrong gets its default.
 * @param {Option[]} options
 * @param {string[]} views
 * @returns {State}
 */
function readState(options, views) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const choice = (/** @type {string} */ field, /** @type {string[]} */ choices) =>
    choices.find((value) => value === fields.get(field)) ?? choices[0];
  const index = (/** @type {string} */ field) =>
    /^\d+$/.test(fields.get(field) ?? "") ? Number(fields.get(field)) : undefined;
  return {
    options,
    view: choice("view", views),
    selected: index("fn"),
    query: fields.get("q") ?? "",
    sort: choice("sort", SORTS),
    flipped: fields.has("flip"),
    zoom: index("zoom") ?? 0,
  };
}

/**
 * All but the options, whose place depends on the source.
 * @param {State} state
 */
function fragmentOf({ view, selected, query, sort, flipped, zoom }) {
  const fields = new URLSearchParams({ view });
  if (selected !== undefined) fields.set("fn", String(selected));
  if (query) fields.set("q", query);
  if (sort !== SORTS[0]) fields.set("sort", sort);
  if (flipped) fields.set("flip", "1");
  if (zoom) fields.set("zoom", String(zoom));
  return fields;
}

/**
 * @param {Option[]} options
 * @param {string} name
 */
function optionValue(options, name) {
  return options.find(([known]) => known === name)?.[1];
}

/**
 * @param {Option[]} options
 * @param {string[]} names
 */
function without(options, ...names) {
  return options.filter(([name]) => !names.includes(name));
}

/**
 * Gives an option one value, or none.
 * @param {Option[]} options
 * @param {string} name
 * @param {string | undefined} value
 * @returns {Option[]}
 */
function withOption(options, name, value) {
  return value === undefined ? without(options, name) : [...without(options, name), [name, value]];
}

/**
 * Gives a repeatable option further values.
 * @param {Option[]} options
 * @param {string} name
 * @param {string[]} values
 * @returns {Option[]}
 */
function withAdded(options, name, ...values) {
  const isNew = (/** @type {string} */ value) => !options.some((option) => option[0] === name && option[1] === value);
  return [...options, ...[...new Set(values)].filter(isNew).map((value) => /** @type {Option} */ ([name, value]))];
}
