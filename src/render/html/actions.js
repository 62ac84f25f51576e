// What can be done with a function, from the panel, a key, or the menu of any box, frame or row.
/* exported Actions, functionAt */

/**
 * @typedef {object} Action
 * @property {string} title
 * @property {string} hint
 * @property {string} [key] Its key, which also gives it a place in the panel.
 * @property {(fn: Fn) => boolean} [isOffered]
 * @property {(fn: Fn) => void} run
 */

/**
 * The id of the function that an element stands for.
 * @param {EventTarget | null} target
 */
function functionAt(target) {
  const holder = target instanceof Element && target.closest("[data-fn]");
  return holder ? Number(holder.getAttribute("data-fn")) : undefined;
}

class Actions {
  menu = find("#menu", HTMLElement);
  /** @type {Action[]} */
  all = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    addEventListener("contextmenu", (event) => {
      const fn = page.model?.byId.get(functionAt(event.target) ?? NaN);
      if (!fn || !this.offered(fn).length) return;
      event.preventDefault();
      this.openMenu(fn, event);
    });
    // The first click selected the function, and may have put something else under the pointer.
    addEventListener("dblclick", ({ target }) => {
      const isOnFunction = target instanceof Element && target.closest(".canvas, .frames, aside, [data-fn]");
      if (isOnFunction && this.wasPressOnFunction) this.press("f");
    });
    addEventListener("mousedown", (event) => {
      if (event.detail === 1) this.wasPressOnFunction = functionAt(event.target) !== undefined;
      if (!event.composedPath().includes(this.menu)) this.menu.hidden = true;
    });
    this.menu.addEventListener("click", () => (this.menu.hidden = true));
    this.menu.addEventListener("keydown", (event) => this.pressInMenu(event));
  }

  /** @param {Fn} fn */
  offered(fn) {
    return this.all.filter((action) => action.isOffered?.(fn) ?? true);
  }

  /**
   * @param {Fn} fn
   * @param {string[]} [titles] The default is the actions that have a key.
   */
  buttons(fn, titles) {
    return this.offered(fn)
      .filter(({ title, key }) => titles?.includes(title) ?? key)
      .map(({ title, hint, key, run }) =>
        button(title, () => run(fn), {
          class: "tool",
          title: key ? `${hint} (${key})` : hint,
          "aria-keyshortcuts": key,
        }),
      );
  }

  /**
   * Does to the selected function what a key stands for, and says whether there was such a thing.
   * @param {string} key
   */
  press(key) {
    const fn = this.page.model?.byId.get(this.page.state.selected ?? NaN);
    const action = fn && this.offered(fn).find((action) => action.key === key);
    if (fn) action?.run(fn);
    return Boolean(action);
  }

  /**
   * @param {Fn} fn
   * @param {MouseEvent} event
   */
  openMenu(fn, { clientX, clientY }) {
    const items = this.offered(fn).map(({ title, hint, run }) => {
      const item = button(title, () => run(fn), { role: "menuitem" });
      item.append(html("span", { class: "soft" }, hint));
      return item;
    });
    this.opener = document.activeElement;
    this.menu.replaceChildren(html("b", {}, fn.brief), ...items);
    this.menu.hidden = false;
    this.menu.style.left = `${Math.max(Math.min(clientX, innerWidth - this.menu.offsetWidth), 0)}px`;
    this.menu.style.top = `${Math.max(Math.min(clientY, innerHeight - this.menu.offsetHeight), 0)}px`;
    items[0].focus();
  }

  /** @param {KeyboardEvent} event */
  pressInMenu(event) {
    const items = [...this.menu.querySelectorAll("button")];
    const step = Number(event.key === "ArrowDown") - Number(event.key === "ArrowUp");
    if (step) {
      items.at((items.findIndex((item) => item === event.target) + step) % items.length)?.focus();
    } else if (event.key === "Escape" || event.key === "Tab") {
      this.menu.hidden = true;
      if (this.opener instanceof HTMLElement || this.opener instanceof SVGElement) this.opener.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}
