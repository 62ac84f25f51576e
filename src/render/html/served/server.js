// The server as the page's source. Its parameters are the command line's options, and so is the page's own query.
/* exported ServerSource */

/**
 * @typedef {object} Offer What does not change while the server runs.
 * @property {Option[]} options Those that it was started with.
 * @property {string[]} metrics The default first.
 * @property {boolean} hasInlining
 * @property {boolean} hasTimes
 */

const SERVER_GONE = "The server has stopped. Run calldot serve again, and open the link that it prints.";

/** @implements {Source} */
class ServerSource {
  /** @param {Offer} offer */
  constructor(offer) {
    this.offer = offer;
  }

  readOptions() {
    const given = new URLSearchParams(location.search);
    const inherited = without(this.offer.options, ...given.keys(), ...given.getAll("unset"));
    return [...inherited, ...without([...given], "unset")];
  }

  /**
   * @param {Option[]} options
   * @param {Record<string, string>} extras
   */
  query(options, extras = {}) {
    const names = new Set(this.offer.options.map(([name]) => name));
    const removed = [...names].filter((name) => optionValue(options, name) === undefined);
    return String(
      new URLSearchParams([...options, ...removed.map((name) => ["unset", name]), ...Object.entries(extras)]),
    );
  }

  /** @param {State} state */
  urlOf(state) {
    const query = this.query(state.options);
    return `./${query && "?"}${query}#${fragmentOf(state)}`;
  }

  /**
   * @param {string} part
   * @param {State} state
   */
  requestFor(part, { options, selected }) {
    const isAboutSelection = (part === "source" || part === "time") && selected !== undefined;
    const needed = part === "graph" || part === "tables" ? options : without(options, "threshold", "show");
    return this.query(needed, isAboutSelection ? { selected: String(selected) } : {});
  }

  /**
   * @param {string} part
   * @param {string} request
   */
  async load(part, request) {
    const data = await (await this.get(`page/${part}?${request}`)).json();
    if (part === "graph") return readGraph(data);
    return part === "tables" ? readModel(data) : data;
  }

  /** @param {string} url */
  async get(url) {
    const response = await fetch(url).catch(() => undefined);
    // Another server on the same port has another token.
    if (!response || response.status === 403) throw new Error(SERVER_GONE);
    if (!response.ok) throw new Error((await response.text()).trim());
    return response;
  }

  commandToFocus() {
    return undefined;
  }
}
