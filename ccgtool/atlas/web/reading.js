// One document: its windows and their words (Fig. 1b), and the documents like it.
import { argmax, range, ranked, total } from "./arrays.js";
import { about, idf, pi, units } from "./atlas.js";
import { valueAt } from "./blocks.js";
import { loaded, massOf, mix, usageOf, windowsOf, wordsOf } from "./documents.js";
import { cellsIn, overlap, windowAt, windowSums } from "./torus.js";

const MOST_EXPLAINED = 7;

/** @typedef {{position: number, share: number, colour: string, words: number[]}} Explanation */

/** θ spreads a theme over neighbouring positions, so a window takes in those that mostly overlap
 * it. Each word goes to the window that explains it best (Eq. 10), as in tasks/windows.py.
 * @param {number} row @returns {Explanation[]} */
export function explain(row) {
  /** @type {{position: number, share: number}[][]} */
  const themes = [];
  for (const part of windowsOf(row)) {
    const theme = themes.find(([leader]) => overlap(leader.position, part.position) > 0.3);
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
    .slice(0, MOST_EXPLAINED)
    .filter((theme) => theme.words.length)
    .map((theme, index) => ({ ...theme, colour: about.palette[index] }));
}

/** The documents that use the same cells, ranked by that and by the words they share.
 * @param {number} row @param {(row: number) => boolean} isAllowed @param {number} count */
export function similarTo(row, isAllowed, count) {
  const reach = windowSums(usageOf([row]).map(Math.sqrt));
  const nearness = range(about.count).map((other) =>
    other !== row && isAllowed(other) ? mix(other, reach) / (massOf(other) || 1) : 0,
  );
  const candidates = ranked(nearness).slice(0, 1500);
  const scores = candidates.map((other) => {
    let [shared, length] = [0, 0];
    for (const word of wordsOf(other)) {
      length += idf[word] ** 2;
      if (valueAt(loaded().counts, row, word)) shared += idf[word] ** 2;
    }
    return (nearness[other] ** 0.3 * shared) / Math.sqrt(length);
  });
  return ranked(scores)
    .slice(0, count)
    .map((index) => candidates[index]);
}
