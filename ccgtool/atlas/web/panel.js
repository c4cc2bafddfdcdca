// The side panel: the topics, a search's islands, a selection, or a document.
import { choose, searchFor, visit } from "./actions.js";
import { ranked } from "./arrays.js";
import { about, density, idf, wordWeights } from "./atlas.js";
import { documents, wordsOf } from "./documents.js";
import { button, byId, counted, fill, make, percent, tinted } from "./dom.js";
import { topicEditor } from "./editor.js";
import { allowedRows, groupSizes, isFiltered, topicFigures } from "./filters.js";
import {
  currentMatches,
  currentQuery,
  currentSearch,
  currentSelection,
  isSearching,
  listedRows,
  searchKey,
} from "./focus.js";
import { documentList } from "./listing.js";
import { tellingWords } from "./naming.js";
import { overview } from "./overview.js";
import { documentPanel } from "./reader.js";
import { ownColour, state } from "./state.js";
import { stepBack, steps } from "./steps.js";
import { nearestSpellings } from "./tokens.js";
import { currentTopics, topicsKey } from "./topics.js";
import { cornerOf } from "./torus.js";

const ISLANDS_SHOWN = 5;
const panel = byId("panel");

/** @param {string[]} words @param {string} prefix What the search keeps, to narrow it. */
function chips(words, prefix = "") {
  return make("div.chips", ...words.map((it) => button("chip", () => searchFor(prefix + it), it)));
}

/** How the listed documents divide among the groups of the column in colour. */
function breakdown() {
  const rows = listedRows();
  if (!documents || state.color < 0 || !rows.length) return null;
  const { groups, colours, kind } = about.columns[state.color];
  const shares = groupSizes(state.color, rows).map((size) => size / rows.length);
  const overall = groupSizes(state.color, allowedRows()).map((size) => size / allowedRows().length);
  const leading = ranked(shares);
  const slices = (kind === "categories" ? leading : leading.toSorted((a, b) => a - b)).map(
    (group) => {
      const slice = tinted(make("span"), colours[group]);
      slice.style.flexGrow = String(1000 * shares[group]);
      slice.title = `${groups[group]}: ${percent(shares[group])}`;
      return slice;
    },
  );
  const caption = leading
    .slice(0, 3)
    .map(
      (group) => `${groups[group]} ${percent(shares[group])} (${percent(overall[group])} overall)`,
    );
  return make("div", make("div.stack", ...slices), make("p.note", caption.join(" · ")));
}

/** @param {string} name */
function listed(name) {
  if (!about.documents) return [make("p.note", "This map was made without its documents.")];
  if (!documents) return [make("p.note", "Loading the documents…")];
  return [breakdown(), documentList(listedRows(), name, currentSearch()?.keywords)];
}

/** @param {import("./search.js").Search} found */
function searchPanel({ islands, elsewhere }) {
  const entries = islands.map(({ words, share, rows, colour, peak }, index) => {
    const count = documents && ` · ${counted(rows.length, "document")}`;
    const entry = button(
      "entry.island",
      () => visit(`island:${index + 1}`, cornerOf(peak)),
      make("span.badge", `${index + 1}`),
      make(
        "span.name",
        make("strong", words.slice(0, 2).join(", ")),
        " ",
        words.slice(2, 7).join(", "),
        make("small", `${percent(share)} of it`, count),
      ),
    );
    return tinted(entry, ownColour(colour));
  });
  const { ignored } = currentQuery();
  const strays = make(
    "span.name",
    `${counted(elsewhere.length, "document")} that no island explains`,
  );
  return [
    make("p.kicker", "Search"),
    make("h2", `“${state.query}” lights ${counted(islands.length, "island")}`),
    make("p.note", "Each island is a different context in which it is used."),
    ignored.length > 0 &&
      make("p.note", `This map has no texts, so it cannot check: ${ignored.join(", ")}.`),
    ...entries.slice(0, ISLANDS_SHOWN),
    entries.length > ISLANDS_SHOWN &&
      make(
        "details",
        make("summary", `${entries.length - ISLANDS_SHOWN} more`),
        ...entries.slice(ISLANDS_SHOWN),
      ),
    elsewhere.length > 0 && button("entry.elsewhere", () => choose("elsewhere"), strays),
    ...listed(state.query),
  ];
}

/** @param {import("./focus.js").Selection} selection */
function selectionPanel({ kind, index, inside }) {
  /** @param {string} kicker @param {string[]} words @param {string} name */
  const described = (kicker, words, name, prefix = "") => [
    make("p.kicker", kicker),
    make("h2", words.slice(0, 3).join(", ")),
    chips(words, prefix),
    ...listed(name),
  ];
  const island = kind === "island" && currentSearch()?.islands[index];
  if (island) {
    const kicker = `Island ${index + 1} · ${percent(island.share)} of “${state.query}”`;
    return described(kicker, island.words, `${state.query} island ${index + 1}`, `${state.query} `);
  }
  if (kind === "topic") {
    const [topic, { share }] = [currentTopics().list[index], topicFigures()[index]];
    const whole = documents && isFiltered() && ` (${percent(topic.size / about.count)} of all)`;
    return [
      make("p.kicker", `Topic ${topic.id} · ${percent(share)} of the documents`, whole),
      make("h2", topic.name),
      chips(topic.words),
      topicEditor(topic),
      ...listed(`topic ${topic.id}`),
    ];
  }
  if (kind === "elsewhere") {
    return [
      make("h2", `“${state.query}” away from its islands`),
      ...listed(`${state.query} elsewhere`),
    ];
  }
  if (kind === "all") return [make("h2", "All documents"), ...listed("documents")];
  const weights = documents
    ? sharedWords(listedRows())
    : wordWeights((cell) => inside[cell] * (density[cell] + 1e-9));
  const kicker = documents ? "Selected area: the documents whose dots are in it" : "Selected area";
  return described(kicker, tellingWords(weights, [], 20), "selection");
}

/** How much each word sets some documents apart. @param {number[]} rows */
function sharedWords(rows) {
  const weights = new Float64Array(about.words.length);
  for (const row of rows) for (const word of wordsOf(row)) weights[word] += idf[word] ** 2;
  return weights;
}

function noMatchPanel() {
  const [word] = currentQuery().unknown;
  const hidden = currentMatches()?.length ?? 0;
  const nearest =
    word && !hidden ? nearestSpellings(word).map((it) => state.query.replace(word, () => it)) : [];
  const hasTexts = about.documents?.chunks.length;
  return [
    make(
      "h2",
      hasTexts || !word ? `No document matches “${state.query}”` : `“${word}” is not on the map`,
    ),
    hidden > 0 && make("p.note", `The filters hide ${counted(hidden, "document")}.`),
    !hasTexts &&
      make("p.note", "This map has no texts, and leaves out very rare and very common words."),
    nearest.length > 0 && make("p.note", "Try:"),
    chips(nearest),
  ];
}

function currentPanel() {
  const [selection, found] = [currentSelection(), currentSearch()];
  if (documents && state.document >= 0) return documentPanel(state.document);
  if (selection && (!found || ["island", "elsewhere"].includes(selection.kind)))
    return selectionPanel(selection);
  if (found) return searchPanel(found);
  if (isSearching() || (state.query && about.documents && !documents))
    return [make("p.note", "Searching…")];
  if (state.query) return noMatchPanel();
  return state.select.startsWith("topic:") ? [make("h2", "This map has no such topic now")] : null;
}

/** The panel at each step, so that going back finds it as it was left.
 * @type {{key: string, nodes: ChildNode[], scroll: number, focus: Element?}[]} */
const leftPanels = [];
let shown = { key: "", depth: 0 };

export function showPanel() {
  const key = JSON.stringify([state, searchKey(), topicsKey()]);
  if (key === shown.key) return;
  const focus = panel.contains(document.activeElement) ? document.activeElement : null;
  const wasEditing = shown.depth === steps.depth && panel.querySelector(".editor[open]");
  leftPanels[shown.depth] = {
    key: shown.key,
    nodes: [...panel.childNodes],
    scroll: panel.scrollTop,
    focus,
  };
  const left = steps.isReturn && shown.depth !== steps.depth ? leftPanels[steps.depth] : undefined;
  shown = { key, depth: steps.depth };
  if (left?.key === key) fill(panel, ...left.nodes);
  else {
    const content = currentPanel();
    fill(panel, ...(content ? [button("plain.back", stepBack, "← Back"), ...content] : overview()));
    panel.querySelector(".editor")?.toggleAttribute("open", Boolean(wasEditing));
  }
  panel.scrollTop = left?.scroll ?? 0;
  const target = left?.focus?.isConnected ? left.focus : focus && panel;
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}
