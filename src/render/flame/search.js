// Finding functions by name or file.
/* exported search, closestFirst, isSearchKey */

/** @typedef {{id: number, name: string, place: string}} Findable */

/**
 * The ids of the functions that a query finds, or nothing if it is blank. It is a substring, in any letter case, of a
 * name or else of a file. If it is neither, or starts with `re:`, it is a regular expression for names.
 * @param {string} query
 * @param {Findable[]} functions
 */
function search(query, functions) {
  const text = query.trim();
  if (!text) return undefined;
  const holds = (/** @type {string} */ whole) => whole.toLowerCase().includes(text.toLowerCase());
  const expression = expressionOf(text.replace(/^re:/, ""));
  /** @type {((fn: Findable) => boolean | undefined)[]} */
  const tests = [(fn) => holds(fn.name), (fn) => holds(fn.place), (fn) => expression?.test(fn.name)];
  const test = tests.slice(text.startsWith("re:") ? -1 : 0).find((test) => functions.some(test));
  return new Set(test ? functions.filter(test).map(({ id }) => id) : []);
}

/** @param {string} text */
function expressionOf(text) {
  try {
    return new RegExp(text);
  } catch {
    // An expression is often unfinished while it is being typed.
    return undefined;
  }
}

/**
 * Puts the exact name first, then names that end in the query as a whole word, and keeps the order otherwise.
 * @template {Findable} T
 * @param {string} query
 * @param {T[]} functions
 */
function closestFirst(query, functions) {
  const text = query.trim();
  const lower = text.toLowerCase();
  const distance = (/** @type {T} */ { name }) => {
    const bare = name.toLowerCase().replace(/\([^()]*\)$/, "");
    const endsInIt = bare.endsWith(lower) && !/\w$/.test(bare.slice(0, -lower.length));
    return [name === text, bare === lower, endsInIt, true].indexOf(true);
  };
  const ranked = functions.map((fn) => ({ fn, distance: distance(fn) }));
  return ranked.sort((a, b) => a.distance - b.distance).map(({ fn }) => fn);
}

/**
 * Whether a key asks for the search box.
 * @param {KeyboardEvent} event
 */
function isSearchKey(event) {
  if (event.ctrlKey || event.metaKey) return event.key.toLowerCase() === "f";
  return (
    event.key === "F3" ||
    (event.key === "/" && !(event.target instanceof HTMLInputElement && event.target.type === "search"))
  );
}
