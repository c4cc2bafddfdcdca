// What the state picks out: the search and the selection.
import { ranked, remembered } from "./arrays.js";
import { about } from "./atlas.js";
import { documents, massOf, mix, wordsOf } from "./documents.js";
import { allowedAmong, allowedRows, filterKey, isFiltered } from "./filters.js";
import { homes } from "./homes.js";
import { countedMatches, readQuery, textMatches } from "./query.js";
import { explain } from "./reading.js";
import { search } from "./search.js";
import { state } from "./state.js";
import { currentTopics, topicsKey, topicWith } from "./topics.js";
import { AREA, cellsIn, HEIGHT, holds, SIZE, WIDTH, windowSums, wrap } from "./torus.js";

export const currentQuery = remembered(
  () => state.query,
  () => readQuery(state.query),
);

/** The matches of each query that needs the texts. @type {Map<string, number[]>} */
const foundInTexts = new Map();
/** @type {Map<string, Promise<number[]>>} */
const textSearches = new Map();

/** Whether the search still has to read texts. */
export function isSearching() {
  return currentQuery().inTexts.length > 0 && !foundInTexts.has(state.query);
}

/** Reads the texts that the search needs. Returns whether there were any. */
export async function finishSearch() {
  if (!documents || !isSearching()) return false;
  const { query } = state;
  const pending = textSearches.get(query) ?? textMatches(currentQuery());
  textSearches.set(query, pending);
  foundInTexts.set(query, await pending);
  return true;
}

/** Changes whenever the search's result does. */
export function searchKey() {
  return [state.query, filterKey(), isSearching()];
}

/** The documents that fit the query, whatever the filters. Null if there is no search. */
export const currentMatches = remembered(
  () => [state.query, Boolean(documents), isSearching()],
  () =>
    documents && state.query && !isSearching()
      ? (foundInTexts.get(state.query) ?? countedMatches(currentQuery()))
      : null,
);

export const currentSearch = remembered(searchKey, () => {
  const [{ keywords, inTexts, unwanted }, matches] = [currentQuery(), currentMatches()];
  if (!about.documents) return keywords.length ? search(keywords, [], false) : null;
  const rows = allowedAmong(matches ?? []);
  const isNarrowed = inTexts.length + unwanted.length > 0 || isFiltered();
  return rows.length ? search(keywords, rows, isNarrowed) : null;
});

export const currentExplanation = remembered(
  () => [state.document, Boolean(documents)],
  () => (documents && state.document >= 0 ? explain(state.document) : null),
);

/**
 * @typedef {object} Selection
 * @property {"all" | "elsewhere" | "topic" | "island" | "box"} kind
 * @property {number} index Of the topic or island.
 * @property {Float64Array} inside For each cell, 1 or 0.
 * @property {import("./torus.js").Box} [box]
 */

export const currentSelection = remembered(
  () => [state.select, searchKey(), topicsKey()],
  /** @returns {Selection?} */
  () => {
    const [kind, rest = ""] = state.select.split(":");
    const numbers = rest.split(",").map(Number);
    const [index, found] = [numbers[0] - 1, currentSearch()];
    const inside = new Float64Array(SIZE);
    if (kind === "all") return { kind, index, inside: inside.fill(1) };
    if (kind === "elsewhere" && found) return { kind, index, inside };
    const topic = kind === "topic" ? topicWith(rest) : -1;
    if (kind === "topic" && topic >= 0) {
      const { ofCell } = currentTopics();
      return {
        kind,
        index: topic,
        inside: inside.map((_, cell) => Number(ofCell[cell] === topic)),
      };
    }
    if (kind === "island" && found?.islands[index]) {
      return { kind, index, inside: inside.map((_, cell) => Number(found.ofCell[cell] === index)) };
    }
    const [x, y, width, height] = numbers;
    if (kind !== "box" || !numbers.every(Number.isInteger) || !(width > 0 && height > 0))
      return null;
    const box = {
      x: wrap(x, WIDTH),
      y: wrap(y, HEIGHT),
      width: Math.min(width, WIDTH),
      height: Math.min(height, HEIGHT),
    };
    for (const cell of cellsIn(box)) inside[cell] = 1;
    return { kind, index, inside, box };
  },
);

/** The documents that the panel lists and a download holds, the best first. */
export const listedRows = remembered(
  () => [state.select, searchKey(), topicsKey()],
  () => {
    const [selection, found] = [currentSelection(), currentSearch()];
    if (!documents) return [];
    if (found) {
      if (selection?.kind === "island") return found.islands[selection.index].rows;
      if (selection?.kind === "elsewhere") return found.elsewhere;
      return [...found.islands.flatMap((island) => island.rows), ...found.elsewhere];
    }
    if (state.query) return [];
    if (!selection || selection.kind === "all") return allowedRows();
    const { ofRow } = currentTopics();
    const coverage = windowSums(selection.inside).map((cells) => cells / AREA);
    const { xs, ys } = homes();
    const scores = new Float64Array(about.count);
    for (const row of allowedRows()) {
      const share = mix(row, coverage) / (massOf(row) || 1);
      const belongs = selection.box
        ? holds(selection.box, xs[row], ys[row])
        : ofRow[row] === selection.index;
      // Very short documents are pure by chance, so they count for less.
      const length = wordsOf(row).length;
      if (belongs) scores[row] = (share * length) / (length + 10) + 1e-9;
    }
    return ranked(scores);
  },
);
