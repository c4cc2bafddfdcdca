// The documents in play, and every figure that is counted from them.
import { range, remembered } from "./arrays.js";
import { about } from "./atlas.js";
import { documents, groupsOf } from "./documents.js";
import { state } from "./state.js";
import { currentTopics, topicsKey } from "./topics.js";

export function isFiltered() {
  return state.only.some((kept) => kept.length);
}

export function filterKey() {
  return [state.only, Boolean(documents)];
}

/** For each column, whether each document passes its filter. Null if it has none. */
const passes = remembered(filterKey, () =>
  state.only.map((kept, column) =>
    documents && kept.length
      ? range(about.count).map((row) => groupsOf(column, row).some((it) => kept.includes(it)))
      : null,
  ),
);

/** The documents that pass every filter but one column's. @param {number} column */
function rowsApartFrom(column) {
  const tests = passes().filter((_, other) => other !== column);
  return range(documents ? about.count : 0).filter((row) => tests.every((it) => !it || it[row]));
}

export const allowedRows = remembered(filterKey, () => rowsApartFrom(-1));

/** @param {number[]} rows */
export function allowedAmong(rows) {
  const tests = passes();
  return rows.filter((row) => tests.every((it) => !it || it[row]));
}

/** @param {number} column @param {number[]} rows */
export function groupSizes(column, rows) {
  const sizes = about.columns[column].groups.map(() => 0);
  for (const row of rows) for (const group of groupsOf(column, row)) sizes[group]++;
  return sizes;
}

/** What choosing each group would give, under the other columns' filters and any search.
 * @param {number} column @param {number[]?} matches */
export function sizesOnOffer(column, matches) {
  if (!documents) return about.columns[column].sizes;
  const [rows, matching] = [rowsApartFrom(column), matches && new Set(matches)];
  return groupSizes(column, matching ? rows.filter((row) => matching.has(row)) : rows);
}

/** The filters in words, one for each column; empty where it has none. */
export function filterNames() {
  return state.only.map((kept, column) => {
    const { name, groups, timeline } = about.columns[column];
    const inOrder = kept.toSorted((a, b) => a - b);
    const names = inOrder.map((group) => groups[group]);
    const isSpan =
      timeline.length && kept.length > 2 && inOrder.at(-1) === inOrder[0] + kept.length - 1;
    return kept.length
      ? `${name}: ${isSpan ? `${names[0]} to ${names.at(-1)}` : names.join(", ")}`
      : "";
  });
}

/** The first column of dates, or -1. */
export const timeColumn = about.columns.findIndex((column) => column.timeline.length > 1);

/** For each topic, the documents in play that have it as their main one, their share, that share
 * as a multiple of the topic's share of all, and its share in each period that has documents. */
export const topicFigures = remembered(
  () => [filterKey(), topicsKey()],
  () => {
    const { list, ofRow } = currentTopics();
    const counts = list.map((topic) => (documents ? 0 : topic.size));
    for (const row of allowedRows()) if (ofRow[row] >= 0) counts[ofRow[row]]++;
    const inPlay = documents ? allowedRows().length : about.count;

    const overTime = documents && timeColumn >= 0 ? rowsApartFrom(timeColumn) : [];
    const members = list.map(() => /** @type {number[]} */ ([]));
    for (const row of overTime) members[ofRow[row]]?.push(row);
    const wholes = overTime.length ? groupSizes(timeColumn, overTime) : [];
    const periods = about.columns[timeColumn]?.timeline.filter((group) => wholes[group]) ?? [];
    return list.map((topic, index) => {
      const [count, share] = [counts[index], counts[index] / (inPlay || 1)];
      const sizes = periods.length ? groupSizes(timeColumn, members[index]) : [];
      const trend = periods.map((group) => sizes[group] / wholes[group]);
      return { count, share, trend, lift: topic.size ? share / (topic.size / about.count) : 1 };
    });
  },
);

/** Smaller differences from the whole are left unmarked. */
const LEAST_LIFT = 1.25;

/** Such as "▲2.1×", if the topic is over- or under-represented. @param {number} topic */
export function liftMark(topic) {
  const { lift, count } = topicFigures()[topic];
  if (!count || (lift < LEAST_LIFT && lift > 1 / LEAST_LIFT)) return "";
  return `${lift > 1 ? "▲" : "▼"}${lift.toFixed(lift < 0.095 ? 2 : 1)}×`;
}
