// The controls of a flame graph that is a file of its own.

const BAR_HEIGHT = 32;
const HINT = "Click a frame to zoom";

/** @param {{flame: FlameData, area: Area, nameType: string}} data */
function startStandalone({ flame, area, nameType }) {
  const page = find("svg", SVGSVGElement);
  const view = new FlameView(find(".frames", SVGGElement), flame, area);
  const details = html("span", { class: "details", "aria-live": "polite" }, HINT);
  const matched = html("output");
  const reset = html("button", { hidden: "" }, "Reset zoom");
  const input = html("input", { type: "search", placeholder: "Search (Ctrl-F)", "aria-label": "Search" });
  const { width, height } = page.viewBox.baseVal;
  const bar = svg(
    "foreignObject",
    { width, height: BAR_HEIGHT },
    html("div", { class: "bar" }, details, matched, reset, input),
  );
  page.append(bar);

  // Flame graphs are often taller than the window, so the bar follows its lower edge.
  const placeBar = () => {
    const edge = new DOMPoint(0, visualViewport?.height ?? innerHeight).matrixTransform(page.getScreenCTM()?.inverse());
    setAttributes(bar, { y: Math.min(edge.y, height) - BAR_HEIGHT });
  };
  const search = () => {
    const matches = matcher(
      input.value,
      flame.names.map((name) => name.spellings[0]),
    );
    matched.value = view.search(input.value ? matches : undefined);
    view.showMarks();
  };

  view.onPoint = (frame) => details.replaceChildren(...(frame ? [nameType, ...FlameView.details(frame)] : [HINT]));
  view.onDraw = () => (reset.hidden = view.zoomed === view.all);
  reset.addEventListener("click", () => view.choose(view.all));
  input.addEventListener("input", search);
  addEventListener("scroll", placeBar);
  addEventListener("resize", placeBar);
  addEventListener("keydown", (event) => {
    if (isSearchKey(event)) {
      event.preventDefault();
      input.focus({ preventScroll: true });
      input.select();
    } else if (event.key === "Escape" && input.value) {
      input.value = "";
      search();
    } else if (event.key === "Escape") {
      view.choose(view.all);
    }
  });

  placeBar();
  input.value = new URLSearchParams(location.search).get("s") ?? "";
  if (input.value) search();
}

startStandalone(readData());
