// The call graph: its boxes, their neighbours, and their way to new places when it is redrawn.
/* exported GraphView */

const MOVE = { duration: 350, easing: "ease-in-out" };
/** @type {Record<string, [number, number] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @implements {View} */
class GraphView {
  id = "graph";
  title = "Call graph";
  part = "graph";
  canvas = find("#graph .canvas", HTMLElement);
  content = find("#graph .content", SVGGElement);
  notice = find("#graph .notice", HTMLElement);
  viewport = new Viewport(this.canvas, this.content);
  /** @type {Graph | undefined} */
  graph;
  /** By function. @type {Map<number, SVGGElement>} */
  boxes = new Map();
  /** @type {{from: number, to: number, element: Element}[]} */
  arrows = [];
  /** The function that was last brought into sight. @type {number | undefined} */
  sought;
  /** Draws the functions that an arrow passes through, if the source can. @type {((vias: [number, number][]) => void) | undefined} */
  expand;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.canvas.addEventListener("click", (event) => {
      if (this.viewport.wasDragged || event.detail > 1) return;
      const via = this.arrows.find(({ element }) => element.matches(".via") && event.composedPath().includes(element));
      if (via) this.expand?.([[via.from, via.to]]);
      else page.change({ selected: functionAt(event.target) });
    });
    this.content.addEventListener("keydown", (event) => this.press(event));
    // Chromium would make a tab stop of an SVG element that listened for this.
    this.canvas.addEventListener("focusin", ({ target }) => {
      if (!(target instanceof SVGGElement)) return;
      this.makeTabStop(target);
      if (target.matches(":focus-visible")) this.viewport.reveal(target);
    });
    new ResizeObserver(() => this.viewport.isMoved || this.open()).observe(this.canvas);
  }

  /** Opens on the selection, or else on the answer. */
  open() {
    if (!this.canvas.clientWidth) return;
    const subjects = [this.sought, this.graph?.answer, ...this.boxes.keys()];
    this.viewport.open(subjects.map((id) => this.boxes.get(id ?? NaN)).find(Boolean));
  }

  /** @param {Graph} graph */
  draw(graph) {
    const earlier = new Map([...this.boxes].map(([id, box]) => [id, box.getBoundingClientRect()]));
    const hadFocus = this.content.contains(document.activeElement);
    this.graph = graph;
    this.content.replaceChildren(...copiesOfChildren(graph.drawing));
    find("#graph footer", HTMLElement).replaceChildren(...copiesOfChildren(graph.caption));
    this.boxes = new Map(graph.nodes.map((id, index) => [id, find(`#node${index}`, SVGGElement)]));
    for (const [id, box] of this.boxes) setAttributes(box, { tabindex: -1, role: "button", "data-fn": id });
    this.arrows = [...this.content.querySelectorAll(".edge")].map((element) => {
      const [from, to] = ["data-from", "data-to"].map((end) => graph.nodes[Number(element.getAttribute(end))]);
      return { from, to, element };
    });
    if (this.expand) this.markVias(graph);
    this.open();
    const first = this.boxes.get(this.sought ?? NaN) ?? this.boxes.get(graph.answer ?? graph.nodes[0]);
    if (first) this.makeTabStop(first);
    if (hadFocus) first?.focus();
    if (earlier.size && !matchMedia("(prefers-reduced-motion)").matches) this.moveFrom(earlier);
  }

  /** @param {Graph} graph */
  markVias({ vias }) {
    const ends = new Set(vias.map(String));
    for (const { from, to, element } of this.arrows) {
      const line = element.querySelector("path[stroke-dasharray]");
      if (!line || !ends.has(String([from, to]))) continue;
      element.classList.add("via");
      element.querySelector("title")?.append("\nClick to draw them");
      // A thin, dashed line is hard to hit.
      element.append(svg("path", { class: "grip", d: line.getAttribute("d") ?? "" }));
    }
  }

  /**
   * Boxes that stay travel from where they were, so that the eye can follow. All else fades in.
   * @param {Map<number, DOMRect>} earlier
   */
  moveFrom(earlier) {
    const { scale } = this.viewport.at;
    const places = [...this.boxes].map(([id, box]) => ({
      box,
      from: earlier.get(id),
      to: box.getBoundingClientRect(),
    }));
    const fadeIn = (/** @type {Element} */ element) =>
      element.animate(
        [0, 0.5].map((offset) => ({ opacity: 0, offset })),
        MOVE,
      );
    for (const { box, from, to } of places) {
      if (!from?.width) {
        fadeIn(box);
        continue;
      }
      const right = (from.left + from.right - to.left - to.right) / 2 / scale;
      const down = (from.top + from.bottom - to.top - to.bottom) / 2 / scale;
      box.animate({ transform: [`translate(${right}px, ${down}px)`, "none"] }, MOVE);
    }
    for (const { element } of this.arrows) fadeIn(element);
  }

  /**
   * Tab stops at one box, and the arrow keys lead to the others.
   * @param {Element} box
   */
  makeTabStop(box) {
    this.content.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    box.setAttribute("tabindex", "0");
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const direction = DIRECTIONS[event.key];
    if (!(event.target instanceof SVGGElement) || hasModifier(event)) return;
    if (direction) this.nearest(event.target, direction)?.focus();
    else if (event.key === "Enter" || event.key === " ") this.page.change({ selected: functionAt(event.target) });
    else return;
    event.preventDefault();
  }

  /**
   * @param {SVGGElement} start
   * @param {[number, number]} direction
   */
  nearest(start, [right, down]) {
    // The boxes of a row differ in height, and their tops are level.
    const topOf = (/** @type {SVGGElement} */ box) => {
      const { x, y, width } = box.getBBox();
      return { x: x + width / 2, y };
    };
    const from = topOf(start);
    const distance = (/** @type {SVGGElement} */ box) => {
      const to = topOf(box);
      const [x, y] = [to.x - from.x, to.y - from.y];
      const [ahead, aside] = [x * right + y * down, Math.abs(x * down + y * right)];
      // Sideways it keeps to the row, and up or down it prefers the next one.
      return ahead > 1 ? ahead + aside * (down ? 0.3 : 3) : Infinity;
    };
    const ahead = [...this.boxes.values()].filter((box) => distance(box) < Infinity);
    return ahead.sort((a, b) => distance(a) - distance(b)).at(0);
  }

  /** @param {Sight} sight */
  show({ state: { selected }, graph, fn, matches }) {
    if (!graph) return;
    const sought = selected ?? graph.nodes.find((id) => matches?.has(id));
    const isNewlySought = sought !== this.sought;
    this.sought = sought;
    if (graph !== this.graph) this.draw(graph);
    this.light(selected, fn, matches);
    const box = this.boxes.get(sought ?? NaN);
    if (box && isNewlySought) {
      this.makeTabStop(box);
      this.viewport.reveal(box);
    }
    this.explain(box ? undefined : fn);
  }

  /**
   * @param {number | undefined} selected
   * @param {Fn | undefined} fn
   * @param {Set<number> | undefined} matches
   */
  light(selected, fn, matches) {
    const touching = new Set(this.arrows.filter(({ from, to }) => from === selected || to === selected));
    // A function that was pruned has no arrows here, but its callers and callees may have boxes.
    const relatives = fn ? [...fn.callers, ...fn.callees].map((row) => row.fn.id) : [];
    const near = new Set([selected, ...relatives, ...[...touching].flatMap(({ from, to }) => [from, to])]);
    for (const [id, box] of this.boxes) {
      const isMatch = matches?.has(id) ?? false;
      box.classList.toggle("selected", id === selected);
      box.classList.toggle("match", isMatch);
      box.classList.toggle("lit", selected === undefined ? isMatch : near.has(id));
    }
    for (const arrow of this.arrows) arrow.element.classList.toggle("lit", touching.has(arrow));
    // All of a focused graph is about its focus.
    const isFocus = selected === this.graph?.focus;
    this.content.classList.toggle("dimmed", !isFocus && this.content.querySelector(".lit") !== null);
  }

  /** @param {Fn | undefined} missing A selected function that has no box. */
  explain(missing) {
    this.notice.hidden = !missing;
    if (!missing) return;
    const offers = this.page.actions.buttons(missing, ["Focus", "Draw it here"]);
    this.notice.replaceChildren(html("span", {}, html("b", {}, missing.brief), " is not drawn here."), ...offers);
  }
}
