// The grid's geometry. Places are (x, y) in cells; cells are numbered row by row.
import { about } from "./atlas.js";

export const [HEIGHT, WIDTH] = about.grid;
export const [WINDOW_HEIGHT, WINDOW_WIDTH] = about.window;
export const SIZE = WIDTH * HEIGHT;
export const AREA = WINDOW_WIDTH * WINDOW_HEIGHT;

/** @typedef {{x: number, y: number}} Place */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {number} value @param {number} extent */
export function wrap(value, extent) {
  return value - Math.floor(value / extent) * extent;
}

/** The signed step from one coordinate to another, the short way round.
 * @param {number} from @param {number} to @param {number} extent */
export function gap(from, to, extent) {
  return wrap(to - from + extent / 2, extent) - extent / 2;
}

/** @param {number} x @param {number} y */
export function cellAt(x, y) {
  return wrap(Math.floor(y), HEIGHT) * WIDTH + wrap(Math.floor(x), WIDTH);
}

/** @param {number} cell @returns {Place} */
export function cornerOf(cell) {
  return { x: cell % WIDTH, y: Math.floor(cell / WIDTH) };
}

/** The four cells that touch one. @param {number} cell */
export function besideCell(cell) {
  const { x, y } = cornerOf(cell);
  return [cellAt(x, y - 1), cellAt(x, y + 1), cellAt(x - 1, y), cellAt(x + 1, y)];
}

/** @param {number} position @returns {Box} */
export function windowAt(position) {
  return { ...cornerOf(position), width: WINDOW_WIDTH, height: WINDOW_HEIGHT };
}

/** @param {Box} box @returns {Place} */
export function middleOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/** @param {Box} box @param {number} x @param {number} y */
export function holds(box, x, y) {
  return wrap(x - box.x, WIDTH) < box.width && wrap(y - box.y, HEIGHT) < box.height;
}

/** @param {Box} box With whole coordinates. */
export function cellsIn({ x, y, width, height }) {
  const cells = [];
  for (let down = 0; down < Math.min(height, HEIGHT); down++) {
    for (let across = 0; across < Math.min(width, WIDTH); across++) {
      cells.push(cellAt(x + across, y + down));
    }
  }
  return cells;
}

/** The part of one window that another covers. @param {number} a @param {number} b */
export function overlap(a, b) {
  const across = Math.abs(gap(a % WIDTH, b % WIDTH, WIDTH));
  const down = Math.abs(gap(Math.floor(a / WIDTH), Math.floor(b / WIDTH), HEIGHT));
  return (Math.max(0, WINDOW_WIDTH - across) * Math.max(0, WINDOW_HEIGHT - down)) / AREA;
}

/** Sums shifted copies along each axis in turn.
 * @param {ArrayLike<number>} values
 * @param {(side: number, extent: number) => Map<number, number>} weightsOfShifts */
function convolve(values, weightsOfShifts) {
  const [down, across] = [new Float64Array(SIZE), new Float64Array(SIZE)];
  for (const [shift, weight] of weightsOfShifts(WINDOW_HEIGHT, HEIGHT)) {
    const step = wrap(shift, HEIGHT) * WIDTH;
    for (let cell = 0; cell < SIZE; cell++) down[cell] += weight * values[(cell + step) % SIZE];
  }
  for (const [shift, weight] of weightsOfShifts(WINDOW_WIDTH, WIDTH)) {
    const step = wrap(shift, WIDTH);
    for (let row = 0; row < SIZE; row += WIDTH) {
      for (let x = 0; x < WIDTH; x++) across[row + x] += weight * down[row + ((x + step) % WIDTH)];
    }
  }
  return across;
}

/** @param {number} sign @returns {(side: number) => Map<number, number>} */
const boxShifts = (sign) => (side) =>
  new Map(Array.from({ length: side }, (_, shift) => [sign * shift, 1]));

/** For each position, the sum over its window's cells. @param {ArrayLike<number>} byCells */
export function windowSums(byCells) {
  return convolve(byCells, boxShifts(1));
}

/** For each cell, the sum over the windows that cover it. @param {ArrayLike<number>} byPosition */
export function spread(byPosition) {
  return convolve(byPosition, boxShifts(-1));
}

/** Spreads each value over its neighbours as a pyramid, by windows `divisor` times as narrow.
 * @param {ArrayLike<number>} values @param {number} divisor */
export function smoothed(values, divisor) {
  const [ahead, back] = [1, -1].map(
    (sign) => (/** @type {number} */ side) => boxShifts(sign)(Math.ceil(side / divisor)),
  );
  return convolve(convolve(values, ahead), back);
}

/** For each cell, the sum over the cells that share a window with it, each counted once.
 * @param {ArrayLike<number>} values */
export function sumOverSharedWindows(values) {
  return convolve(values, (side, extent) => {
    const shifts = Array.from({ length: 2 * side - 1 }, (_, i) => wrap(i + 1 - side, extent));
    return new Map(shifts.map((shift) => [shift, 1]));
  });
}
