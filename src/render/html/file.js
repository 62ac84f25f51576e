// The report as a file of its own. It carries the focused graphs of the functions that matter.

/**
 * @typedef {object} FileData
 * @property {GraphFacts} graph Its markup is in the page itself, where it shows even without scripts.
 * @property {TablesData} tables
 * @property {FlamePart} flame
 * @property {[pick: string, packed: string][]} focused
 * @property {string} command It lacks only the function to focus on.
 */

/** @implements {Source} */
class FileSource {
  /** @param {FileData} data */
  constructor(data) {
    const copy = (/** @type {string} */ selector) => /** @type {Element} */ (find(selector, Element).cloneNode(true));
    this.data = data;
    this.focused = new Map(data.focused);
    /** @type {Graph} */
    this.graph = {
      ...data.graph,
      summary: copy("#summary"),
      drawing: copy(".content"),
      caption: copy("#graph footer"),
    };
  }

  readOptions() {
    return withOption([], "focus", new URLSearchParams(location.hash.slice(1)).get("focus") ?? undefined);
  }

  /** @param {State} state */
  urlOf(state) {
    return `#${new URLSearchParams([...fragmentOf(state), ...state.options])}`;
  }

  /**
   * Only the graph can be focused, so the other views keep the header of the whole.
   * @param {string} part
   * @param {State} state
   */
  requestFor(part, { view, options }) {
    return (part === "graph" && view === "graph" && optionValue(options, "focus")) || "";
  }

  /**
   * @param {string} part
   * @param {string} focus
   */
  async load(part, focus) {
    if (part === "tables") return readModel(this.data.tables);
    if (part === "flame") return this.data.flame;
    if (!focus) return this.graph;
    const packed = this.focused.get(focus);
    if (!packed)
      throw new Error(`The graph of this function is not drawn in this file. This draws it:\n${this.command(focus)}`);
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return readGraph(await new Response(unpacked).json());
  }

  /** @param {Fn} fn */
  commandToFocus({ pick }) {
    return this.focused.has(pick) ? undefined : this.command(pick);
  }

  /** @param {string} pick */
  command(pick) {
    // A control character could end a paste early, and have the shell run the rest.
    const text = pick.replace(/\p{Cc}/gu, "?");
    return `${this.data.command} --focus='${text.replaceAll("'", "'\\''")}'`;
  }
}

{
  const page = new Page(new FileSource(readData()));
  page.chips.isShown = ({ view }) => view === "graph";
  page.start();
}
