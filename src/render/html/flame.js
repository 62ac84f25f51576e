// The page's flame graph. Its root is at the top, where scrolling starts.
/* exported FlameTab */

/** @typedef {{flame: FlameData, caption: string}} FlamePart */

const FLAME_HINT = "Click a frame to zoom in and select its function";

/** @implements {View} */
class FlameTab {
  id = "flame";
  title = "Flame graph";
  part = "flame";
  drawing = find("#flame svg", SVGSVGElement);
  scroller = find("#flame .scroller", HTMLElement);
  reset = find("#reset", HTMLElement);
  /** @type {FlamePart | undefined} */
  data;
  /** @type {FlameView | undefined} */
  view;
  /** @type {number | undefined} */
  selected;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.reset.addEventListener("click", () => page.change({ zoom: 0, selected: undefined }));
    // Drawing changes the height, and a change to what is observed has to wait for the next frame.
    const refit = () => this.scroller.clientWidth && this.drawing.clientWidth !== this.view?.area.width && this.draw();
    new ResizeObserver(() => requestAnimationFrame(refit)).observe(this.scroller);
  }

  /** @param {FlamePart} data */
  fill(data) {
    const layer = svg("g", { class: "frames" });
    const details = find("#flame .details", HTMLElement);
    const area = { left: 0, top: 0, width: 0, rows: 0, rowHeight: 18, fontSize: 12, inverted: true };
    this.drawing.replaceChildren(layer);
    find("#flame footer", HTMLElement).replaceChildren(...copiesOfChildren(markup(data.caption)));
    const view = new FlameView(layer, data.flame, area);
    view.onPoint = (frame) => {
      details.replaceChildren(...(frame ? FlameView.details(frame) : [FLAME_HINT]));
      if (frame) setAttributes(layer, { "data-fn": frame.name.id ?? undefined });
    };
    view.onDraw = (rows) => {
      this.reset.hidden = view.zoomed === view.all;
      setAttributes(this.drawing, { height: rows * area.rowHeight });
    };
    view.onZoom = (frame) => {
      this.selected = frame.name.id ?? undefined;
      this.page.change({ selected: this.selected, zoom: view.frames.indexOf(frame) });
    };
    this.data = data;
    return (this.view = view);
  }

  draw() {
    if (!this.view) return;
    this.view.area.width = this.drawing.clientWidth;
    this.view.draw();
  }

  /** @param {Sight} sight */
  show({ state: { selected, zoom }, data, matches }) {
    if (!data) return;
    const view = this.view && data === this.data ? this.view : this.fill(data);
    find("#flame output", HTMLOutputElement).value = view.search(matches);
    for (const name of view.names) if (name.id === selected) view.marks.set(name, "selected");
    const zoomed = view.frames[zoom] ?? view.all;
    const isStale = zoomed !== view.zoomed || this.drawing.clientWidth !== view.area.width;
    view.zoomed = zoomed;
    if (isStale) this.draw();
    else view.showMarks();
    if (selected !== this.selected) view.layer.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
    this.selected = selected;
  }
}
