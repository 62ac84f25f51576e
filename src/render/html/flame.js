// The report's flame graph. Its root is at the top, where scrolling starts.
/* exported FlameTab */

const FLAME_HINT = "Click a frame to zoom in and select its function";

class FlameTab {
  drawing = find("#flame svg", SVGSVGElement);
  scroller = find("#flame .scroller", HTMLElement);
  /** @type {Fn | undefined} */
  selected;

  /**
   * @param {Model} model
   * @param {(fn: Fn | undefined) => void} select
   */
  constructor(model, select) {
    const area = { left: 0, top: 0, width: 0, rows: 0, rowHeight: 18, fontSize: 12, inverted: true };
    const view = (this.view = new FlameView(find("#flame .frames", SVGGElement), model.flame, area));
    const [details, reset] = [find("#flame .details", HTMLElement), find("#reset", HTMLElement)];
    view.onPoint = (frame) => details.replaceChildren(...(frame ? FlameView.details(frame) : [FLAME_HINT]));
    view.onDraw = (rows) => {
      reset.hidden = view.zoomed === view.all;
      setAttributes(this.drawing, { height: rows * area.rowHeight });
    };
    view.onZoom = ({ name }) => select(name.id === null ? undefined : model.byId[name.id]);
    reset.addEventListener("click", () => view.choose(view.all));
    // Drawing changes the height, and a change to what is observed has to wait for the next frame.
    const refit = () => this.scroller.clientWidth && this.drawing.clientWidth !== area.width && this.draw();
    new ResizeObserver(() => requestAnimationFrame(refit)).observe(this.scroller);
  }

  draw() {
    this.view.area.width = this.drawing.clientWidth;
    this.view.draw();
  }

  /**
   * @param {State} state
   * @param {NameTest | undefined} matches
   */
  show({ selected }, matches) {
    const { view } = this;
    find("#flame output", HTMLOutputElement).value = view.search(matches);
    const name = view.names.find(({ id }) => id === selected?.id);
    if (name) view.marks.set(name, "selected");
    // A function that was selected elsewhere may lie outside the zoom. A search keeps the zoom.
    const isFromElsewhere = selected !== this.selected && name !== view.zoomed.name;
    this.selected = selected;
    const zoomed = isFromElsewhere && (selected || !matches) ? view.all : view.zoomed;
    const isStale = zoomed !== view.zoomed || this.drawing.clientWidth !== view.area.width;
    view.zoomed = zoomed;
    if (isStale) this.draw();
    else view.showMarks();
    if (isFromElsewhere) view.layer.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }
}
