// Which words each cell offers to the map, and the names and numbers pinned above them.
import { largest, remembered } from "./arrays.js";
import { byCell, idf } from "./atlas.js";
import { liftMark } from "./filters.js";
import { currentExplanation, currentSearch } from "./focus.js";
import { ownColour, state } from "./state.js";
import { currentTerrain, groundKey } from "./terrain.js";
import { blend, theme } from "./theme.js";
import { currentTopics } from "./topics.js";
import { cellAt, cornerOf, middleOf, windowAt } from "./torus.js";

/** Words off the islands keep the reader's bearings, but only in the room that is left. */
const FAINT = 1e-9;

/** `weight` sets the size, and `rank` the order of placing.
 * @typedef {{word: number, cell: number, weight: number, rank: number, colour: string,
 *   bold: boolean, middle?: import("./torus.js").Place}} Offer */
/** @typedef {{x: number, y: number, title: string, subtitle: string, colour: string,
 *   select: string, badge: string}} Pin */

/** A cell's words with the highest π × IDF.
 * @param {number} cell @param {number} count @param {Uint8Array} [allowed] For each word. */
export function weightiestIn(cell, count, allowed) {
  /** @type {{word: number, weight: number}[]} */
  const best = [];
  let least = 0;
  for (let at = byCell.starts[cell]; at < byCell.starts[cell + 1]; at++) {
    const word = byCell.words[at];
    const weight = byCell.values[at] * idf[word];
    if (weight <= least || allowed?.[word] === 0) continue;
    let rank = best.length;
    for (; rank > 0 && best[rank - 1].weight < weight; rank--) best[rank] = best[rank - 1];
    best[rank] = { word, weight };
    if (best.length > count) least = best.pop()?.weight ?? 0;
  }
  return best;
}

/** An open document's words, gathered in the window that explains them. */
function documentOffers() {
  return (currentExplanation() ?? []).flatMap(({ position, words, colour }) => {
    const middle = middleOf(windowAt(position));
    const style = { colour: blend(colour, theme().ink, 0.5), bold: true, weight: 0, middle };
    const cell = cellAt(middle.x, middle.y);
    return words.map((word, order) => ({ word, cell, rank: 1e6 / (order + 1), ...style }));
  });
}

export const currentWording = remembered(
  () => [groundKey(), state.document, theme()],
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
      const words = weightiestIn(cell, count, isLit ? found?.coOccurs : undefined);
      const offers = words.map(({ word, weight }) => {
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
      title: "",
      subtitle: "",
      colour,
      select: "window",
      badge: `${Math.round(100 * share)}%`,
    }));
    return { pins, isLasting: true };
  }
  if (found) {
    const pins = found.islands.map(({ peak, words, colour }, index) => ({
      ...middleOf({ ...cornerOf(peak), width: 1, height: 1 }),
      title: words.slice(0, 2).join(", "),
      subtitle: "",
      colour: ownColour(colour),
      select: `island:${index + 1}`,
      badge: `${index + 1}`,
    }));
    return { pins, isLasting: true };
  }
  const { list } = currentTopics();
  const terms = list.map((it) => (it.name === it.ownName ? it.name.split(", ") : [it.name]));
  const pins = list.map(({ id, x, y, colour }, index) => {
    // The title is the name's first word, and the one that tells it from a like name.
    const partings = terms.map((other) => terms[index].findIndex((term, at) => term !== other[at]));
    const lead = terms[index].filter((_, at) => !at || at === largest(partings));
    return {
      title: `${lead.join(", ")} ${liftMark(index)}`.trim(),
      subtitle: terms[index].filter((term) => !lead.includes(term)).join(" · "),
      x,
      y,
      colour: ownColour(colour),
      select: `topic:${id}`,
      badge: "",
    };
  });
  return { pins, isLasting: false };
}
