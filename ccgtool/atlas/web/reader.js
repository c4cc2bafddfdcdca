// The panel for one document: its windows, its text in their colours, and similar documents.
import { about, topicName } from "./atlas.js";
import { flyTo } from "./camera.js";
import { loaded, textOf, wordsOf } from "./documents.js";
import { button, make, percent, tinted } from "./dom.js";
import { currentExplanation, isAllowed } from "./focus.js";
import { documentEntry, marked, shortenedNote } from "./listing.js";
import { similarTo } from "./reading.js";
import { HEIGHT, middleOf, WINDOW_HEIGHT, windowAt } from "./torus.js";

/** @param {import("./reading.js").Explanation} explanation */
function windowEntry({ position, share, colour, words }) {
  const { x, y } = middleOf(windowAt(position));
  const names = words.slice(0, 8).map((word) => about.words[word]);
  const entry = button(
    "entry.window",
    () => flyTo(x, y, HEIGHT / WINDOW_HEIGHT / 2.5),
    make("span.swatch"),
    make("span.name", names.join(", ")),
    make("span.figure", percent(share)),
  );
  return tinted(entry, colour);
}

/** @param {number} row */
export function documentPanel(row) {
  const { ids, cells, topics } = loaded();
  const explanation = currentExplanation() ?? [];
  const colourOf = new Map(explanation.flatMap((it) => it.words.map((word) => [word, it.colour])));
  const body = make("div.text");
  body.dir = "auto";
  textOf(row).then((text) => {
    const nodes = marked(text, (word) => {
      const colour = colourOf.get(word);
      return colour ? tinted(make("mark"), colour) : make("span.minor");
    });
    for (const node of nodes) body.append(node);
    if (text.length > (about.documents?.shortenedTo || Infinity)) body.after(shortenedNote());
  });
  const facts = about.columns.map((column, index) => [column.name, cells[index][row]]);
  facts.push(["topic", topics[row] < 0 ? "unplaced: no word is known" : topicName(topics[row])]);
  const similar = similarTo(row, isAllowed, 8);
  return [
    make("p.kicker", "Document"),
    make("h2", ids[row]),
    make(
      "dl",
      ...facts.flatMap(([name, value]) => (value ? [make("dt", name), make("dd", value)] : [])),
    ),
    body,
    explanation.length > 0 && make("h3", "Its windows on the map"),
    ...explanation.map(windowEntry),
    wordsOf(row).length > colourOf.size &&
      make("p.note", "Dotted words belong to smaller windows."),
    similar.length > 0 && make("h3", "Similar documents"),
    make("div.documents", ...similar.map((other) => documentEntry(other, []))),
  ];
}
