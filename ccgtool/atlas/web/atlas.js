// The model and its topics: all that the first picture needs. atlas/contents.py gathers them.
import { readBlock, readRows } from "./blocks.js";

/** @typedef {{id: string, name: string, words: string[], x: number, y: number, colour: string}} Land */
/** @typedef {Land & {index: number, size: number}} Part */
/** A topic before any merging. `given` is its name in the --names sheet.
 * @typedef {Land & {given: string?, parts: Part[]}} Leaf */
/** @typedef {{name: string, kind: string, groups: string[], sizes: number[],
 *   colours: string[], timeline: number[]}} Column */
/**
 * @typedef {object} About
 * @property {string} title
 * @property {[number, number]} grid Rows and columns.
 * @property {[number, number]} window
 * @property {string[]} words
 * @property {Record<string, number>} rules See PAGE_RULES in atlas/contents.py.
 * @property {string[]} palette
 * @property {string} grey
 * @property {number} count Of documents.
 * @property {Leaf[]} leaves
 * @property {string} madeFor As in a --names sheet.
 * @property {string} identity Tells this map's edits from those of others.
 * @property {string} separator Between the labels of one document.
 * @property {{topic: string, sentence: string}[]} findings
 * @property {Column[]} columns
 * @property {number} color The column to colour by at first, or -1.
 * @property {{query: string, document: number}} opening
 * @property {{idName: string, textName: string, chunks: number[], shortenedTo: number}?} documents
 */

// These two are the largest, so they unpack side by side.
const piRead = readRows("pi");

/** @type {About} */
export const about = await readBlock("about");

/** (words, cells): π above the background is a value here times the word's unit. */
export const pi = await piRead;
/** @type {Float32Array[]} */
export const [units, idf, density, centre] = await Promise.all(
  ["units", "idf", "density", "centre"].map(readBlock),
);
/** @type {Int16Array} */
export const partOfCell = await readBlock("part-of-cell");

/** π by cell instead of by word. */
export const byCell = (() => {
  const starts = new Uint32Array(density.length + 1);
  for (let at = 0; at < pi.columns.length; at++) starts[pi.columns[at] + 1]++;
  for (let cell = 0; cell < density.length; cell++) starts[cell + 1] += starts[cell];
  const next = starts.slice();
  const words = new Uint32Array(pi.columns.length);
  const values = new Float32Array(pi.columns.length);
  for (let word = 0; word < units.length; word++) {
    for (let at = pi.starts[word]; at < pi.starts[word + 1]; at++) {
      const slot = next[pi.columns[at]]++;
      words[slot] = word;
      values[slot] = pi.values[at] * units[word];
    }
  }
  return { starts, words, values };
})();

/** For each word, the sum of π × IDF over the cells, each counted as much as `emphasis` says.
 * @param {(cell: number) => number} emphasis */
export function wordWeights(emphasis) {
  const weights = new Float64Array(units.length);
  for (let cell = 0; cell < density.length; cell++) {
    const factor = emphasis(cell);
    if (!factor) continue;
    for (let at = byCell.starts[cell]; at < byCell.starts[cell + 1]; at++) {
      weights[byCell.words[at]] += byCell.values[at] * factor;
    }
  }
  return weights.map((weight, word) => weight * idf[word]);
}
