// Where each document's dot goes. A document has many windows; the dot marks its main theme.
import { range, remembered, scatter } from "./arrays.js";
import { about, topicOfCell } from "./atlas.js";
import { loaded } from "./documents.js";
import { cellAt, gap, HEIGHT, SIZE, WIDTH, WINDOW_HEIGHT, WINDOW_WIDTH, wrap } from "./torus.js";

/** For each document, in cells; NaN if it has no dot.
 * @typedef {{xs: Float32Array, ys: Float32Array}} Dots */

/** Puts each document among those of its windows that lie in the part of the grid it belongs to.
 * @param {ArrayLike<number>} partOfRow -1 for no dot. @param {ArrayLike<number>} partOfCell
 * @returns {Dots} */
export function placeDots(partOfRow, partOfCell) {
  const { starts, columns, values } = loaded().windows;
  const [xs, ys] = [0, 1].map(() => new Float32Array(about.count).fill(NaN));
  const middleX = Float32Array.from(range(SIZE), (at) => (at % WIDTH) + WINDOW_WIDTH / 2);
  const middleY = Float32Array.from(
    range(SIZE),
    (at) => Math.floor(at / WIDTH) + WINDOW_HEIGHT / 2,
  );
  const partOfWindow = middleX.map((x, at) => partOfCell[cellAt(x, middleY[at])]);
  for (let row = 0; row < about.count; row++) {
    if (partOfRow[row] < 0 || starts[row] === starts[row + 1]) continue;
    let [best, most] = [0, 0];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const claim = values[at] + (partOfWindow[columns[at]] === partOfRow[row] ? 256 : 0);
      if (claim > most) [best, most] = [columns[at], claim];
    }
    let [right, down, mass] = [0, 0, 0];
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
  }
  return { xs, ys };
}

export const homes = remembered(
  () => 0,
  () => placeDots(loaded().topics, topicOfCell),
);
