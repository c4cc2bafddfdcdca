// Where each document's dot goes. A document has many windows; the dot marks its main theme.
import { range, ranked, remembered, scatter } from "./arrays.js";
import { about } from "./atlas.js";
import { loaded } from "./documents.js";
import { currentTopics, topicWith } from "./topics.js";
import {
  AREA,
  cellAt,
  cornerOf,
  gap,
  HEIGHT,
  SIZE,
  WIDTH,
  WINDOW_HEIGHT,
  WINDOW_WIDTH,
  wrap,
} from "./torus.js";

/** For each document, in cells; NaN if it has no dot.
 * @typedef {{xs: Float32Array, ys: Float32Array}} Dots */

/** Puts each document among those of its windows that lie in the part of the grid it belongs to.
 * @param {ArrayLike<number>} partOfRow -1 for no dot. @param {ArrayLike<number>} ownerOfCell
 * @returns {Dots} */
export function placeDots(partOfRow, ownerOfCell) {
  const { starts, columns, values } = loaded().windows;
  const [xs, ys] = [0, 1].map(() => new Float32Array(about.count).fill(NaN));
  const middleX = Float32Array.from(range(SIZE), (at) => (at % WIDTH) + WINDOW_WIDTH / 2);
  const middleY = Float32Array.from(
    range(SIZE),
    (at) => Math.floor(at / WIDTH) + WINDOW_HEIGHT / 2,
  );
  const partOfWindow = middleX.map((x, at) => ownerOfCell[cellAt(x, middleY[at])]);
  const nearestLand = landFinder(ownerOfCell);
  for (let row = 0; row < about.count; row++) {
    if (partOfRow[row] < 0) continue;
    // A text that is placed by its meaning alone has no window.
    let [best, most] = [Math.floor(scatter(row, 4) * SIZE), 0];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const claim = values[at] + (partOfWindow[columns[at]] === partOfRow[row] ? 256 : 0);
      if (claim > most) [best, most] = [columns[at], claim];
    }
    let [right, down, mass] = [0, 0, 1e-9];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const dx = gap(middleX[best], middleX[columns[at]], WIDTH);
      const dy = gap(middleY[best], middleY[columns[at]], HEIGHT);
      if (Math.abs(dx) >= WINDOW_WIDTH || Math.abs(dy) >= WINDOW_HEIGHT) continue;
      right += dx * values[at] ** 2;
      down += dy * values[at] ** 2;
      mass += values[at] ** 2;
    }
    // Documents on the same windows would hide each other, so they are strewn about the spot.
    const reach = 0.17 * Math.sqrt(-2 * Math.log(1 - 0.97 * scatter(row, 0)));
    const angle = 2 * Math.PI * scatter(row, 1);
    xs[row] = wrap(middleX[best] + right / mass + reach * Math.cos(angle) * WINDOW_WIDTH, WIDTH);
    ys[row] = wrap(middleY[best] + down / mass + reach * Math.sin(angle) * WINDOW_HEIGHT, HEIGHT);
    const cell = cellAt(xs[row], ys[row]);
    if (ownerOfCell[cell] === partOfRow[row]) continue;
    const land = nearestLand(partOfRow[row], cell);
    if (!land.length) continue;
    const { x, y } = cornerOf(land[Math.floor(scatter(row, 5) * land.length)]);
    xs[row] = x + 0.05 + 0.9 * scatter(row, 6);
    ys[row] = y + 0.05 + 0.9 * scatter(row, 7);
  }
  return { xs, ys };
}

/** Finds a window's worth of an owner's cells, the nearest to a cell, so that dots do not pile up.
 * @param {ArrayLike<number>} ownerOfCell */
function landFinder(ownerOfCell) {
  /** @type {number[][]} */
  const lands = [];
  /** @type {Map<number, number[]>} */
  const known = new Map();
  return (/** @type {number} */ owner, /** @type {number} */ cell) => {
    lands[owner] ??= range(SIZE).filter((it) => ownerOfCell[it] === owner);
    let nearest = known.get(owner * SIZE + cell);
    if (!nearest) {
      const from = cornerOf(cell);
      const nearness = lands[owner]
        .map(cornerOf)
        .map(({ x, y }) => 1 / (1 + gap(from.x, x, WIDTH) ** 2 + gap(from.y, y, HEIGHT) ** 2));
      nearest = ranked(nearness)
        .slice(0, AREA)
        .map((at) => lands[owner][at]);
      known.set(owner * SIZE + cell, nearest);
    }
    return nearest;
  };
}

export const homes = remembered(
  () => currentTopics().pieces.map((piece) => piece.name && topicWith(piece.id)),
  () => placeDots(currentTopics().ofRow, currentTopics().ofCell),
);
