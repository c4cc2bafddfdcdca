// The side panel: the topics, a search's islands, a selection, or a document.
import { choose, searchFor, stepBack, visit } from "./actions.js";
import { largest, ranked } from "./arrays.js";
import { about, density, topicName, wordWeights } from "./atlas.js";
import { documents } from "./documents.js";
import { bar, button, byId, counted, fill, make, percent, tinted } from "./dom.js";
import {
  currentQuery,
  currentSearch,
  currentSelection,
  isAllowed,
  isSearching,
  listedRows,
  searchKey,
} from "./focus.js";
import { documentList } from "./listing.js";
import { tellingWords } from "./naming.js";
import { documentPanel } from "./reader.js";
import { state } from "./state.js";
import { nearestSpellings } from "./tokens.js";
import { cornerOf } from "./torus.js";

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
  const shares = groups.map(() => 0);
  for (const row of rows) shares[documents.groups[state.color][row]] += 1 / rows.length;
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
    .map((group) => `${groups[group]} (${percent(shares[group])})`);
  return make("div", make("div.stack", ...slices), make("p.note", caption.join(" · ")));
}

/** @param {string} name */
function listed(name) {
  if (!about.documents) return [make("p.note", "This map was made without its documents.")];
  if (!documents) return [make("p.note", "Loading the documents…")];
  return [breakdown(), documentList(listedRows(), name, currentSearch()?.keywords)];
}

function overview() {
  const most = largest(about.topics.map((topic) => topic.share));
  const entries = about.topics.map((topic, index) => {
    const [first, ...rest] = topic.words.slice(0, 4);
    const entry = button(
      "entry.topic",
      () => visit(`topic:${index + 1}`, topic),
      make("span.swatch"),
      make("span.name", make("strong", first ?? topicName(index)), " ", rest.join(", ")),
      bar(topic.share / most),
      make("span.figure", percent(topic.share)),
    );
    return tinted(entry, state.color < 0 ? topic.colour : about.grey);
  });
  const all = about.documents && button("plain", () => choose("all"), "All documents");
  const dots = about.documents ? ", and each dot is a document" : "";
  return [
    make(
      "p.intro",
      `Words that are used together lie close together${dots}. `,
      make("strong", "Click a region"),
      " to see what is in it, or ",
      make("strong", "zoom in"),
      " for more words.",
    ),
    make("div.toolbar", make("h3", counted(entries.length, "topic")), all),
    ...entries,
  ];
}

/** @param {import("./search.js").Search} found */
function searchPanel({ islands }) {
  const entries = islands.map(({ words, share, rows, colour, peak }, index) => {
    const count = documents && ` · ${counted(rows.filter(isAllowed).length, "document")}`;
    const entry = button(
      "entry.island",
      () => visit(`island:${index + 1}`, cornerOf(peak)),
      make("span.badge", `${index + 1}`),
      make(
        "span.name",
        make("strong", words.slice(0, 2).join(", ")),
        " ",
        words.slice(2, 7).join(", "),
        make("small", `${percent(share)} of its use`, count),
      ),
    );
    return tinted(entry, colour);
  });
  const { ignored } = currentQuery();
  return [
    make("p.kicker", "Search"),
    make("h2", `“${state.query}” lights ${counted(islands.length, "island")}`),
    make("p.note", "Each island is a different context in which it is used."),
    ignored.length > 0 && make("p.note", `Ignored as too common or short: ${ignored.join(", ")}.`),
    ...entries,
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
    const { words, share } = about.topics[index];
    return described(`Topic ${index + 1} · ${percent(share)}`, words, `topic ${index + 1}`);
  }
  if (kind === "all") return [make("h2", "All documents"), ...listed("documents")];
  const weights = wordWeights((cell) => inside[cell] * (density[cell] + 1e-9));
  return described("Selected area", tellingWords(weights, [], 20), "selection");
}

/** @param {string} word */
function unknownPanel(word) {
  const nearest = nearestSpellings(word);
  return [
    make("h2", `“${word}” is not on the map`),
    make("p.note", "Very rare and very common words are left out.", nearest.length > 0 && " Try:"),
    chips(nearest),
  ];
}

function currentPanel() {
  const [selection, found] = [currentSelection(), currentSearch()];
  if (documents && state.document >= 0) return documentPanel(state.document);
  if (selection && (!found || selection.kind === "island")) return selectionPanel(selection);
  if (found) return searchPanel(found);
  if (isSearching()) return [make("p.note", "Searching…")];
  return state.query ? unknownPanel(currentQuery().unknown[0] ?? state.query) : null;
}

/** The list that a document was opened from, so that going back finds it as it was left.
 * @type {{key: string, nodes: ChildNode[], scroll: number} | undefined} */
let left;
let shown = { key: "", document: -1 };

export function showPanel() {
  const key = JSON.stringify([searchKey(), state.select, state.color, state.only]);
  if (key === shown.key && state.document === shown.document) return;
  const hadFocus = panel.contains(document.activeElement);
  if (shown.document < 0) {
    left = { key: shown.key, nodes: [...panel.childNodes], scroll: panel.scrollTop };
  }
  shown = { key, document: state.document };
  if (state.document < 0 && left?.key === key) {
    fill(panel, ...left.nodes);
    panel.scrollTop = left.scroll;
  } else {
    const content = currentPanel();
    fill(panel, ...(content ? [button("plain.back", stepBack, "← Back"), ...content] : overview()));
    panel.scrollTop = 0;
  }
  if (hadFocus) panel.focus({ preventScroll: true });
}
