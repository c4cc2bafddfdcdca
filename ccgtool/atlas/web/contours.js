// Smooth outlines of values on the grid, as paths in cell units.
// Each path reaches a cell past the grid's edges, so that clipped copies meet without a seam.
import { clamp } from "./arrays.js";
import { cellAt, HEIGHT, SIZE, WIDTH } from "./torus.js";

const PER_CELL = clamp(Math.round(130 / Math.sqrt(SIZE)), 1, 8);
const ACROSS = (WIDTH + 4) * PER_CELL;
const DOWN = (HEIGHT + 4) * PER_CELL;

/** @param {number} sample */
const coordinate = (sample) => (sample + 0.5) / PER_CELL - 2;

/** Calls `visit` with each sample's nine nearest cells and their quadratic spline weights.
 * @param {(sample: number, cells: Int32Array, weights: Float64Array) => void} visit */
function eachSample(visit) {
  /** @param {number} t */
  const spline = (t) => [(1 - t) ** 2 / 2, 0.5 + t * (1 - t), (t * t) / 2];
  const [cells, weights] = [new Int32Array(9), new Float64Array(9)];
  for (let row = 0; row < DOWN; row++) {
    const y = coordinate(row);
    const byRow = spline(y - Math.floor(y));
    for (let column = 0; column < ACROSS; column++) {
      const x = coordinate(column);
      const byColumn = spline(x - Math.floor(x));
      for (let i = 0; i < 9; i++) {
        const down = Math.floor(i / 3);
        cells[i] = cellAt(x + (i % 3) - 1, y + down - 1);
        weights[i] = byColumn[i % 3] * byRow[down];
      }
      visit(row * ACROSS + column, cells, weights);
    }
  }
}

/** For each level, the area where the values are below it.
 * @param {ArrayLike<number>} values @param {number[]} levels */
export function areasBelow(values, levels) {
  const smooth = new Float32Array(ACROSS * DOWN);
  eachSample((sample, cells, weights) => {
    for (let i = 0; i < 9; i++) smooth[sample] += weights[i] * values[cells[i]];
  });
  return levels.map((level) => trace(smooth.map((value) => level - value)));
}

/** The area of each owner from 0 to `count` - 1. Neighbours share their borders exactly.
 * @param {ArrayLike<number>} owners @param {number} count */
export function areasOf(owners, count) {
  const [winners, margins] = [new Int32Array(ACROSS * DOWN), new Float32Array(ACROSS * DOWN)];
  eachSample((sample, cells, weights) => {
    let [first, second] = [0, 0];
    for (let i = 0; i < 9; i++) {
      if (first && owners[cells[i]] === winners[sample]) continue;
      let votes = 0;
      for (let j = 0; j < 9; j++) if (owners[cells[j]] === owners[cells[i]]) votes += weights[j];
      second = Math.max(second, Math.min(first, votes));
      if (votes > first) [first, winners[sample]] = [votes, owners[cells[i]]];
    }
    margins[sample] = first - second + 1e-4;
  });
  const field = new Float32Array(margins.length);
  return Array.from({ length: count }, (_, owner) => {
    if (!winners.includes(owner)) return new Path2D();
    for (let at = 0; at < field.length; at++)
      field[at] = winners[at] === owner ? margins[at] : -margins[at];
    return trace(field);
  });
}

/** Marching squares: closed loops around the positive samples. @param {Float32Array} field */
function trace(field) {
  field.fill(-1, 0, ACROSS).fill(-1, (DOWN - 1) * ACROSS);
  for (let row = 1; row < DOWN; row++) field[row * ACROSS] = field[row * ACROSS - 1] = -1;
  // An edge is named by twice its first sample, plus one if it runs down from there.
  /** @type {Map<number, number>} */
  const next = new Map();
  for (let at = 0; at < field.length - ACROSS - 1; at++) {
    const [a, b] = [field[at] > 0, field[at + 1] > 0];
    if (a === b && a === field[at + ACROSS] > 0 && a === field[at + ACROSS + 1] > 0) continue;
    const corners = [a, b, field[at + ACROSS + 1] > 0, field[at + ACROSS] > 0];
    const edges = [2 * at, 2 * (at + 1) + 1, 2 * (at + ACROSS), 2 * at + 1];
    for (let side = 0; side < 4; side++) {
      if (corners[side] || !corners[(side + 1) % 4]) continue;
      let exit = (side + 1) % 4;
      while (corners[(exit + 1) % 4]) exit = (exit + 1) % 4;
      next.set(edges[side], edges[exit]);
    }
  }
  const path = new Path2D();
  for (const first of next.keys()) {
    const points = [];
    for (let edge = first; next.has(edge); ) {
      const [at, isDown] = [edge >> 1, edge & 1];
      const part = field[at] / (field[at] - field[at + (isDown ? ACROSS : 1)]);
      const [x, y] = [(at % ACROSS) + part * (1 - isDown), Math.floor(at / ACROSS) + part * isDown];
      points.push({ x: coordinate(x), y: coordinate(y) });
      const following = next.get(edge) ?? -1;
      next.delete(edge);
      edge = following;
    }
    let last = points[points.length - 1];
    path.moveTo((last.x + points[0].x) / 2, (last.y + points[0].y) / 2);
    for (let i = 0; i < points.length; i++) {
      last = points[i];
      const to = points[(i + 1) % points.length];
      path.quadraticCurveTo(last.x, last.y, (last.x + to.x) / 2, (last.y + to.y) / 2);
    }
    path.closePath();
  }
  return path;
}
