// Labelling documents, and the sheet that `vectorize --labels` takes.
import { about } from "./atlas.js";
import { saveSheet } from "./csv.js";
import { loaded } from "./documents.js";
import { button, byId, make, textField } from "./dom.js";
import { edit, edits, nameKey } from "./edits.js";
import { state } from "./state.js";

/** Labels keep their number keys for as long as the page is open. @type {Set<string>} */
const labelsMet = new Set();

function knownLabels() {
  for (const labels of Object.values(edits.labels))
    for (const label of labels) labelsMet.add(label);
  return [...labelsMet];
}

/** @param {number[]} rows @param {string} label */
function countLabelled(rows, label) {
  return rows.filter((row) => edits.labels[row]?.includes(label)).length;
}

/** @param {number[]} rows @param {string[]} chosen @param {boolean} isGiven */
function setLabels(rows, chosen, isGiven) {
  const labels = { ...edits.labels };
  for (const row of rows) {
    const others = (labels[row] ?? []).filter((it) => !chosen.includes(it));
    labels[row] = isGiven ? [...others, ...chosen] : others;
    if (!labels[row].length) delete labels[row];
  }
  edit({ labels });
}

/** @param {number[]} rows @param {string} label */
function toggleLabel(rows, label) {
  setLabels(rows, [label], countLabelled(rows, label) < rows.length);
}

/** A number key labels the entry that has the focus, or else the open document.
 * @param {number} number @param {HTMLElement} target */
export function labelByKey(number, target) {
  const [row, label] = [Number(target.dataset.row ?? state.document), knownLabels()[number - 1]];
  if (row >= 0 && label) toggleLabel([row], label);
}

/** The documents that each row of label buttons acts on. @type {WeakMap<Element, number[]>} */
const rowsOfButtons = new WeakMap();

/** @param {number[]} rows @param {string} prompt */
export function labeller(rows, prompt) {
  const field = textField(prompt, "", (text) => {
    const typed = text
      .split(about.separator)
      .map((it) => it.trim())
      .filter(Boolean);
    const labels = typed.map(
      (it) => [...knownLabels(), ...typed].find((known) => nameKey(known) === nameKey(it)) ?? it,
    );
    setLabels(rows, [...new Set(labels)], true);
  });
  field.id = "new-label";
  const buttons = make("div.chips.labeller");
  rowsOfButtons.set(buttons, rows);
  return make("div", field, buttons);
}

/** @param {number} row */
export function labelsText(row) {
  return edits.labels[row]?.join(`${about.separator} `) ?? "";
}

/** Brings the panel's labels up to date in place, so that the reader keeps theirs. */
export function showLabels() {
  for (const tag of byId("panel").querySelectorAll(".labels")) {
    tag.textContent = labelsText(Number(tag.closest("button")?.dataset.row));
  }
  const buttons = byId("panel").querySelector(".labeller");
  const rows = buttons && rowsOfButtons.get(buttons);
  if (!buttons || !rows) return;
  knownLabels().forEach((label, index) => {
    if (!buttons.children[index]) {
      const number = index < 9 && make("kbd", `${index + 1}`);
      buttons.append(button("chip", () => toggleLabel(rows, label), number, label));
    }
    const count = countLabelled(rows, label);
    buttons.children[index].setAttribute(
      "aria-pressed",
      count && count < rows.length ? "mixed" : String(count > 0),
    );
  });
}

/** Other documents are left out, so that they keep any labels that they have. */
export function saveLabels() {
  const rows = loaded().ids.flatMap((id, row) =>
    edits.labels[row] ? [[id, labelsText(row)]] : [],
  );
  saveSheet([["id", "label"], ...rows], "labels");
}
