// The legend: which column gives the colours, and which of its groups are kept.
import { keepOnly } from "./actions.js";
import { about } from "./atlas.js";
import { documents } from "./documents.js";
import { button, byId, counted, figure, fill, make, tinted } from "./dom.js";
import { allowedRows, filterNames, isFiltered, sizesOnOffer } from "./filters.js";
import { currentMatches, currentSearch } from "./focus.js";
import { colourColumn, link, state } from "./state.js";
import { update } from "./steps.js";

const chooser = /** @type {HTMLSelectElement} */ (byId("color"));
const groupList = byId("groups");

/** @param {number} group @param {number} size */
function groupEntry(group, size) {
  const { groups, colours } = about.columns[state.color];
  const kept = state.only[state.color];
  const isKept = kept.includes(group);
  const toggle = () => {
    keepOnly(state.color, isKept ? kept.filter((it) => it !== group) : [...kept, group]);
    /** @type {HTMLElement} */ (groupList.children[group]).focus();
  };
  const name = make("span.name", groups[group]);
  const entry = button(
    "entry",
    toggle,
    make("span.swatch"),
    name,
    make("span.figure", figure(size)),
  );
  entry.title = groups[group];
  entry.setAttribute("aria-pressed", String(isKept));
  entry.classList.toggle("dropped", kept.length > 0 && !isKept);
  return tinted(entry, colourColumn() < 0 ? about.grey : colours[group]);
}

export function showLegend() {
  chooser.value = String(state.color);
  const column = about.columns[state.color];
  const sizes = column ? sizesOnOffer(state.color, currentMatches()) : [];
  fill(groupList, ...sizes.map((size, group) => groupEntry(group, size)));
  byId("group-hint").textContent = `${counted(sizes.length, "group")}. Click to filter.`;
  byId("group-hint").hidden = !column;
  byId("ramp-caption").textContent = currentSearch() ? "Use of the word" : "Documents";
  const filters = filterNames().map(
    (name, index) =>
      name && button("chip.filter", () => keepOnly(index, []), make("span", name), "×"),
  );
  fill(byId("filters"), ...filters);
  const all = counted(about.count, "document");
  const some = documents
    ? `${figure(allowedRows().length)} of ${all}`
    : `${all}; filters change only the shading`;
  const missing =
    link.missing.length > 0 && make("strong", ` This map lacks ${link.missing.join(" and ")}.`);
  fill(byId("in-play"), isFiltered() ? some : all, missing);
}

export function setUpLegend() {
  const names = ["topic", ...about.columns.map((column) => column.name)];
  chooser.append(...names.map((name, index) => new Option(name, String(index - 1))));
  chooser.addEventListener("change", () => update({ color: Number(chooser.value) }));
  byId("color-field").hidden = !about.columns.length;
  byId("legend").toggleAttribute("open", innerWidth > (about.color < 0 ? 1100 : 760));
}
