// A table of any length. Only the rows near the window exist, and Tab stops at one of them.
/* exported RowList */

/** Rows made beyond each edge of the window, so that scrolling shows no gap. */
const SPARE_ROWS = 20;

/** @template Item */
class RowList {
  /** @type {Item[]} */
  items = [];
  /** By index. @type {Map<number, HTMLElement>} */
  made = new Map();
  /** The index of the row that Tab stops at. */
  current = 0;
  head = html("tr");
  body = html("tbody");
  table = html("table", {}, html("thead", {}, this.head), this.body);
  /** Its padding stands for the rows that do not exist. */
  sheet = html("div", {}, this.table);
  element = html("div", { class: "scroller rows", tabindex: -1 }, this.sheet);

  /**
   * @param {(item: Item, index: number) => HTMLElement} make
   * @param {(row: HTMLElement, item: Item) => void} decorate Sets what can change while a row exists.
   */
  constructor(make, decorate = () => {}) {
    this.make = make;
    this.decorate = decorate;
    this.element.addEventListener("scroll", () => this.update());
    new ResizeObserver(() => requestAnimationFrame(() => this.update())).observe(this.element);
    this.body.addEventListener("keydown", (event) => this.press(event));
    this.body.addEventListener("focusin", (event) => {
      for (const [index, row] of this.made) if (event.composedPath().includes(row)) this.current = index;
      this.update();
    });
  }

  /**
   * @param {Element[]} headings
   * @param {Item[]} items
   */
  fill(headings, items) {
    // Headings that stay must not be moved, which would take the focus from them.
    const isSame =
      headings.length === this.head.children.length && headings.every((cell) => cell.parentNode === this.head);
    if (!isSame) this.head.replaceChildren(...headings);
    [this.items, this.current, this.element.scrollTop] = [items, 0, 0];
    this.made.clear();
    this.body.replaceChildren();
    setAttributes(this.table, { "aria-rowcount": items.length + 1 });
    this.update();
    return this;
  }

  /** The style sheet fixes it, and the list has none until it is in the page. */
  get rowHeight() {
    return parseFloat(getComputedStyle(this.element).getPropertyValue("--row")) || SPARE_ROWS;
  }

  update(top = this.element.scrollTop) {
    const { rowHeight, items } = this;
    const start = Math.max(Math.min(Math.floor(top / rowHeight), items.length) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil((top + innerHeight) / rowHeight) + SPARE_ROWS, items.length);
    for (const [index, row] of this.made) {
      if (index >= start && index < end) continue;
      row.remove();
      this.made.delete(index);
    }
    const stop = this.current >= start && this.current < end ? this.current : Math.ceil(top / rowHeight);
    for (let index = end - 1; index >= start; index--) {
      const row = this.made.get(index) ?? this.make(items[index], index);
      if (!this.made.has(index)) this.body.insertBefore(row, this.made.get(index + 1) ?? null);
      this.made.set(index, row);
      this.decorate(row, items[index]);
      setAttributes(row, { "aria-rowindex": index + 2 });
      for (const control of row.querySelectorAll("button, input"))
        setAttributes(control, { tabindex: index === stop ? 0 : -1 });
    }
    this.sheet.style.padding = `${start * rowHeight}px 0 ${(items.length - end) * rowHeight}px`;
  }

  /**
   * Scrolls as little as it takes to show a row.
   * @param {number} index
   */
  reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const lowest = (index + 1) * this.rowHeight + this.head.offsetHeight - clientHeight;
    const top = Math.max(Math.min(Math.max(scrollTop, lowest), index * this.rowHeight), 0);
    this.current = index;
    this.update(top);
    this.element.scrollTop = top;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.max(Math.floor(this.element.clientHeight / this.rowHeight) - 2, 1);
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    const step = steps[event.key];
    if (!step || hasModifier(event)) return;
    event.preventDefault();
    const controls = () => [...(this.made.get(this.current)?.querySelectorAll("button, input") ?? [])];
    const column = controls().findIndex((control) => control === event.target);
    this.reveal(Math.min(Math.max(this.current + step, 0), this.items.length - 1));
    const control = controls().at(column);
    if (control instanceof HTMLElement) control.focus({ preventScroll: true });
  }
}
