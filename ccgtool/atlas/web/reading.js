// One document: its windows and their words (Fig. 1b), and the documents like it.
import { argmax, ranked, total } from "./arrays.js";
import { about, centre, idf, pi, units } from "./atlas.js";
import { valueAt } from "./blocks.js";
import { massOf, mix, usageOf, windowsOf, wordsOf } from "./documents.js";
import { cellsIn, overlap, windowAt, windowSums } from "./torus.js";

/** So many documents, found by their windows alone, are compared in full. */
const CANDIDATES = 300;

/** @typedef {{position: number, share: number, colour: string, words: number[]}} Explanation */

/** θ spreads a theme over neighbouring positions, so a window takes in those that mostly overlap
 * it. Each word goes to the window that explains it best (Eq. 10), as in grid/placing.py.
 * @param {number} row @returns {Explanation[]} */
export function explain(row) {
  /** @type {{position: number, share: number}[][]} */
  const themes = [];
  for (const part of windowsOf(row)) {
    const theme = themes.find(
      ([leader]) => overlap(leader.position, part.position) > about.rules.same_theme,
    );
    if (theme) theme.push(part);
    else themes.push([part]);
  }
  const usages = themes.map((parts) =>
    parts.flatMap(({ position, share }) =>
      cellsIn(windowAt(position)).map((cell) => ({ cell, share })),
    ),
  );
  const placed = Array.from(wordsOf(row), (word) => {
    const joint = usages.map((usage) =>
      total(usage.map(({ cell, share }) => share * valueAt(pi, word, cell))),
    );
    const theme = argmax(joint);
    return { word, theme, weight: joint[theme] * units[word] * idf[word] };
  }).sort((a, b) => b.weight - a.weight);
  return themes
    .map((parts, theme) => ({
      position: parts[0].position,
      share: total(parts.map((part) => part.share)),
      words: placed.filter((it) => it.theme === theme && it.weight > 0).map((it) => it.word),
    }))
    .sort((a, b) => b.share - a.share)
    .slice(0, about.rules.most_explained)
    .filter((theme) => theme.words.length)
    .map((theme, index) => ({ ...theme, colour: about.palette[index] }));
}

/** The nearest documents by the centred cosine of √Λ, which is how `ccg retrieve` ranks.
 * @param {number} row @param {number[]} among @param {number} count */
export function similarTo(row, among, count) {
  const reach = windowSums(usageOf([row]).map(Math.sqrt));
  const nearness = among.map((other) => mix(other, reach) / (massOf(other) || 1));
  // Copies have the same words and windows, and one of them will do.
  const printOf = (/** @type {number} */ it) => `${wordsOf(it)} ${mix(it, reach)}`;
  const seen = new Set([printOf(row)]);
  /** @type {number[]} */
  const candidates = [];
  for (const at of ranked(nearness)) {
    const print = printOf(among[at]);
    if (!seen.has(print) && candidates.push(among[at]) === CANDIDATES) break;
    seen.add(print);
  }
  const own = centredRoots(row);
  // Adding 1 keeps every cosine positive, and so listed.
  const scores = candidates.map(
    (other) => 1 + total(centredRoots(other).map((value, cell) => value * own[cell])),
  );
  return ranked(scores)
    .slice(0, count)
    .map((index) => candidates[index]);
}

/** √Λ less its mean over documents, at length 1. @param {number} row */
function centredRoots(row) {
  const usage = usageOf([row]);
  const mass = total(usage) || 1;
  const centred = usage.map((value, cell) => Math.sqrt(value / mass) - centre[cell]);
  const length = Math.sqrt(total(centred.map((value) => value * value))) || 1;
  return centred.map((value) => value / length);
}
