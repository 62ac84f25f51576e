// The selected function's source, with the cost of each line.
/* exported SourceView, addSection */

/** @typedef {{id: number, markup: string}} SourcePart */

/**
 * Adds the element of a view to the page.
 * @param {string} id
 */
function addSection(id) {
  const section = html("section", { id, role: "tabpanel", "aria-labelledby": `tab-${id}`, hidden: "" });
  find("aside", HTMLElement).before(section);
  return section;
}

/** @implements {View} */
class SourceView {
  id = "source";
  title = "Source";
  part = "source";
  listing = html("pre", { tabindex: 0, "aria-label": "Source" });
  /** @type {SourcePart | undefined} */
  data;

  constructor() {
    addSection(this.id).append(this.listing);
  }

  /** @param {Sight} sight */
  show({ data }) {
    if (!data || data === this.data) return;
    this.data = data;
    this.listing.replaceChildren(...copiesOfChildren(markup(data.markup)));
    this.listing.scrollTo(0, 0);
  }
}
