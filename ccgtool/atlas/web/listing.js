// Lists of documents, with snippets. They grow as the reader scrolls, so they have no limit.
import { openDocument } from "./actions.js";
import { about } from "./atlas.js";
import { download } from "./csv.js";
import { loaded, textOf } from "./documents.js";
import { button, counted, figure, make, tinted } from "./dom.js";
import { currentQuery } from "./focus.js";
import { labeller, labelsText } from "./labelling.js";
import { patternOf } from "./query.js";
import { redraw, scene } from "./scene.js";
import { colourColumn, state } from "./state.js";
import { shownGroup } from "./terrain.js";
import { wordsIn } from "./tokens.js";

const SNIPPET_LENGTH = 170;
const PAGE = 30;

/** A text as nodes, with its words wrapped where `wrapper` gives an element for them.
 * @param {string} text @param {(word: number) => HTMLElement | undefined} wrapper */
export function marked(text, wrapper) {
  /** @type {(string | HTMLElement)[]} */
  const nodes = [];
  let done = 0;
  for (const { start, end, word } of wordsIn(text)) {
    const element = end > done && wrapper(word);
    if (!element) continue;
    element.textContent = text.slice(Math.max(start, done), end);
    nodes.push(text.slice(done, Math.max(start, done)), element);
    done = end;
  }
  return [...nodes, text.slice(done)];
}

/** A line of the text, from a little before the first thing searched for.
 * @param {string} text @param {number[]} keywords */
export function snippet(text, keywords) {
  const terms = state.document < 0 ? currentQuery().inTexts.filter((it) => !it.isUnwanted) : [];
  const patterns = terms.map((term) => patternOf(term.text).source);
  const literal = new RegExp(`(${patterns.join("|") || "(?!)"})`, "i");
  let first = text.search(literal);
  for (const found of keywords.length && first < 0 ? wordsIn(text) : []) {
    if (!keywords.includes(found.word)) continue;
    first = found.start;
    break;
  }
  let start = Math.max(0, first - 50);
  if (start) start += text.slice(start, first).search(/\s/) + 1;
  const line = text
    .slice(start, start + 20 * SNIPPET_LENGTH)
    .replace(/\s+/g, " ")
    .trim();
  const cut =
    line.length > SNIPPET_LENGTH
      ? `${line.slice(0, SNIPPET_LENGTH).replace(/ \S{0,20}$/, "")}…`
      : line;
  return (start ? `…${cut}` : cut)
    .split(literal)
    .flatMap((piece, index) =>
      index % 2
        ? make("mark", piece)
        : marked(piece, (word) => (keywords.includes(word) ? make("mark") : undefined)),
    );
}

/** @param {number} row @param {number[]} keywords */
export function documentEntry(row, keywords) {
  const { ids, cells } = loaded();
  const column = Math.max(0, state.color);
  const value = cells[column]?.[row];
  const tag = value && make("span.tag", value);
  if (tag && colourColumn() >= 0) {
    tinted(tag, about.columns[column].colours[shownGroup(row)]).classList.add("coloured");
  }
  const excerpt = make("span.snippet");
  textOf(row).then((text) => excerpt.append(...snippet(text, keywords)));
  const heading = make("span.heading", make("span.id", ids[row]), tag);
  const entry = button(
    "document",
    () => openDocument(row),
    heading,
    excerpt,
    make("span.labels", labelsText(row)),
  );
  entry.dataset.row = String(row);
  /** @param {number} pointed */
  const ring = (pointed) => () => {
    scene.pointedRow = pointed;
    redraw();
  };
  entry.addEventListener("pointerenter", ring(row));
  entry.addEventListener("pointerleave", ring(-1));
  return entry;
}

/** @param {number[]} rows @param {string} name For the download. @param {number[]} keywords */
export function documentList(rows, name, keywords = []) {
  const save = button("primary", async () => {
    save.toggleAttribute("disabled", true);
    await download(rows, name);
    save.toggleAttribute("disabled", false);
  });
  save.textContent = "Download CSV";
  const list = make("div.documents");
  const addPage = () => {
    const start = list.childElementCount;
    list.append(...rows.slice(start, start + PAGE).map((row) => documentEntry(row, keywords)));
    watcher.disconnect();
    if (list.lastElementChild && start + PAGE < rows.length) watcher.observe(list.lastElementChild);
  };
  const watcher = new IntersectionObserver((seen) => {
    if (seen.some((entry) => entry.isIntersecting)) addPage();
  });
  addPage();
  const limit = about.documents?.shortenedTo;
  return make(
    "section",
    make("div.toolbar", make("h3", counted(rows.length, "document")), rows.length > 0 && save),
    rows.length > 0 &&
      labeller(rows, `Label ${rows.length > 1 ? `all ${figure(rows.length)}` : "it"}…`),
    Boolean(limit) && shortenedNote(),
    list,
  );
}

export function shortenedNote() {
  const limit = counted(about.documents?.shortenedTo ?? 0, "character");
  return make("p.note", `Long texts are shortened to ${limit}, here and in downloads.`);
}
