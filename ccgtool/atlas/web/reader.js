// The panel for one document: its windows, its text in their colours, and similar documents.
import { flyToWindow } from "./actions.js";
import { about } from "./atlas.js";
import { loaded, textOf, wordsOf } from "./documents.js";
import { button, make, percent, tinted } from "./dom.js";
import { allowedRows } from "./filters.js";
import { currentExplanation } from "./focus.js";
import { labeller } from "./labelling.js";
import { documentEntry, marked, shortenedNote } from "./listing.js";
import { similarTo } from "./reading.js";
import { topicOf } from "./topics.js";
import { middleOf, windowAt } from "./torus.js";

/** @param {import("./reading.js").Explanation} explanation */
function windowEntry({ position, share, colour, words }) {
  const names = words.slice(0, 8).map((word) => about.words[word]);
  const entry = button(
    "entry.window",
    () => flyToWindow(middleOf(windowAt(position))),
    make("span.swatch"),
    make("span.name", names.join(", ")),
    make("span.figure", percent(share)),
  );
  return tinted(entry, colour);
}

/** @param {number} row */
export function documentPanel(row) {
  const { ids, cells } = loaded();
  const explanation = currentExplanation() ?? [];
  const colourOf = new Map(explanation.flatMap((it) => it.words.map((word) => [word, it.colour])));
  const body = make("div.text");
  Object.assign(body, { dir: "auto", tabIndex: 0 });
  textOf(row).then((text) => {
    const nodes = marked(text, (word) => {
      const colour = colourOf.get(word);
      return colour ? tinted(make("mark"), colour) : make("span.minor");
    });
    for (const node of nodes) body.append(node);
    if (text.length > (about.documents?.shortenedTo || Infinity)) body.after(shortenedNote());
  });
  const facts = about.columns.map((column, index) => [column.name, cells[index][row]]);
  facts.push(["topic", topicOf(row)?.name ?? "none"]);
  const similar = similarTo(row, allowedRows(), 8);
  return [
    make("p.kicker", "Document"),
    make("h2", ids[row]),
    make(
      "dl",
      ...facts.flatMap(([name, value]) => (value ? [make("dt", name), make("dd", value)] : [])),
    ),
    body,
    labeller([row], "Label it…"),
    explanation.length > 0 && make("h3", "Its windows on the map"),
    ...explanation.map(windowEntry),
    wordsOf(row).length > colourOf.size &&
      make("p.note", "Dotted words belong to smaller windows."),
    similar.length > 0 && make("h3", "Similar documents"),
    make("div.documents", ...similar.map((other) => documentEntry(other, []))),
  ];
}
