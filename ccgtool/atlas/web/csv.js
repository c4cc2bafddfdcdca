// Downloads documents as a sheet. Text that would run as a formula is neutralised, as in
// data/sheets.py.
import { about } from "./atlas.js";
import { loaded, textOf } from "./documents.js";
import { filterNames } from "./filters.js";
import { currentSearch } from "./focus.js";
import { topicOf } from "./topics.js";

const FORMULA = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const PLAIN_NUMBER = /^[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?%?$/;

/** @param {(string | number)[]} cells */
function csvLine(cells) {
  const quoted = cells.map(String).map((cell) => {
    const safe = FORMULA.test(cell) && !PLAIN_NUMBER.test(cell) ? `'${cell}` : cell;
    // Some spreadsheets also split at semicolons and tabs.
    return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  });
  return `${quoted.join(",")}\r\n`;
}

/** @param {number[]} rows @param {string} name */
export async function download(rows, name) {
  if (!about.documents) return;
  const { idName, textName, chunks } = about.documents;
  const { ids, cells } = loaded();
  const islands = currentSearch()?.islands;
  const islandOf = new Map(islands?.flatMap((it, i) => it.rows.map((row) => [row, i + 1])));

  /** @type {Map<string, (row: number) => string | number | Promise<string>>} */
  const fields = new Map([[idName, (/** @type {number} */ row) => ids[row]]]);
  for (const [i, column] of about.columns.entries())
    fields.set(column.name, (row) => cells[i][row]);
  /** @param {string} wanted @returns {string} */
  const unused = (wanted) =>
    [...fields.keys()].some((it) => it.toLowerCase() === wanted) ? unused(`ccg_${wanted}`) : wanted;
  if (chunks.length) fields.set(textName === "text" ? unused("text") : textName, textOf);
  fields.set(unused("topic"), (row) => topicOf(row)?.id ?? "");
  fields.set(unused("topic_name"), (row) => topicOf(row)?.name ?? "");
  if (islands) fields.set(unused("island"), (row) => islandOf.get(row) ?? "");

  const table = [[...fields.keys()].map((key) => /** @type {string | number} */ (key))];
  for (const row of rows) table.push(await Promise.all([...fields.values()].map((it) => it(row))));
  saveSheet(table, [name, ...filterNames().filter(Boolean)].join(" "));
}

/** @param {(string | number)[][]} table @param {string} name */
export function saveSheet(table, name) {
  const lines = table.map(csvLine);
  // Without the mark, Excel reads anything beyond ASCII in a local code page.
  const mark = lines.some((line) => /\P{ASCII}/u.test(line)) ? "\ufeff" : "";
  saveFile(new Blob([mark, ...lines], { type: "text/csv" }), name, "csv");
}

/** @param {Blob} content @param {string} name @param {string} ending */
export function saveFile(content, name, ending) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(content);
  anchor.download = `${name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").slice(0, 100)}.${ending}`;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}
