// Panning and zooming a drawing.
/* exported Viewport */

const SCALES = { least: 0.02, most: 4, fitted: 1.15, legible: 0.8, comfortable: 0.95 };
const ZOOM_STEP = 1.3;
const PAN_STEP = 80;
/** A press that moves fewer pixels than this is a click. */
const DRAG_SLOP = 4;
const GRAPH_PADDING = 16;

class Viewport {
  /** The drawing's place on the canvas, in pixels. */
  at = { x: 0, y: 0, scale: 1 };
  /** Whether the reader has moved it since it was opened. */
  isMoved = false;
  /** How far the last press travelled, in pixels. */
  travelled = 0;

  /**
   * @param {HTMLElement} canvas
   * @param {SVGGElement} content
   */
  constructor(canvas, content) {
    this.canvas = canvas;
    this.content = content;
    this.followPointers();
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => event.defaultPrevented || this.press(event));
    find("#zoom-in", HTMLElement).addEventListener("click", () => this.zoom(ZOOM_STEP));
    find("#zoom-out", HTMLElement).addEventListener("click", () => this.zoom(1 / ZOOM_STEP));
    find("#fit", HTMLElement).addEventListener("click", () => this.fit());
  }

  get wasDragged() {
    return this.travelled >= DRAG_SLOP;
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

  /** The scale at which all of the drawing shows. */
  fittingScale() {
    const box = this.content.getBBox();
    const across = (this.canvas.clientWidth - 2 * GRAPH_PADDING) / box.width;
    const down = (this.canvas.clientHeight - 2 * GRAPH_PADDING) / box.height;
    return Math.max(Math.min(across, down, SCALES.fitted), SCALES.least);
  }

  fit() {
    this.centre(this.content, this.fittingScale());
  }

  /**
   * The first sight: all of the drawing if that is legible, and else what lies around `subject`.
   * @param {SVGGraphicsElement | undefined} subject
   */
  open(subject) {
    const fitting = this.fittingScale();
    if (fitting >= SCALES.legible || !subject) this.fit();
    else this.centre(subject, SCALES.comfortable);
    this.isMoved = false;
  }

  /**
   * Brings `subject` as near to the middle as it can come without showing blank space beyond the drawing.
   * @param {SVGGraphicsElement} subject
   * @param {number} scale
   */
  centre(subject, scale) {
    const [all, box] = [this.content.getBBox(), subject.getBBox()];
    /** @type {(room: number, start: "x" | "y", size: "width" | "height") => number} */
    const offset = (room, start, size) => {
      const centring = (/** @type {DOMRect} */ rect) => room / 2 - scale * (rect[start] + rect[size] / 2);
      const slack = Math.max((scale * all[size] - room) / 2 + GRAPH_PADDING, 0);
      return Math.min(Math.max(centring(box), centring(all) - slack), centring(all) + slack);
    };
    const { clientWidth, clientHeight } = this.canvas;
    this.place({ x: offset(clientWidth, "x", "width"), y: offset(clientHeight, "y", "height"), scale });
  }

  /**
   * Centres a box that is out of sight.
   * @param {SVGGraphicsElement} subject
   */
  reveal(subject) {
    const { x, y } = this.onCanvas(subject);
    const isInSight = x > 0 && x < this.canvas.clientWidth && y > 0 && y < this.canvas.clientHeight;
    if (!isInSight) this.centre(subject, this.at.scale);
  }

  /**
   * Where the middle of a box is.
   * @param {SVGGraphicsElement} subject
   */
  onCanvas(subject) {
    const [box, { x, y, scale }] = [subject.getBBox(), this.at];
    return { x: x + scale * (box.x + box.width / 2), y: y + scale * (box.y + box.height / 2) };
  }

  /** One pointer drags, and two pinch. */
  followPointers() {
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    this.canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, event);
      this.travelled = 0;
    });
    addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      const other = [...pointers.values()].find((pointer) => pointer !== last);
      pointers.set(event.pointerId, event);
      this.travelled += Math.hypot(event.x - last.x, event.y - last.y);
      if (!other) return this.pan(event.x - last.x, event.y - last.y);
      const span = (/** @type {PointerEvent} */ end) => Math.max(Math.hypot(end.x - other.x, end.y - other.y), 1);
      const view = this.canvas.getBoundingClientRect();
      this.zoom(span(event) / span(last), other.x - view.x, other.y - view.y);
    });
    addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
    addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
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

  /** @param {KeyboardEvent} event */
  press(event) {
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
    };
    const action = actions[event.key];
    if (!action || hasModifier(event)) return;
    event.preventDefault();
    action();
  }
}
