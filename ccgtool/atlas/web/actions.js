// The reader's moves, whether made on the map or in the panel.
import { about } from "./atlas.js";
import { flyTo, showWhole } from "./camera.js";
import { currentExplanation, currentSearch } from "./focus.js";
import { state, update, view } from "./state.js";
import { cornerOf, middleOf, windowAt } from "./torus.js";

/** What the whole map should keep away from its edges. */
export function landmarks() {
  const windows = currentExplanation()?.map(({ position }) => middleOf(windowAt(position)));
  const places = windows ?? currentSearch()?.islands.map((island) => cornerOf(island.peak));
  return places?.length ? places : about.topics;
}

/** @param {string} query */
export function searchFor(query) {
  update({ query: query.trim(), select: "", document: -1 });
  if (currentSearch()) showWhole(landmarks());
}

/** @param {string} select As in the state. Anything but an island ends the search. */
export function choose(select) {
  update({ select, document: -1, query: select.startsWith("island") ? state.query : "" });
}

/** @param {string} select @param {import("./torus.js").Place} place */
export function visit(select, { x, y }) {
  choose(select);
  flyTo(x, y, Math.max(view.zoom, 2.1));
}

/** @param {number} row */
export function openDocument(row) {
  update({ document: row });
  if (currentExplanation()?.length) showWhole(landmarks());
}

/** Leaves the document, else the selection, else the search. */
export function stepBack() {
  if (state.document >= 0) update({ document: -1 });
  else if (state.select) update({ select: "" });
  else if (state.query) update({ query: "" });
}
