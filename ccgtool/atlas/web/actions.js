// The reader's moves, whether made on the map or in the panel.
import { about } from "./atlas.js";
import { flyTo, viewOf } from "./camera.js";
import { currentExplanation, currentSearch } from "./focus.js";
import { state, update, view } from "./state.js";
import { cornerOf, middleOf, windowAt } from "./torus.js";

/** The view that shows an open document's windows, else every island, else every topic. */
export function homeView() {
  const windows = currentExplanation()?.map(({ position }) => middleOf(windowAt(position)));
  if (windows?.length) return viewOf(windows, 1.5 * Math.max(...about.window));
  const peaks = currentSearch()?.islands.map((island) => cornerOf(island.peak));
  return viewOf(peaks?.length ? peaks : about.topics);
}

export function flyHome() {
  const { x, y, zoom } = homeView();
  flyTo(x, y, zoom);
}

/** @param {string} query */
export function searchFor(query) {
  update({ query: query.trim(), select: "", document: -1 });
  if (currentSearch()) flyHome();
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
  if (currentExplanation()?.length) flyHome();
}

/** Leaves the document, else the selection, else the search. */
export function stepBack() {
  if (state.document >= 0) update({ document: -1 });
  else if (state.select) update({ select: "" });
  else if (state.query) update({ query: "" });
}
