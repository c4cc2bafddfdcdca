// The reader's moves, whether made on the map or in the panel.
import { about } from "./atlas.js";
import { flyTo, viewOf } from "./camera.js";
import { currentExplanation, currentSearch, finishSearch } from "./focus.js";
import { state, view } from "./state.js";
import { update } from "./steps.js";
import { currentTopics } from "./topics.js";
import { cornerOf, HEIGHT, middleOf, WINDOW_HEIGHT, windowAt } from "./torus.js";

/** The view that shows an open document's windows, else every island, else every topic. */
export function homeView() {
  const windows = currentExplanation()?.map(({ position }) => middleOf(windowAt(position)));
  if (windows?.length) return viewOf(windows, 1.5 * Math.max(...about.window));
  const peaks = currentSearch()?.islands.map((island) => cornerOf(island.peak));
  return viewOf(peaks?.length ? peaks : currentTopics().list);
}

/** @param {import("./torus.js").Place} middle */
export function flyToWindow({ x, y }) {
  flyTo(x, y, HEIGHT / WINDOW_HEIGHT / 2.5);
}

export function flyToWhole() {
  const { x, y } = viewOf(currentTopics().list);
  flyTo(x, y, 1);
}

/** @param {number} column @param {number[]} groups */
export function keepOnly(column, groups) {
  // Islands are cut afresh for other documents, so the chosen one's number would mislead.
  const select = state.select.startsWith("island") ? "" : state.select;
  update({ only: state.only.with(column, groups), select });
}

export function flyHome() {
  const { x, y, zoom } = homeView();
  flyTo(x, y, zoom);
}

/** @param {string} query */
export async function searchFor(query) {
  update({ query: query.trim(), select: "", document: -1 });
  await finishSearch();
  if (state.query === query.trim() && currentSearch()) flyHome();
}

/** @param {string} select As in the state. Anything but a part of its results ends the search. */
export function choose(select) {
  update({ select, document: -1, query: /^(island|elsewhere)/.test(select) ? state.query : "" });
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
