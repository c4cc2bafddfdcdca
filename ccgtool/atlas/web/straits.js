// Parts an island whose ends serve different documents. It mirrors tasks/straits.py, and a test
// holds the two to the same answers.
import { argmax, range, total } from "./arrays.js";
import { about } from "./atlas.js";
import { loaded } from "./documents.js";
import {
  AREA,
  besideCell,
  cellAt,
  cornerOf,
  gap,
  HEIGHT,
  SIZE,
  WIDTH,
  WINDOW_HEIGHT,
  WINDOW_WIDTH,
} from "./torus.js";

/** @typedef {{middle: number, amount: number}[]} Draws What a document draws from each window. */

/** @param {number} position */
function middleCell(position) {
  const { x, y } = cornerOf(position);
  return cellAt(x + WINDOW_WIDTH / 2, y + WINDOW_HEIGHT / 2);
}

/** @param {number} row @param {Float64Array} pull @returns {Draws} */
function drawsOf(row, pull) {
  const { starts, columns, values } = loaded().windows;
  return range(starts[row + 1] - starts[row])
    .map((i) => starts[row] + i)
    .map((at) => ({
      middle: middleCell(columns[at]),
      amount: values[at] ** 2 * Math.floor(pull[columns[at]]),
    }))
    .filter(({ amount }) => amount > 0);
}

/** The cells beyond the line that best separates the documents, and the share drawn there.
 * @param {number} peak @param {Draws[]} draws */
function bestLine(peak, draws) {
  const from = cornerOf(peak);
  let best = null;
  let purest = about.rules.purity;
  for (const [down, across] of [
    [1, 0],
    [0, 1],
    [1, 1],
    [1, -1],
  ]) {
    const slope = range(SIZE)
      .map(cornerOf)
      .map(({ x, y }) => down * gap(from.y, y, HEIGHT) + across * gap(from.x, x, WIDTH));
    /** @type {Map<number, Float64Array>} */
    const sums = new Map();
    draws.forEach((own, row) => {
      for (const { middle, amount } of own) {
        const byRow = sums.get(slope[middle]) ?? new Float64Array(draws.length);
        sums.set(slope[middle], byRow);
        byRow[row] += amount;
      }
    });
    const wholes = draws.map((own) => total(own.map(({ amount }) => amount)));
    let passed = new Float64Array(draws.length);
    for (const [line, byRow] of [...sums].sort((a, b) => a[0] - b[0])) {
      passed = passed.map((sum, row) => sum + byRow[row]);
      const below = passed.map((sum, row) => sum / wholes[row]);
      const share = total(below) / draws.length;
      if (Math.min(share, 1 - share) < about.rules.least_part) continue;
      const variance = total(below.map((value) => (value - share) ** 2)) / draws.length;
      const purity = variance / share / (1 - share);
      if (purity > purest + 1e-9) {
        purest = purity;
        const beyond = slope.map((along) => (line >= 0 ? along > line : along <= line));
        best = { beyond, share: line >= 0 ? 1 - share : share };
      }
    }
  }
  return best;
}

/** @param {number} start @param {(cell: number) => boolean} isInside */
function flood(start, isInside) {
  const reached = new Set([start]);
  for (const cell of reached) {
    for (const other of besideCell(cell).filter(isInside)) reached.add(other);
  }
  return reached;
}

/** Adds one island to `cut` and `pulls`, unless no island has two ends.
 * @param {import("./islands.js").Cut} cut @param {Float64Array[]} pulls One for each island.
 * @param {number[][]} members */
export function partOne(cut, pulls, members) {
  if (AREA === 1 || cut.peaks.length >= about.rules.most_islands) return false;
  for (const [island, peak] of cut.peaks.entries()) {
    const draws = members[island]
      .map((row) => drawsOf(row, pulls[island]))
      .filter((own) => own.length);
    const line = draws.length >= about.rules.fewest_to_part && bestLine(peak, draws);
    if (!line) continue;
    const isLand = (/** @type {number} */ cell) => cut.ofCell[cell] === island;
    const isFar = (/** @type {number} */ cell) => isLand(cell) && line.beyond[cell];
    const summit = argmax(cut.height.map((height, cell) => height * Number(isFar(cell))));
    if (!isFar(summit)) continue;
    const far = flood(summit, isFar);
    const near = flood(peak, (cell) => isLand(cell) && !far.has(cell));
    cut.ofCell = cut.ofCell.map((owner, cell) =>
      isLand(cell) && !near.has(cell) ? cut.peaks.length : owner,
    );
    const share = cut.shares[island] * line.share;
    cut.peaks.push(summit);
    cut.shares.push(share);
    cut.shares[island] -= share;
    const moved = pulls[island].map(
      (pull, position) => pull * Number(line.beyond[middleCell(position)]),
    );
    pulls[island] = pulls[island].map((pull, position) => pull - moved[position]);
    pulls.push(moved);
    return true;
  }
  return false;
}
