// What the ground shows: topics, a column's groups or a keyword's islands, with the documents.
import { argmax, largest, remembered, total } from "./arrays.js";
import { about, density } from "./atlas.js";
import { readBlock } from "./blocks.js";
import { areasBelow, areasOf } from "./contours.js";
import { documents, groupsOf, usageOf } from "./documents.js";
import { allowedRows, isFiltered } from "./filters.js";
import { currentSearch, searchKey } from "./focus.js";
import { homes, placeDots } from "./homes.js";
import { colourColumn, ownColour, state } from "./state.js";
import { currentTopics, topicsKey } from "./topics.js";
import { SIZE } from "./torus.js";

/**
 * @typedef {object} Terrain
 * @property {ArrayLike<number>} owners For each cell, an index into `colours`, or -1.
 * @property {string[]} colours
 * @property {Path2D[]} areas One for each colour.
 * @property {Path2D[]} lowlands Nested areas of ever lower ground.
 * @property {Path2D[]} borders
 */

const BANDS = [0.86, 0.72, 0.58, 0.44, 0.3, 0.16];

const topicAreas = remembered(topicsKey, () =>
  areasOf(currentTopics().ofCell, currentTopics().list.length),
);

/** Changes whenever the ground does. */
export function groundKey() {
  return [searchKey(), topicsKey(), state.color, state.document >= 0];
}

/** A page without documents brings each column's shading ready made. @type {Float32Array[]} */
const shadings = about.documents
  ? []
  : await Promise.all(about.columns.map((_, index) => readBlock(`shading-${index}`)));

/** Heights from 0 to 1, such that a few crowded cells do not flatten the rest.
 * @param {ArrayLike<number>} values */
function relief(values) {
  const sorted = Float64Array.from(values).sort();
  const low = Math.min(sorted[Math.floor(0.03 * SIZE)], sorted[SIZE - 1] / 3);
  const high = sorted[Math.floor(0.96 * SIZE)] || sorted[SIZE - 1];
  return Float64Array.from(
    values,
    (value) => (Math.max(0, value - low) / (high - low || 1)) ** 0.8,
  );
}

/** For each group of a column, its documents' usage of each cell. @param {number} column */
function groupUsages(column) {
  const { sizes } = about.columns[column];
  if (documents) {
    const members = sizes.map(() => /** @type {number[]} */ ([]));
    for (const row of allowedRows())
      for (const group of groupsOf(column, row)) members[group].push(row);
    return members.map((rows) => usageOf(rows));
  }
  const kept = state.only[column];
  return sizes.map((size, group) =>
    Float64Array.from(shadings[column].subarray(group * SIZE, (group + 1) * SIZE), (usage) =>
      !kept.length || kept.includes(group) ? usage * size : 0,
    ),
  );
}

/** Each cell takes the colour of the group that leads there, deeper the clearer its lead.
 * @param {number} column @returns {Terrain} */
function groupTerrain(column) {
  const { colours } = about.columns[column];
  const usages = groupUsages(column);
  // Between counts, which hide small groups, and rates, which let a tiny one take over.
  const sizes = usages.map(total);
  const scales = sizes.map((size) => Math.sqrt(size + total(sizes) / sizes.length / 2) || 1);
  const [owners, leads] = [new Int32Array(SIZE), new Float64Array(SIZE)];
  for (let cell = 0; cell < SIZE; cell++) {
    const claims = usages.map((usage, group) => usage[cell] / scales[group]);
    owners[cell] = largest(claims) ? argmax(claims) : -1;
    leads[cell] = Math.sqrt(largest(claims) ** 2 / (total(claims) || 1));
  }
  const lowlands = areasBelow(relief(leads), BANDS);
  return {
    owners,
    colours,
    areas: areasOf(owners, colours.length),
    lowlands,
    borders: topicAreas(),
  };
}

/** Without documents, filters cannot be combined, and the first one gives the shading. */
function filteredDensity() {
  if (about.documents) return documents ? usageOf(allowedRows()) : density;
  const usages = groupUsages(state.only.findIndex((kept) => kept.length));
  return density.map((_, cell) => total(usages.map((usage) => usage[cell])));
}

export const currentTerrain = remembered(
  groundKey,
  /** @returns {Terrain} */
  () => {
    const found = currentSearch();
    if (found) {
      const colours = found.islands.map((island) => ownColour(island.colour));
      const areas = areasOf(found.ofCell, colours.length);
      // Each island rises most of the way, so that weak ones show their shape too.
      const tops = found.islands.map((island) => found.height[island.peak] ** 0.8);
      const height = found.height.map((value, cell) => value / (tops[found.ofCell[cell]] ?? 1));
      const lowlands = areasBelow(
        height.map((value) => value ** 0.3),
        BANDS,
      );
      return { owners: found.ofCell, colours, areas, lowlands, borders: areas };
    }
    if (colourColumn() >= 0 && (documents || !about.documents)) return groupTerrain(state.color);
    const { list, ofCell } = currentTopics();
    return {
      owners: ofCell,
      colours: list.map((topic) => ownColour(topic.colour)),
      areas: topicAreas(),
      lowlands: areasBelow(relief(isFiltered() ? filteredDensity() : density), BANDS),
      borders: topicAreas(),
    };
  },
);

/** The group whose colour a document has. Of several, it is the rarest that passes the filter.
 * @param {number} row */
export function shownGroup(row) {
  const kept = state.only[state.color];
  return [...groupsOf(state.color, row)].findLast((it) => !kept.length || kept.includes(it)) ?? 0;
}

/** The dots to draw, in lists of one colour. A search moves its documents to their islands. */
export const currentDots = remembered(groundKey, () => {
  if (!documents) return null;
  const found = currentSearch();
  const islandOf = new Int16Array(about.count).fill(-1);
  found?.islands.forEach((island, index) => {
    for (const row of island.rows) islandOf[row] = index;
  });
  const { xs, ys } = found ? placeDots(islandOf, found.ofCell) : homes();
  for (const row of found?.elsewhere ?? []) [xs[row], ys[row]] = [homes().xs[row], homes().ys[row]];
  const rows = (state.query && !found ? [] : allowedRows()).filter((row) => xs[row] >= 0);
  if (colourColumn() >= 0) {
    const colourOf = new Int16Array(about.count);
    for (const row of rows) colourOf[row] = shownGroup(row);
    return { xs, ys, rows, colours: about.columns[state.color].colours, colourOf };
  }
  const colours = [...currentTerrain().colours, about.grey];
  const owners = found ? islandOf : currentTopics().ofRow;
  return {
    xs,
    ys,
    rows,
    colours,
    colourOf: owners.map((it) => (it < 0 ? colours.length - 1 : it)),
  };
});
