// The call graph: panning, zooming, and lighting up a function's neighbours.
/* exported GraphView */

const SCALES = { least: 0.02, most: 4, fitted: 1.15, legible: 0.7, comfortable: 0.95 };
const ZOOM_STEP = 1.3;
const PAN_STEP = 80;
/** A press that moves fewer pixels than this is a click. */
const DRAG_SLOP = 4;
const GRAPH_PADDING = 16;

class GraphView {
  /** The graph's place on the canvas, in pixels. */
  at = { x: 0, y: 0, scale: 1 };
  /** Until the reader moves it, the graph follows the size of the window. */
  isMoved = false;
  canvas = find("#graph .canvas", HTMLElement);
  drawing = find("#graph .canvas svg", SVGSVGElement);
  content = find("#graph .content", SVGGElement);

  /**
   * @param {Model} model
   * @param {(fn: Fn | undefined) => void} select
   */
  constructor(model, select) {
    this.model = model;
    this.nodes = model.nodes.map((fn, index) => ({ fn, element: find(`#node${index}`, SVGGElement) }));
    this.edges = [...this.drawing.querySelectorAll(".edge")].map((element) => {
      const [from, to] = ["data-from", "data-to"].map((end) => model.nodes[Number(element.getAttribute(end))]);
      return { from, to, element };
    });
    for (const { element } of this.nodes) setAttributes(element, { tabindex: 0, role: "button" });

    const functionAt = (/** @type {EventTarget | null} */ target) =>
      this.nodes.find(({ element }) => target instanceof Node && element.contains(target))?.fn;
    this.followPointers((target) => select(functionAt(target)));
    this.canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    this.canvas.addEventListener("focusin", ({ target }) => {
      if (target instanceof SVGGElement && target.matches(":focus-visible")) this.reveal(target);
    });
    this.canvas.addEventListener("keydown", (event) => this.press(event, () => select(functionAt(event.target))));
    find("#zoom-in", HTMLElement).addEventListener("click", () => this.zoom(ZOOM_STEP));
    find("#zoom-out", HTMLElement).addEventListener("click", () => this.zoom(1 / ZOOM_STEP));
    find("#fit", HTMLElement).addEventListener("click", () => this.fit());
    new ResizeObserver(() => this.isMoved || this.start()).observe(this.canvas);
  }

  /** @param {{x: number, y: number, scale: number}} at */
  place(at) {
    this.at = at;
    this.isMoved = true;
    setAttributes(this.content, { transform: `translate(${at.x} ${at.y}) scale(${at.scale})` });
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.place({ ...this.at, x: this.at.x + right, y: this.at.y + down });
  }

  /**
   * Keeps the canvas's point at `x`, `y` where it is.
   * @param {number} factor
   */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const scale = Math.min(Math.max(this.at.scale * factor, SCALES.least), SCALES.most);
    const growth = scale / this.at.scale;
    this.place({ x: x - (x - this.at.x) * growth, y: y - (y - this.at.y) * growth, scale });
  }

  /** Shows the whole graph or, where that would take a scale under `least`, its top. */
  fit(least = SCALES.least) {
    const box = this.content.getBBox();
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    const [across, down] = [(width - 2 * GRAPH_PADDING) / box.width, (height - 2 * GRAPH_PADDING) / box.height];
    const scale = Math.min(Math.max(down, least), Math.max(across, SCALES.least), SCALES.fitted);
    const top = Math.max((height - scale * box.height) / 2, GRAPH_PADDING);
    this.place({ x: (width - scale * box.width) / 2 - scale * box.x, y: top - scale * box.y, scale });
  }

  /** The first sight: the whole graph if that is legible, and else its top. */
  start() {
    if (!this.canvas.clientWidth) return;
    this.fit();
    if (this.at.scale < SCALES.legible) this.fit(SCALES.comfortable);
    const selected = this.drawing.querySelector(".selected");
    if (selected) this.reveal(selected);
    this.isMoved = false;
  }

  /**
   * Centres a node that is out of sight.
   * @param {Element} node
   */
  reveal(node) {
    const [box, view] = [node.getBoundingClientRect(), this.canvas.getBoundingClientRect()];
    const right = box.right < view.left + GRAPH_PADDING || box.left > view.right - GRAPH_PADDING;
    const down = box.bottom < view.top + GRAPH_PADDING || box.top > view.bottom - GRAPH_PADDING;
    if (!right && !down) return;
    this.pan(
      right ? (view.left + view.right - box.left - box.right) / 2 : 0,
      down ? (view.top + view.bottom - box.top - box.bottom) / 2 : 0,
    );
  }

  /**
   * One pointer drags, and two pinch.
   * @param {(target: EventTarget | null) => void} click
   */
  followPointers(click) {
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    let travelled = 0;
    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, event);
      travelled = 0;
    });
    addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      const other = [...pointers.values()].find((pointer) => pointer !== last);
      pointers.set(event.pointerId, event);
      travelled += Math.hypot(event.x - last.x, event.y - last.y);
      if (!other) return this.pan(event.x - last.x, event.y - last.y);
      const span = (/** @type {PointerEvent} */ end) => Math.max(Math.hypot(end.x - other.x, end.y - other.y), 1);
      const view = this.canvas.getBoundingClientRect();
      this.zoom(span(event) / span(last), other.x - view.x, other.y - view.y);
    });
    addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
    addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    this.canvas.addEventListener("click", (event) => travelled < DRAG_SLOP && click(event.target));
  }

  /**
   * The wheel scrolls, and zooms with Ctrl, which is also how browsers report a pinch on a touchpad.
   * @param {WheelEvent} event
   */
  turnWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    if (!event.ctrlKey && !event.metaKey) return this.pan(-pixels * event.deltaX, -pixels * event.deltaY);
    const view = this.canvas.getBoundingClientRect();
    const steps = Math.min(Math.max((-pixels * event.deltaY) / 30, -1), 1);
    this.zoom(ZOOM_STEP ** steps, event.x - view.x, event.y - view.y);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {() => void} choose
   */
  press(event, choose) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => this.pan(PAN_STEP, 0),
      ArrowRight: () => this.pan(-PAN_STEP, 0),
      ArrowUp: () => this.pan(0, PAN_STEP),
      ArrowDown: () => this.pan(0, -PAN_STEP),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      0: () => this.fit(),
      Enter: choose,
      " ": choose,
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /**
   * @param {State} state
   * @param {NameTest | undefined} matches
   */
  show({ selected }, matches) {
    const touching = this.edges.filter(({ from, to }) => from === selected || to === selected);
    // A function that was pruned has no edges here, but its callers and callees may have nodes.
    const relatives = selected ? [...selected.callers, ...selected.callees].map(({ fn }) => fn) : [];
    const near = new Set([selected, ...relatives, ...touching.flatMap(({ from, to }) => [from, to])]);
    for (const { fn, element } of this.nodes) {
      const isMatch = matches?.(fn.name) ?? false;
      element.classList.toggle("selected", fn === selected);
      element.classList.toggle("match", isMatch);
      element.classList.toggle("lit", selected ? near.has(fn) : isMatch);
    }
    for (const edge of this.edges) edge.element.classList.toggle("lit", touching.includes(edge));
    this.drawing.classList.toggle("dimmed", this.drawing.querySelector(".lit") !== null);
    const sought = this.drawing.querySelector(".selected") ?? (selected ? null : this.drawing.querySelector(".match"));
    if (sought) this.reveal(sought);
  }
}
