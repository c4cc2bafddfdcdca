// The legend: which column gives the colours, and which of its groups are kept.
import { about } from "./atlas.js";
import { button, byId, figure, fill, make, tinted } from "./dom.js";
import { currentSearch } from "./focus.js";
import { state, update } from "./state.js";

const chooser = /** @type {HTMLSelectElement} */ (byId("color"));
const groupList = byId("groups");

/** @param {number} column @param {number[]} groups */
function keepOnly(column, groups) {
  update({ only: state.only.with(column, groups) });
}

/** @param {number} group */
function groupEntry(group) {
  const { groups, sizes, colours } = about.columns[state.color];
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
    make("span.figure", figure(sizes[group])),
  );
  entry.title = groups[group];
  entry.setAttribute("aria-pressed", String(isKept));
  entry.classList.toggle("dropped", kept.length > 0 && !isKept);
  return tinted(entry, colours[group]);
}

export function showLegend() {
  chooser.value = String(state.color);
  const column = about.columns[state.color];
  fill(groupList, ...(column?.groups.map((_, group) => groupEntry(group)) ?? []));
  byId("group-hint").hidden = !column;
  byId("ramp-caption").textContent = currentSearch() ? "Use of the word" : "Documents";
  const filters = state.only.map((kept, index) => {
    const { name, groups } = about.columns[index];
    const label = `${name}: ${kept.map((group) => groups[group]).join(", ")}`;
    return (
      kept.length > 0 && button("chip.filter", () => keepOnly(index, []), make("span", label), "×")
    );
  });
  fill(byId("filters"), ...filters);
}

export function setUpLegend() {
  const names = ["topic", ...about.columns.map((column) => column.name)];
  chooser.append(...names.map((name, index) => new Option(name, String(index - 1))));
  chooser.addEventListener("change", () => update({ color: Number(chooser.value) }));
  byId("color-field").hidden = !about.columns.length;
  byId("legend").toggleAttribute("open", innerWidth > (about.color < 0 ? 1100 : 760));
}
