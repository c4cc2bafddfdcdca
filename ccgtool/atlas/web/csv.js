// Downloads documents as a sheet. Text that would run as a formula is neutralised, as in
// cli/output.py.
import { about, topicName } from "./atlas.js";
import { loaded, textOf } from "./documents.js";
import { currentSearch } from "./focus.js";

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
  const { ids, cells, topics } = loaded();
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
  fields.set(unused("topic"), (row) => topics[row] + 1 || "");
  fields.set(unused("topic_name"), (row) => (topics[row] < 0 ? "" : topicName(topics[row])));
  if (islands) fields.set(unused("island"), (row) => islandOf.get(row) ?? "");

  const lines = [csvLine([...fields.keys()])];
  for (const row of rows) {
    lines.push(csvLine(await Promise.all([...fields.values()].map((field) => field(row)))));
  }
  // Without the mark, Excel reads anything beyond ASCII in a local code page.
  const mark = lines.some((line) => /\P{ASCII}/u.test(line)) ? "\ufeff" : "";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([mark, ...lines], { type: "text/csv" }));
  link.download = `${name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-").slice(0, 60)}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
