// The controls that set options: the metric, the grouping, own code, inlining and the threshold.
/* exported Controls */

const THRESHOLDS = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 7.5, 10, 15, 20, 30, 40, 50];
/** Until the slider is used it stands near a threshold that gives as many boxes, with room on both sides. */
const HIGHEST_AUTOMATIC = 10;
const GROUPINGS = ["function", "class", "file", "package", "module"];

/** @implements {Widget} */
class Controls {
  /** Each brings one control up to date. @type {((sight: Sight) => void)[]} */
  updates = [];

  /**
   * @param {Page} page
   * @param {Offer} offer
   */
  constructor(page, { metrics, hasInlining }) {
    this.page = page;
    find("#chips", HTMLElement).before(
      metrics.length > 1 ? this.choice("Metric", "metric", metrics) : "",
      this.choice("Box for each", "group-by", GROUPINGS),
      this.flag("Own code only", "own-code"),
      hasInlining ? this.flag("No inlined frames", "no-inline") : "",
      this.slider(),
    );
  }

  /**
   * @param {string} name
   * @param {string | undefined} value
   * @param {string} [gesture]
   */
  set(name, value, gesture) {
    this.page.change({ options: withOption(this.page.state.options, name, value) }, gesture);
  }

  /**
   * @param {string} title
   * @param {string} name
   * @param {string[]} values The first is what no option gives.
   */
  choice(title, name, values) {
    const select = html("select", { name }, ...values.map((value) => html("option", { value }, value)));
    select.addEventListener("change", () => this.set(name, select.selectedIndex ? select.value : undefined));
    this.updates.push(({ state }) => (select.value = optionValue(state.options, name) ?? values[0]));
    return html("label", {}, title, select);
  }

  /**
   * @param {string} title
   * @param {string} name
   */
  flag(title, name) {
    const box = html("input", { type: "checkbox", name });
    box.addEventListener("change", () => this.set(name, box.checked ? "" : undefined));
    this.updates.push(({ state }) => (box.checked = optionValue(state.options, name) !== undefined));
    return html("label", {}, box, title);
  }

  slider() {
    const input = html("input", { type: "range", name: "threshold", min: 0, max: THRESHOLDS.length - 1 });
    const output = html("output");
    const label = html(
      "label",
      { title: "Leave out what is below this share of the total" },
      "Threshold",
      input,
      output,
    );
    input.addEventListener("input", () => this.set("threshold", String(THRESHOLDS[input.valueAsNumber]), "slide"));
    this.updates.push(({ state, graph }) => {
      const given = optionValue(state.options, "threshold");
      const threshold = given === undefined ? Math.min(graph?.threshold ?? 1, HIGHEST_AUTOMATIC) : parseFloat(given);
      input.valueAsNumber = Math.max(THRESHOLDS.filter((step) => step <= threshold).length - 1, 0);
      output.value = given === undefined ? "auto" : `${threshold}%`;
      setAttributes(input, { "aria-valuetext": output.value });
      label.hidden = state.view !== "graph" && state.view !== "path";
    });
    return label;
  }

  /** @param {Sight} sight */
  show(sight) {
    for (const update of this.updates) update(sight);
  }
}
