// Naming, merging, splitting and setting aside topics, and taking the edits away.
import { choose } from "./actions.js";
import { about } from "./atlas.js";
import { saveSheet } from "./csv.js";
import { documents } from "./documents.js";
import { button, byId, figure, fill, make, textField } from "./dom.js";
import { edit, editing, edits, undo } from "./edits.js";
import { saveLabels } from "./labelling.js";
import { update } from "./steps.js";
import { currentTopics } from "./topics.js";

/** @param {import("./topics.js").Piece[]} pieces @param {string} [name] By default, their own. */
export function rename(pieces, name) {
  const names = Object.fromEntries(pieces.map((piece) => [piece.id, name ?? piece.ownName]));
  edit({ names: { ...edits.names, ...names } });
}

/** @param {import("./topics.js").Topic} topic */
export function topicEditor(topic) {
  const { id, name, pieces, parts } = topic;
  const others = currentTopics().list.filter((other) => other !== topic);
  const merger = document.createElement("select");
  Object.assign(merger, { className: "field", ariaLabel: "Merge into another topic" });
  merger.append(new Option("Merge into…"), ...others.map((other) => new Option(other.name)));
  merger.addEventListener("change", () => rename(pieces, others[merger.selectedIndex - 1].name));
  const whole = edits.split.find((it) => id.startsWith(`${it}.`));
  /** @param {string[]} split @param {string} shown The topic to go on with. */
  const resplit = (split, shown) => () => {
    update({ select: `topic:${shown}` }, false);
    edit({ split });
  };
  const setAside = () => {
    rename(pieces, "");
    choose("");
  };
  const moves = make(
    "div.moves",
    pieces.length > 1 && button("plain", () => rename(pieces), "Unmerge"),
    pieces.length === 1 &&
      parts.length > 1 &&
      button("plain", resplit([...edits.split, id], parts[0].id), "Split in two"),
    whole &&
      button(
        "plain",
        resplit(
          edits.split.filter((it) => it !== whole),
          whole,
        ),
        "Rejoin its parts",
      ),
    others.length > 0 && button("plain", setAside, "Set aside"),
  );
  const field = textField("Name, then Enter", name, (text) => rename(pieces, text));
  return make(
    "details.editor",
    make("summary", "Edit this topic"),
    field,
    others.length > 0 && merger,
    moves,
  );
}

function saveNames() {
  const rows = currentTopics().pieces.map((it) => [
    it.id,
    it.name,
    it.size,
    it.words.join(", "),
    "",
    about.madeFor,
  ]);
  saveSheet([["topic", "name", "documents", "words", "example", "made_for"], ...rows], "names");
}

export function showEdits() {
  const labelled = Object.keys(edits.labels).length;
  const hasNames = edits.split.length + Object.keys(edits.names).length > 0;
  const clear = () => edit({ names: {}, split: [], labels: {} });
  fill(
    byId("edits"),
    hasNames && button("plain", saveNames, "Download names"),
    documents &&
      labelled > 0 &&
      button("plain", saveLabels, `Download labels (${figure(labelled)})`),
    editing.canUndo && button("plain", undo, "Undo"),
    (hasNames || labelled > 0) && button("plain", clear, "Clear"),
    editing.canUndo &&
      !editing.isKept &&
      make("span", "This browser cannot keep edits: download them."),
  );
}
