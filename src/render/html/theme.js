// Light and dark. The page follows the system until the button is used, and then remembers the choice.
/* exported startTheme */

const THEME_KEY = "calldot-theme";

function startTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  /** @type {string | null} */
  let chosen = null;
  const isDark = () => (chosen ? chosen === "dark" : prefersDark.matches);
  const show = () => document.documentElement.classList.toggle("dark", isDark());
  withStorage((storage) => (chosen = storage.getItem(THEME_KEY)));
  prefersDark.addEventListener("change", show);
  find("#theme", HTMLElement).addEventListener("click", () => {
    const theme = (chosen = isDark() ? "light" : "dark");
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    show();
  });
  show();
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed page, such as the preview of an attachment, may not store anything.
  }
}
