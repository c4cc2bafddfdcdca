// Which words each cell offers to the map, and the names and numbers pinned above them.
import { argmax, largest, range, remembered } from "./arrays.js";
import { about, byCell, idf, pi } from "./atlas.js";
import { valueAt } from "./blocks.js";
import { currentExplanation, currentSearch, searchKey } from "./focus.js";
import { state } from "./state.js";
import { currentTerrain } from "./terrain.js";
import { blend, theme } from "./theme.js";
import { cellsIn, cornerOf, middleOf, windowAt } from "./torus.js";

const MOST_PER_CELL = 160;
/** Words off the islands keep the reader's bearings, but only in the room that is left. */
const FAINT = 1e-9;

/** `weight` sets the size, and `rank` the order of placing.
 * @typedef {{word: number, cell: number, weight: number, rank: number, colour: string,
 *   bold: boolean}} Offer */
/** @typedef {{x: number, y: number, title: string, subtitle: string, colour: string,
 *   select: string, badge: string}} Pin */

/** The cell's words by π × IDF. @type {{word: number, weight: number}[][]} */
const plainWords = [];

/** @param {number} cell */
export function weightiestIn(cell) {
  if (!plainWords[cell]) {
    const start = byCell.starts[cell];
    const words = byCell.words.subarray(start, byCell.starts[cell + 1]);
    const weights = Float32Array.from(words, (word, i) => byCell.values[start + i] * idf[word]);
    const least = weights.toSorted().at(-3 * MOST_PER_CELL) ?? 0;
    plainWords[cell] = range(words.length)
      .filter((i) => weights[i] >= least)
      .map((i) => ({ word: words[i], weight: weights[i] }))
      .sort((a, b) => b.weight - a.weight);
  }
  return plainWords[cell];
}

/** An open document's words, each in the cell of its window that emits it most. */
function documentOffers() {
  return (currentExplanation() ?? []).flatMap(({ position, words, colour }) => {
    const cells = cellsIn(windowAt(position));
    return words.map((word, order) => ({
      word,
      cell: cells[argmax(cells.map((cell) => valueAt(pi, word, cell)))],
      weight: 0,
      rank: 1e6 / (order + 1),
      colour: blend(colour, theme().ink, 0.45),
      bold: true,
    }));
  });
}

export const currentWording = remembered(
  () => [searchKey(), state.document, state.color, state.only, theme()],
  () => {
    const isReading = Boolean(currentExplanation());
    const found = isReading ? null : currentSearch();
    const { owners, colours } = currentTerrain();
    const { ink, paper } = theme();
    const inks = colours.map((colour) => blend(colour, ink, 0.72));
    const [faint, brightest] = [blend(paper, ink, 0.36), found ? largest(found.light) : 1];
    const own = documentOffers();

    /** @param {number} cell @param {number} count @returns {Offer[]} */
    const offersOf = (cell, count) => {
      const isLit = !isReading && (!found || found.ofCell[cell] >= 0);
      // The paper's weighting: π × IDF, times the light, for words that occur with the keyword.
      const light = found && isLit ? found.light[cell] / brightest : 1;
      const words = weightiestIn(cell).filter(
        ({ word }) => !found || !isLit || found.coOccurs[word],
      );
      const offers = words.slice(0, Math.min(count, MOST_PER_CELL)).map(({ word, weight }) => {
        const bold = isLit && Boolean(found?.keywords.includes(word));
        return {
          word,
          cell,
          weight: isLit ? weight * light ** 0.5 * (found ? 2 : 1) : weight / 4,
          rank: weight * (isLit ? light : FAINT) * (bold ? 1e6 : 1),
          colour: isLit ? (inks[owners[cell]] ?? ink) : faint,
          bold,
        };
      });
      return [...own.filter((offer) => offer.cell === cell), ...offers];
    };
    return { offersOf, ...pinsOf(found) };
  },
);

/** @param {import("./search.js").Search?} found @returns {{pins: Pin[], isLasting: boolean}} */
function pinsOf(found) {
  const explanation = currentExplanation();
  if (explanation) {
    const pins = explanation.map(({ position, share, colour }) => ({
      x: middleOf(windowAt(position)).x,
      y: cornerOf(position).y,
      ...{ title: "", subtitle: "", colour, select: "", badge: `${Math.round(100 * share)}%` },
    }));
    return { pins, isLasting: true };
  }
  if (found) {
    const pins = found.islands.map(({ peak, words, colour }, index) => ({
      ...middleOf({ ...cornerOf(peak), width: 1, height: 1 }),
      title: words.slice(0, 2).join(", "),
      ...{ subtitle: "", colour, select: `island:${index + 1}`, badge: `${index + 1}` },
    }));
    return { pins, isLasting: true };
  }
  const pins = about.topics.map(({ x, y, words, colour }, index) => ({
    title: words[0] ?? "",
    subtitle: words.slice(1, 3).join(" · "),
    ...{ x, y, colour: state.color < 0 ? colour : about.grey },
    ...{ select: `topic:${index + 1}`, badge: "" },
  }));
  return { pins, isLasting: false };
}
