// Cuts the cells that a keyword lights into islands. It mirrors search/islands.py, step for step,
// and a test holds the two to the same answers.
import { largest, ranked, total } from "./arrays.js";
import { about } from "./atlas.js";
import {
  AREA,
  besideCell,
  cornerOf,
  gap,
  HEIGHT,
  overlap,
  SIZE,
  smoothed,
  WIDTH,
  windowSums,
} from "./torus.js";

/** @typedef {{height: Float64Array, ofCell: Int32Array, peaks: number[], shares: number[]}} Cut */

/** @param {Float64Array[]} levels One row for each keyword. @returns {Cut} */
export function findIslands(levels) {
  let height = new Float64Array(SIZE).fill(1);
  const lit = new Uint8Array(SIZE);
  for (const row of levels) {
    const near = reliefOf(row);
    const floor = levels.length > 1 ? Math.ceil(largest(near) * about.rules.floor + 1) : 0;
    height = height.map((value, cell) => value * (near[cell] + floor));
    const top = largest(height) || 1;
    height = height.map((value) => value / top);
    for (let cell = 0; cell < SIZE; cell++) if (near[cell] > 0) lit[cell] = 1;
  }
  height = height.map((value, cell) => value * lit[cell]);
  const summitOf = climb(height);
  const mass = new Float64Array(SIZE);
  for (let cell = 0; cell < SIZE; cell++) {
    if (summitOf[cell] >= 0) mass[summitOf[cell]] += height[cell];
  }
  const [all, most] = [total(mass), largest(mass)];
  const peaks = ranked(mass)
    .slice(0, about.rules.most_islands)
    .filter((peak) => mass[peak] / all >= about.rules.least_share || mass[peak] === most);
  const ofCell = summitOf.map((summit) => peaks.indexOf(summit));
  return { height, ofCell, peaks, shares: peaks.map((peak) => mass[peak] / all) };
}

/** @param {Float64Array} levels */
function reliefOf(levels) {
  const halfArea = Math.ceil(about.window[0] / 2) * Math.ceil(about.window[1] / 2);
  const narrow = smoothed(levels, 2);
  return smoothed(levels, 1).map((wide, cell) => wide * halfArea ** 2 + narrow[cell] * AREA ** 2);
}

/** The summit that each cell belongs to, or -1. @param {Float64Array} height */
function climb(height) {
  const uphill = new Int32Array(SIZE).fill(-1);
  /** @param {number} cell */
  const summit = (cell) => {
    let at = cell;
    while (uphill[at] !== at) {
      uphill[at] = uphill[uphill[at]];
      at = uphill[at];
    }
    return at;
  };
  /** @param {number} a @param {number} b */
  const loftier = (a, b) => (height[b] > height[a] || (height[b] === height[a] && b < a) ? b : a);

  for (const cell of ranked(height, about.rules.shore * largest(height))) {
    const higher = besideCell(cell).filter((other) => AREA > 1 && uphill[other] >= 0);
    uphill[cell] = higher.length ? higher.reduce(loftier) : cell;
    const summits = higher.map(summit);
    for (const lower of summits) {
      const top = summits.reduce(loftier);
      const isBump = height[cell] >= about.rules.saddle * height[lower];
      if (isBump || overlap(lower, top) > 0) uphill[lower] = top;
    }
  }
  return uphill.map((next, cell) => (next < 0 ? -1 : summit(cell)));
}

/** For each island and position, how much of a keyword that window draws from the island.
 * @param {Cut} cut @param {Float64Array} levels */
export function pull(cut, levels) {
  return cut.peaks.map((peak, island) => {
    const from = cornerOf(peak);
    const owned = levels.map((level, cell) => (cut.ofCell[cell] === island ? level : 0));
    return windowSums(owned).map((drawn, position) => {
      const to = cornerOf(position);
      const squared = gap(from.x, to.x, WIDTH) ** 2 + gap(from.y, to.y, HEIGHT) ** 2;
      return drawn + (1 / (1 + squared)) * about.rules.nearness;
    });
  });
}
