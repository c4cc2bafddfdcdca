// What the reader is looking at. It lives in the URL's fragment, so a view can be passed on.
import { about } from "./atlas.js";
import { documents } from "./documents.js";

const opening = () => ({
  query: about.opening.query,
  /** "", "all", "elsewhere", "topic:ID", "island:N" (from 1) or "box:X,Y,WIDTH,HEIGHT". */
  select: "",
  /** The open document's row, or -1. */
  document: about.opening.document,
  /** The column to colour by, or -1. */
  color: about.color,
  /** For each column, the groups to keep; none means all. @type {number[][]} */
  only: about.columns.map(() => []),
});

/** @typedef {ReturnType<typeof opening>} State */

export const state = opening();
/** The place in the middle, and the zoom as a multiple of the one that shows the whole grid. */
export const view = { x: 0, y: 0, zoom: 1 };
/** What a link asked for and this map lacks, and a document's id until the documents are there. */
export const link = { missing: /** @type {string[]} */ ([]), awaitedId: "" };

/** The column that gives the colours. An open document needs them for its windows. */
export function colourColumn() {
  return state.document < 0 ? state.color : -1;
}

/** A topic's or an island's colour, unless colours now mean something else.
 * @param {string} colour */
export function ownColour(colour) {
  return state.color < 0 && state.document < 0 ? colour : about.grey;
}

/** The state and the view, by ids and names, so that a link outlives a rebuilt page. */
export function currentFragment() {
  const fields = new URLSearchParams();
  fields.set("view", [view.x, view.y, view.zoom].map((value) => +value.toFixed(2)).join(","));
  if (state.query) fields.set("q", state.query);
  if (state.select) fields.set("select", state.select);
  const id = documents?.ids[state.document] ?? link.awaitedId;
  if (id) fields.set("id", id);
  if (state.color >= 0) fields.set("color", about.columns[state.color].name);
  for (const [column, { name, groups }] of about.columns.entries()) {
    for (const group of state.only[column]) fields.append(`only.${name}`, groups[group]);
  }
  return `#${String(fields).replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
}

export function findAwaitedDocument() {
  if (!link.awaitedId || (about.documents && !documents)) return;
  state.document = documents?.ids.indexOf(link.awaitedId) ?? -1;
  if (state.document < 0) link.missing.push(`the document “${link.awaitedId}”`);
  link.awaitedId = "";
}

/** Takes what is valid from a fragment. Returns whether it named a view.
 * @param {string} fragment */
export function readFragment(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  Object.assign(state, opening());
  Object.assign(link, { missing: [], awaitedId: fields.get("id") ?? "" });
  if (fragment.length > 1) {
    state.query = fields.get("q") ?? "";
    state.select = fields.get("select") ?? "";
    state.document = -1;
    state.color = about.columns.findIndex((column) => column.name === fields.get("color"));
  }
  for (const [key, name] of fields) {
    if (!key.startsWith("only.")) continue;
    const column = about.columns.findIndex((it) => `only.${it.name}` === key);
    const group = about.columns[column]?.groups.indexOf(name) ?? -1;
    if (group >= 0) state.only[column].push(group);
    else link.missing.push(`the ${key.slice("only.".length)} “${name}”`);
  }
  findAwaitedDocument();
  const [x, y, zoom] = fields.get("view")?.split(",").map(Number) ?? [];
  const hasView = [x, y, zoom].every((value) => Math.abs(value) < 1e6);
  if (hasView) Object.assign(view, { x, y, zoom });
  return hasView;
}
