// Keyword search. It mirrors tasks/search/, and a test holds the two to the same answers.
import { argmax, largest, range, ranked, total } from "./arrays.js";
import { about, idf, pi, units, wordWeights } from "./atlas.js";
import { denseRow, valueAt } from "./blocks.js";
import { documents, loaded, massOf, mix, usageOf, wordsOf } from "./documents.js";
import { findIslands, pull } from "./islands.js";
import { tellingWords } from "./naming.js";
import { AREA, SIZE, sumOverSharedWindows, windowSums } from "./torus.js";

/** @typedef {{peak: number, share: number, words: string[], rows: number[],
 *   colour: string}} Island */
/**
 * @typedef {object} Search
 * @property {number[]} keywords
 * @property {Island[]} islands
 * @property {number[]} elsewhere The matches that no island explains.
 * @property {Int32Array} ofCell An index into `islands`, or -1.
 * @property {Float64Array} height
 * @property {Float64Array} light The paper's factor for each cell.
 * @property {Uint8Array} coOccurs The paper's factor for each word.
 */

/** @param {number[]} keywords */
export function havingAll(keywords) {
  if (!documents) return [];
  const { counts } = documents;
  return range(about.count).filter((row) => keywords.every((word) => valueAt(counts, row, word)));
}

/** Where the grid emits a word or, if nowhere, where its documents lie. @param {number} word */
function levelsOf(word) {
  const levels = denseRow(pi, word, SIZE);
  if (largest(levels) || !documents) return levels;
  return levelsOfUse(havingAll([word]));
}

/** @param {number[]} rows */
function levelsOfUse(rows) {
  const usage = usageOf(rows, () => 1);
  const top = largest(usage) || 1;
  return usage.map((value) => Math.floor((about.rules.levels * value) / top));
}

/** The documents of each island, the best first. @param {number[]} rows
 * @param {number[]} keywords @param {Float64Array[][]} pulls
 * @param {import("./islands.js").Cut} cut */
function assign(rows, keywords, pulls, cut) {
  const coverage = cut.peaks.map((_, island) =>
    windowSums(cut.ofCell.map((owner) => Number(owner === island))).map((cells) => cells / AREA),
  );
  const members = cut.peaks.map(() => /** @type {number[]} */ ([]));
  const scores = new Float32Array(about.count);
  for (const row of cut.peaks.length ? rows : []) {
    let belief = cut.peaks.map(() => 1);
    for (const byIsland of pulls) {
      belief = belief.map((value, island) => value * mix(row, byIsland[island]));
      const top = Math.max(largest(belief), 1e-300);
      belief = belief.map((value) => value / top);
    }
    const owner = argmax(belief);
    const inside = mix(row, coverage[owner]) / Math.max(massOf(row), 1);
    if (inside < about.rules.least_inside) continue;
    const times = keywords.map((word) => valueAt(loaded().counts, row, word));
    const mentions = times.length ? Math.max(1, Math.min(...times)) : 1;
    scores[row] = (inside / Math.max(total(belief), 1)) * Math.sqrt(mentions);
    members[owner].push(row);
  }
  return members.map((own) => own.sort((a, b) => scores[b] - scores[a]));
}

/** @param {number[]} keywords Ascending.
 * @param {number[]} hits The documents that match.
 * @param {boolean} isNarrowed Whether anything but the keywords chose them.
 * @returns {Search} */
export function search(keywords, hits, isNarrowed) {
  const levels = keywords.length ? keywords.map(levelsOf) : [levelsOfUse(hits)];
  const cut = findIslands(levels);
  const pulls = levels.map((row) => pull(cut, row));
  const members = assign(hits, keywords, pulls, cut);
  const count = total(members.map((rows) => rows.length));
  const light = levels
    .map((row, i) =>
      sumOverSharedWindows(row).map((sum) => (sum + about.rules.floor) * (units[keywords[i]] ?? 1)),
    )
    .reduce((product, row) => product.map((value, cell) => value * row[cell]));

  const coOccurs = new Uint8Array(about.words.length).fill(Number(!count));
  const used = members.map((rows) => {
    const frequencies = new Float64Array(about.words.length);
    for (const row of rows) {
      for (const word of wordsOf(row)) {
        frequencies[word]++;
        coOccurs[word] = 1;
      }
    }
    return frequencies;
  });
  const weights = cut.peaks.map((_, island) => {
    const sums = wordWeights((cell) => (cut.ofCell[cell] === island ? light[cell] : 0));
    const kept = sums.map((weight, word) => weight * coOccurs[word]);
    const all = total(kept) || 1;
    return kept.map((weight) => weight / all);
  });
  /** @param {number} island */
  const wordsApart = (island) => {
    const rivals = weights.filter((_, other) => other !== island);
    const size = members[island].length;
    const scores = weights[island].map((weight, word) => {
      if (!weight) return 0;
      const rival = Math.max(0, ...rivals.map((other) => other[word]));
      const apart = (idf[word] * weight * weight) / (weight + rival);
      if (!size) return apart;
      const here = used[island][word] / size;
      const others = total(used.map((it) => it[word])) - used[island][word];
      return apart * here * (here / (here + others / Math.max(count - size, 1))) ** 2;
    });
    const given = keywords.map((word) => about.words[word]);
    return tellingWords(scores, given);
  };

  const shares = isNarrowed ? members.map((rows) => rows.length / hits.length) : cut.shares;
  const kept = ranked(shares).filter((island) => !hits.length || members[island].length);
  const islands = kept.map((island, rank) => ({
    peak: cut.peaks[island],
    share: shares[island],
    words: wordsApart(island),
    rows: members[island],
    colour: about.palette[rank % about.palette.length],
  }));
  const ofCell = cut.ofCell.map((island) => kept.indexOf(island));
  const explained = new Set(members.flat());
  const elsewhere = hits.filter((row) => !explained.has(row));
  return { keywords, islands, elsewhere, ofCell, height: cut.height, light, coOccurs };
}
