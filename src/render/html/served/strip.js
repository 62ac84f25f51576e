// The strip of cost over time, on which a drag chooses a range.
/* exported TimeStrip */

/**
 * @typedef {object} TimePart
 * @property {number[]} all The cost in each of some equal stretches, in percent of the largest.
 * @property {number[]} part How much of that passes through the selection or the focus.
 * @property {string} caption
 * @property {string} duration
 * @property {[number, number] | null} range The chosen one, in percent.
 */

/** How far an arrow key moves the range or its end, in percent. */
const RANGE_STEP = 2;

/** @implements {Widget} */
class TimeStrip {
  part = "time";
  bars = svg("svg", { preserveAspectRatio: "none", width: "100%", height: "100%" });
  window = html("div", { class: "window", hidden: "" });
  caption = html("span", { class: "soft" });
  duration = html("span", { class: "soft" });
  track = html(
    "div",
    {
      class: "track",
      tabindex: 0,
      role: "group",
      "aria-label": "Cost over time. Arrow keys move the range, and with Shift its end.",
      title: "Drag to choose a stretch of time, and click to have all of it",
    },
    this.bars,
    this.window,
  );
  /** @type {TimePart | undefined} */
  data;
  /** Where a drag began, in percent. @type {number | undefined} */
  anchor;
  /** @type {[number, number] | null} */
  range = null;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    find("#filters", HTMLElement).after(html("div", { id: "strip" }, this.caption, this.track, this.duration));
    this.track.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.anchor = this.percentAt(event);
      this.track.setPointerCapture(event.pointerId);
    });
    this.track.addEventListener("pointermove", (event) => this.drag(event));
    this.track.addEventListener("pointerup", (event) => {
      if (this.anchor === undefined) return;
      this.drag(event);
      this.anchor = undefined;
      this.choose();
    });
    this.track.addEventListener("pointercancel", () => (this.anchor = undefined));
    this.track.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {PointerEvent} event */
  percentAt({ clientX }) {
    const { left, width } = this.track.getBoundingClientRect();
    return Math.min(Math.max((100 * (clientX - left)) / width, 0), 100);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (this.anchor === undefined) return;
    const ends = [this.anchor, this.percentAt(event)];
    const [start, end] = [Math.min(...ends), Math.max(...ends)];
    this.showRange(((end - start) / 100) * this.track.clientWidth < DRAG_SLOP ? null : [start, end]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = RANGE_STEP * (Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft"));
    if (!step || hasModifier(event)) return;
    event.preventDefault();
    const [start, end] = this.range ?? [0, 100];
    const shift = Math.min(Math.max(step, -start), 100 - end);
    const stretched = Math.min(Math.max(end + step, start + RANGE_STEP), 100);
    this.showRange(event.shiftKey ? [start, stretched] : [start + shift, end + shift]);
    this.choose("time");
  }

  /** @param {string} [gesture] */
  choose(gesture) {
    const text = this.range?.map((percent) => `${Number(percent.toFixed(1))}%`).join("..");
    this.page.change({ options: withOption(this.page.state.options, "time", text) }, gesture);
  }

  /** @param {[number, number] | null} range */
  showRange(range) {
    this.range = range;
    this.window.hidden = !range;
    if (range) Object.assign(this.window.style, { left: `${range[0]}%`, width: `${range[1] - range[0]}%` });
  }

  /** @param {Sight} sight */
  show({ data }) {
    if (!data || data === this.data) return;
    /** @type {TimePart} */
    const { all, part, caption, duration, range } = (this.data = data);
    const outline = (/** @type {number[]} */ heights) =>
      `M0 100${heights.map((height) => `V${100 - height}h1`).join("")}V100z`;
    setAttributes(this.bars, { viewBox: `0 0 ${all.length} 100` });
    this.bars.replaceChildren(
      svg("path", { class: "all", d: outline(all) }),
      svg("path", { class: "part", d: outline(part) }),
    );
    this.caption.textContent = this.caption.title = caption;
    this.duration.textContent = duration;
    if (this.anchor === undefined && this.page.parts.isCurrent(this.part)) this.showRange(range);
  }
}
