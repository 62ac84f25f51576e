// Matching function names.
/* exported matcher, isSearchKey */

/** @typedef {(name: string) => boolean} NameTest */

/**
 * A test for names: a substring in any letter case or, if none of `names` has that or the query starts
 * with `re:`, a regular expression.
 * @param {string} query
 * @param {string[]} names
 * @returns {NameTest}
 */
function matcher(query, names) {
  const lower = query.toLowerCase();
  const contains = (/** @type {string} */ name) => name.toLowerCase().includes(lower);
  if (!query.startsWith("re:") && names.some(contains)) return contains;
  try {
    const expression = new RegExp(query.replace(/^re:/, ""));
    return (name) => expression.test(name);
  } catch {
    // An expression is often unfinished while it is being typed.
    return () => false;
  }
}

/**
 * Whether a key asks for the search box.
 * @param {KeyboardEvent} event
 */
function isSearchKey(event) {
  if (event.ctrlKey || event.metaKey) return event.key.toLowerCase() === "f";
  return event.key === "F3" || (event.key === "/" && !(event.target instanceof HTMLInputElement));
}
