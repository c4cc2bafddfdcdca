// The reader's names, splits and labels. They stay in this browser, under this map's identity.
import { about } from "./atlas.js";

/** @typedef {{names: Record<string, string>, split: string[],
 *   labels: Record<number, string[]>}} Edits Names go by topic id, and labels by row. */

const STORE = `ccg map ${about.identity}`;

/** @type {Edits} */
export const edits = { names: {}, split: [], labels: {} };
/** @type {Edits[]} */
const undoable = [];
export const editing = { isKept: true, canUndo: false, onChange: () => {} };

/** Browsers refuse storage in a sandbox, and when it is full. @param {() => void} use */
function withStorage(use) {
  try {
    use();
    editing.isKept = true;
  } catch {
    editing.isKept = false;
  }
}

function readEdits() {
  withStorage(() => Object.assign(edits, JSON.parse(localStorage.getItem(STORE) ?? "{}")));
}

/** @param {Partial<Edits>} changes */
function keepEdits(changes) {
  Object.assign(edits, changes);
  withStorage(() => localStorage.setItem(STORE, JSON.stringify(edits)));
  editing.canUndo = undoable.length > 0;
  editing.onChange();
}

/** @param {Partial<Edits>} changes */
export function edit(changes) {
  undoable.push({ ...edits });
  keepEdits(changes);
}

export function undo() {
  const earlier = undoable.pop();
  if (earlier) keepEdits(earlier);
}

/** The commands read names that differ only in case or spacing as one. @param {string} name */
export function nameKey(name) {
  return name.trim().replace(/\s+/g, " ").toLowerCase();
}

readEdits();
// Another tab on the same map would otherwise overwrite this one's work.
addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  readEdits();
  undoable.length = 0;
  editing.canUndo = false;
  editing.onChange();
});
