// The documents. They come last in the file, so the map is drawn while they load.
import { range } from "./arrays.js";
import { about } from "./atlas.js";
import { readBlock, readRows } from "./blocks.js";
import { SIZE, spread } from "./torus.js";

/**
 * @typedef {object} Documents
 * @property {string[]} ids
 * @property {string[][]} cells For each of `about.columns`, as typed.
 * @property {import("./blocks.js").Rows[]} groups For each of `about.columns`.
 * @property {Int16Array} parts Each document's part of its main topic, or -1 if it has none.
 * @property {import("./blocks.js").Rows} windows θ is in proportion to the values squared.
 * @property {import("./blocks.js").Rows} counts
 */

/** Null until they have loaded, and always in a page made with --no-text.
 * @type {Documents?} */
export let documents = null;

export async function loadDocuments() {
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  const [[ids, ...cells], groups, parts, windows, counts] = await Promise.all([
    readBlock("cells"),
    Promise.all(about.columns.map((_, index) => readRows(`groups-${index}`))),
    readBlock("part-of-document"),
    readRows("windows"),
    readRows("counts"),
  ]);
  documents = { ids, cells, groups, parts, windows, counts };
}

/** The documents, for code that only runs once they are there. */
export function loaded() {
  if (!documents) throw new Error("The documents have not loaded.");
  return documents;
}

/** A document is in several groups if its cell lists several.
 * @param {number} column @param {number} row */
export function groupsOf(column, row) {
  const { starts, columns } = loaded().groups[column];
  return columns.subarray(starts[row], starts[row + 1]);
}

/** @type {Map<number, Promise<string[]>>} */
const textChunks = new Map();

/** A document's text or, if the corpus came as counts, its words. @param {number} row */
export async function textOf(row) {
  const starts = about.documents?.chunks ?? [];
  const chunk = starts.findLastIndex((start) => start <= row);
  if (chunk < 0) return Array.from(wordsOf(row), (word) => about.words[word]).join(" ");
  const texts = textChunks.get(chunk) ?? readBlock(`texts-${chunk}`);
  textChunks.set(chunk, texts);
  return (await texts)[row - starts[chunk]];
}

/** @param {number} row */
export function wordsOf(row) {
  const { starts, columns } = loaded().counts;
  return columns.subarray(starts[row], starts[row + 1]);
}

/** The sum over a document's windows of a value for each position, weighted by unscaled θ.
 * @param {number} row @param {ArrayLike<number>} byPosition */
export function mix(row, byPosition) {
  const { starts, columns, values } = loaded().windows;
  let sum = 0;
  for (let at = starts[row]; at < starts[row + 1]; at++) {
    sum += values[at] * values[at] * byPosition[columns[at]];
  }
  return sum;
}

/** What a document's unscaled θ sums to. @param {number} row */
export function massOf(row) {
  const { starts, values } = loaded().windows;
  let sum = 0;
  for (let at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * values[at];
  return sum;
}

/** A document's windows, the largest first. @param {number} row */
export function windowsOf(row) {
  const { starts, columns, values } = loaded().windows;
  const [start, mass] = [starts[row], massOf(row)];
  return range(starts[row + 1] - start)
    .map((i) => ({ position: columns[start + i], share: values[start + i] ** 2 / mass }))
    .sort((a, b) => b.share - a.share);
}

/** For each cell, the documents' usage of it, summed.
 * @param {number[]} rows @param {(row: number) => number} massOfRow */
export function usageOf(rows, massOfRow = massOf) {
  const { starts, columns, values } = loaded().windows;
  const theta = new Float64Array(SIZE);
  for (const row of rows) {
    const mass = massOfRow(row);
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      theta[columns[at]] += (values[at] * values[at]) / mass;
    }
  }
  return spread(theta);
}
