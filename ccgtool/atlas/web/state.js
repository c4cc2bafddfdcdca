// What the reader is looking at. It lives in the URL's fragment, so a view can be passed on.
import { about } from "./atlas.js";

const opening = () => ({
  query: about.opening.query,
  /** "", "all", "topic:N", "island:N" (both from 1) or "box:X,Y,WIDTH,HEIGHT". */
  select: "",
  /** The open document's row, or -1. */
  document: about.opening.document,
  /** The column to colour by, or -1. */
  color: about.color,
  /** For each column, the groups to keep; none means all. @type {number[][]} */
  only: about.columns.map(() => []),
  /** "light", "dark", or "" for the system's. */
  theme: "",
});

/** @typedef {ReturnType<typeof opening>} State */

export const state = opening();
/** The place in the middle, and the zoom as a multiple of the one that shows the whole grid. */
export const view = { x: 0, y: 0, zoom: 1 };

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/** @param {Partial<State>} changes */
export function update(changes) {
  Object.assign(state, changes);
  const isStep = ["query", "select", "document"].some((key) => key in changes);
  writeFragment(isStep);
  for (const listener of listeners) listener();
}

/** @param {boolean} isStep Whether the browser's Back should undo it. */
export function writeFragment(isStep) {
  const fields = new URLSearchParams();
  fields.set("view", [view.x, view.y, view.zoom].map((value) => +value.toFixed(2)).join(","));
  if (state.query) fields.set("q", state.query);
  if (state.select) fields.set("select", state.select);
  if (state.document >= 0) fields.set("row", String(state.document + 1));
  if (state.color >= 0) fields.set("color", about.columns[state.color].name);
  state.only.forEach((groups, column) => {
    if (groups.length) fields.set(`only${column}`, groups.join(","));
  });
  if (state.theme) fields.set("theme", state.theme);
  const fragment = `#${String(fields).replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
  // A notebook's frame has no address of its own to keep it in.
  if (location.protocol === "about:" || fragment === location.hash) return;
  history[isStep ? "pushState" : "replaceState"](null, "", fragment);
}

/** Takes what is valid from the fragment. Returns whether it named a view. */
export function readFragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {string} key */
  const numbers = (key) => fields.get(key)?.split(",").map(Number) ?? [];
  /** @param {number} count @returns {(index: number) => boolean} */
  const isBelow = (count) => (index) => Number.isInteger(index) && index >= 0 && index < count;
  const row = Number(fields.get("row")) - 1;
  const theme = fields.get("theme") ?? "";
  Object.assign(state, opening());
  if (location.hash.length > 1) {
    state.query = fields.get("q") ?? "";
    state.select = fields.get("select") ?? "";
    state.document = isBelow(about.count)(row) ? row : -1;
    state.color = about.columns.findIndex((column) => column.name === fields.get("color"));
    state.only = about.columns.map((it, i) => numbers(`only${i}`).filter(isBelow(it.sizes.length)));
    state.theme = ["light", "dark"].includes(theme) ? theme : "";
  }
  const [x, y, zoom] = numbers("view");
  const hasView = [x, y, zoom].every((value) => Math.abs(value) < 1e6);
  if (hasView) Object.assign(view, { x, y, zoom });
  return hasView;
}
