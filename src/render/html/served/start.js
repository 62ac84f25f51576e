// The served page: the report's page, with the views, controls and actions that need a server.

/** How long a message of success stays, in milliseconds. */
const TOAST_TIME = 5000;

class ServedPage extends Page {
  toast = html("div", { id: "toast", role: "status" });

  /** @param {Offer} offer */
  constructor(offer) {
    const server = new ServerSource(offer);
    super(server);
    this.server = server;
    this.views.push(new SourceView(), new SamplesView(this));
    this.widgets.push(new Controls(this, offer), ...(offer.hasTimes ? [new TimeStrip(this)] : []));
    this.graphView.expand = (vias) => this.attempt(() => this.expand(vias));
    this.addActions();
    find("#theme", HTMLElement).before(
      button("Copy command", () => this.attempt(() => this.copy()), {
        class: "tool",
        title: "The command line for what is shown",
      }),
      button("Save", () => this.attempt(() => this.save()), { class: "tool", title: "Save what is shown as a file" }),
    );
    document.body.append(this.toast);
    // The usual way to stop the server is in another window.
    addEventListener("focus", () => this.attempt(() => server.get("page/alive").then(() => this.parts.retry())));
  }

  addActions() {
    const refilter = (/** @type {Option[]} */ options) => this.change({ options, selected: undefined });
    /** A focus on what is to go would be an error. */
    const unfocused = (/** @type {Fn} */ fn) =>
      fn.id === this.graphView.graph?.focus ? without(this.state.options, "focus", "depth") : this.state.options;
    const viasAt = (/** @type {Fn} */ fn) => this.graphView.graph?.vias.filter((ends) => ends.includes(fn.id)) ?? [];
    const isGraph = () => this.state.view === "graph";
    this.actions.all.push(
      {
        title: "Root",
        key: "r",
        hint: "Start from it, and make its cost 100%",
        run: (fn) => refilter(withOption(without(this.state.options, "focus", "depth", "show"), "root", fn.pick)),
      },
      {
        title: "Hide",
        key: "h",
        hint: "Give its self cost to its callers",
        run: (fn) => refilter(withAdded(unfocused(fn), "hide", fn.pick)),
      },
      {
        title: "Ignore",
        key: "i",
        hint: "Drop the cost that passes through it",
        run: (fn) => refilter(withAdded(unfocused(fn), "ignore", fn.pick)),
      },
      {
        title: "Source",
        key: "s",
        hint: "Its cost by source line",
        run: (fn) => this.change({ view: "source", selected: fn.id }),
      },
      {
        title: "Expand",
        hint: "Draw what its dashed arrows pass through",
        isOffered: (fn) => isGraph() && viasAt(fn).length > 0,
        run: (fn) => this.graphView.expand?.(viasAt(fn)),
      },
      {
        title: "Draw it here",
        hint: "Give it a box in this graph",
        isOffered: (fn) => isGraph() && !this.graphView.boxes.has(fn.id),
        run: (fn) => this.change({ options: withAdded(this.state.options, "show", fn.pick), selected: fn.id }),
      },
    );
  }

  /** @param {() => Promise<unknown>} work */
  async attempt(work) {
    try {
      await work();
    } catch (problem) {
      this.problem.textContent = /** @type {Error} */ (problem).message;
    }
  }

  /** @param {[number, number][]} vias */
  async expand(vias) {
    const { options } = this.state;
    /** @type {string[]} */
    const picks = await this.server.load("between", this.server.query(options, { ends: vias.flat().join() }));
    if (options === this.state.options) this.change({ options: withAdded(options, "show", ...picks) });
  }

  /** @returns {Promise<{command: string, url: string, file: string}>} */
  describe() {
    const { options, view } = this.state;
    /** @type {Record<string, string>} */
    const subject = view === "source" ? { selected: String(this.parts.data("source")?.id) } : {};
    return this.server.load("command", this.server.query(options, { view, ...subject }));
  }

  async copy() {
    const { command } = await this.describe();
    const wasCopied = await navigator.clipboard.writeText(command).then(
      () => true,
      () => false,
    );
    const code = html("code", {}, command);
    this.toast.replaceChildren(wasCopied ? "Copied: " : "Press Ctrl-C to copy: ", code);
    if (!wasCopied) getSelection()?.selectAllChildren(code);
    setTimeout(() => this.toast.contains(code) && this.toast.replaceChildren(), TOAST_TIME);
  }

  async save() {
    const { url, file } = await this.describe();
    const href = URL.createObjectURL(await (await this.server.get(url)).blob());
    html("a", { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), TOAST_TIME);
  }
}

new ServedPage(readData()).start();
