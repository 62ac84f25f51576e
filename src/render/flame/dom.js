// Finding and making elements. Text only ever becomes text nodes and attribute values, never markup.
/* exported find, html, svg, button, copiesOfChildren, readData, setAttributes, hasModifier */

/** @typedef {Record<string, string | number | undefined>} Attributes */

/**
 * The element that the file is known to hold.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`${selector} is missing`);
  return element;
}

/** What calldot wrote into the file for the scripts. */
function readData() {
  return JSON.parse(find("script.data", Element).textContent ?? "");
}

/**
 * Attributes that are undefined are removed.
 * @param {Element} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function html(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  setAttributes(element, attributes);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onClick
 * @param {Attributes} attributes
 */
function button(text, onClick, attributes = {}) {
  const element = html("button", attributes, text);
  element.addEventListener("click", onClick);
  return element;
}

/** @param {Element} element */
function copiesOfChildren(element) {
  return [...element.cloneNode(true).childNodes];
}

/**
 * Such keys belong to the browser.
 * @param {KeyboardEvent} event
 */
function hasModifier(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}
