// The options in force, each as a chip that removes it.
/* exported Chips */

/** More values of one option than this share a chip. */
const MOST_CHIPS = 3;

class Chips {
  element = find("#chips", HTMLElement);
  /** @type {(state: State) => boolean} */
  isShown = () => true;
  /** What it was last made for. */
  shown = "";

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /**
   * @param {string} name
   * @param {string} text
   * @param {string[]} values
   */
  chip(name, text, values) {
    const remove = () => {
      const rest = this.page.state.options.filter((option) => option[0] !== name || !values.includes(option[1]));
      // A depth counts from the focus.
      this.page.change({ options: name === "focus" ? without(rest, "depth") : rest });
    };
    const chip = button("", remove, { class: "chip", title: `Remove ${name} ${values.join(", ")}`.trim() });
    chip.append(
      html("span", { class: "soft" }, name),
      text && html("b", {}, html("bdi", {}, text)),
      html("i", {}, "×"),
    );
    return chip;
  }

  /** @param {Sight} sight */
  show({ state }) {
    const options = this.isShown(state) ? state.options : [];
    if (JSON.stringify(options) === this.shown) return;
    this.shown = JSON.stringify(options);
    const chips = [...new Set(options.map(([name]) => name))].flatMap((name) => {
      const values = options.filter((option) => option[0] === name).map(([, value]) => value);
      if (values.length > MOST_CHIPS) return [this.chip(name, `${values[0]} and ${values.length - 1} more`, values)];
      return values.map((value) => this.chip(name, value, [value]));
    });
    const hadFocus = this.element.contains(document.activeElement);
    this.element.replaceChildren(...chips);
    if (hadFocus) (chips[0] ?? find("[aria-selected=true]", HTMLElement)).focus();
  }
}
