// What the state picks out: the search, the documents that pass the filters, and the selection.
import { largest, range, ranked, remembered } from "./arrays.js";
import { about, topicOfCell } from "./atlas.js";
import { documents, massOf, mix, textOf, wordsOf } from "./documents.js";
import { homes } from "./homes.js";
import { explain } from "./reading.js";
import { havingAll, search } from "./search.js";
import { state } from "./state.js";
import { fitTo, parseQuery } from "./tokens.js";
import { AREA, cellsIn, holds, SIZE, windowSums } from "./torus.js";

/** A document belongs to a box if its dot is there, or at least this much of it. */
const LEAST_INSIDE = 0.1;

export const currentQuery = remembered(
  () => state.query,
  () => parseQuery(state.query),
);

/** For queries with words that the model lacks, the documents whose texts fit best.
 * @type {Map<string, number[]>} */
const narrowed = new Map();

/** Whether the search still has to read texts. */
export function isSearching() {
  const { keywords, unknown } = currentQuery();
  const hasTexts = Boolean(about.documents?.chunks.length);
  return hasTexts && keywords.length > 0 && unknown.length > 0 && !narrowed.has(state.query);
}

/** Reads the texts that the search needs. Returns whether there were any. */
export async function finishSearch() {
  if (!documents || !isSearching()) return false;
  const [{ query }, { keywords, unknown }] = [state, currentQuery()];
  const [rows, fitOf] = [havingAll(keywords), fitTo(query, unknown)];
  const fits = (await Promise.all(rows.map(textOf))).map(fitOf);
  const best = largest(fits) || NaN;
  const fitting = rows.filter((_, index) => fits[index] === best);
  narrowed.set(query, fitting);
  return true;
}

/** Changes whenever the search's result does. */
export function searchKey() {
  return [state.query, Boolean(documents), isSearching()];
}

export const currentSearch = remembered(searchKey, () => {
  const [{ keywords, unknown }, rows] = [currentQuery(), narrowed.get(state.query)];
  return keywords.length && (!unknown.length || rows?.length) ? search(keywords, rows) : null;
});

export const currentExplanation = remembered(
  () => [state.document, Boolean(documents)],
  () => (documents && state.document >= 0 ? explain(state.document) : null),
);

/** @param {number} row */
export function isAllowed(row) {
  return state.only.every(
    (kept, i) => !kept.length || kept.includes(documents?.groups[i][row] ?? 0),
  );
}

export const allowedRows = remembered(
  () => [state.only, Boolean(documents)],
  () => (documents ? range(about.count).filter(isAllowed) : []),
);

/**
 * @typedef {object} Selection
 * @property {"all" | "topic" | "island" | "box"} kind
 * @property {number} index Of the topic or island.
 * @property {Float64Array} inside For each cell, 1 or 0.
 * @property {import("./torus.js").Box} [box]
 */

export const currentSelection = remembered(
  () => [state.select, searchKey()],
  /** @returns {Selection?} */
  () => {
    const [kind, rest = ""] = state.select.split(":");
    const numbers = rest.split(",").map(Number);
    const [index, found] = [numbers[0] - 1, currentSearch()];
    const inside = new Float64Array(SIZE);
    if (kind === "all") return { kind, index, inside: inside.fill(1) };
    if (kind === "topic" && about.topics[index]) {
      return { kind, index, inside: inside.map((_, cell) => Number(topicOfCell[cell] === index)) };
    }
    if (kind === "island" && found?.islands[index]) {
      return { kind, index, inside: inside.map((_, cell) => Number(found.ofCell[cell] === index)) };
    }
    const [x, y, width, height] = numbers;
    if (kind !== "box" || !numbers.every(Number.isInteger) || !(width > 0 && height > 0))
      return null;
    const box = { x, y, width, height };
    for (const cell of cellsIn(box)) inside[cell] = 1;
    return { kind, index, inside, box };
  },
);

/** The documents that the panel lists and a download holds, the best first. */
export const listedRows = remembered(
  () => [state.select, state.only, searchKey()],
  () => {
    const [selection, found] = [currentSelection(), currentSearch()];
    if (!documents) return [];
    if (found) {
      const chosen =
        selection?.kind === "island" ? [found.islands[selection.index]] : found.islands;
      return chosen.flatMap((island) => island.rows).filter(isAllowed);
    }
    if (!selection || selection.kind === "all") return allowedRows();
    const { topics } = documents;
    const coverage = windowSums(selection.inside).map((cells) => cells / AREA);
    const { xs, ys } = homes();
    const scores = new Float64Array(about.count);
    for (const row of allowedRows()) {
      const share = mix(row, coverage) / (massOf(row) || 1);
      const belongs = selection.box
        ? share >= LEAST_INSIDE || holds(selection.box, xs[row], ys[row])
        : topics[row] === selection.index;
      // Very short documents are pure by chance, so they count for less.
      const length = wordsOf(row).length;
      if (belongs) scores[row] = (share * length) / (length + 10) + 1e-9;
    }
    return ranked(scores);
  },
);
