// The panel's first page: the findings, and the topics of the documents in play.
import { choose, visit } from "./actions.js";
import { largest, ranked } from "./arrays.js";
import { about } from "./atlas.js";
import { documents } from "./documents.js";
import { bar, button, counted, figure, make, percent, tinted } from "./dom.js";
import { rename } from "./editor.js";
import { isFiltered, liftMark, topicFigures } from "./filters.js";
import { ownColour, state } from "./state.js";
import { trendLine } from "./timeline.js";
import { currentTopics, topicWith } from "./topics.js";

/** @param {number} index */
function visitTopic(index) {
  const topic = currentTopics().list[index];
  if (topic) visit(`topic:${topic.id}`, topic);
}

function findingList() {
  const entries = about.findings.map(({ topic, sentence }) =>
    button("entry.finding", () => visitTopic(topicWith(topic)), sentence),
  );
  const scope = make("p.note", "Of all the documents, and the topics that this map was made with.");
  const summary = make("summary", counted(entries.length, "finding"));
  return entries.length > 0 && !isFiltered() && make("details", summary, scope, ...entries);
}

export function overview() {
  const [{ list, pieces }, figures] = [currentTopics(), topicFigures()];
  const most = largest(figures.map((it) => it.share)) || 1;
  const entries = ranked(
    figures.map((it) => it.count),
    isFiltered() ? 0 : -1,
  ).map((index) => {
    const [{ name, ownName, colour }, { count, share, trend }] = [list[index], figures[index]];
    const [first, ...rest] = name === ownName ? name.split(", ") : [name];
    const entry = button(
      "entry.topic",
      () => visitTopic(index),
      state.color < 0 && make("span.swatch"),
      make("span.name", make("strong", first), " ", rest.join(", ")),
      liftMark(index) && make("span.lift", liftMark(index)),
      trend.length > 1 ? trendLine(trend) : bar(share / most),
      make("span.figure", percent(share)),
    );
    entry.title = `${name}: ${counted(count, "document")}`;
    return tinted(entry, ownColour(colour));
  });
  const aside = pieces
    .filter((piece) => !piece.name)
    .map((piece) =>
      button("entry", () => rename([piece]), make("span.name", piece.ownName), "Bring back"),
    );
  const all = about.documents && button("plain", () => choose("all"), "All documents");
  const dots = about.documents ? ", and each dot is a document" : "";
  const isCompared = documents && isFiltered();
  return [
    !isFiltered() &&
      make(
        "p.intro",
        `Words that are used together lie close together${dots}. `,
        make("strong", "Click a region"),
        " to see what is in it, or ",
        make("strong", "zoom in"),
        " for more words.",
      ),
    findingList(),
    make("div.toolbar", make("h3", counted(entries.length, "topic")), all),
    make(
      "p.note",
      "Share of the documents, by main topic.",
      isCompared && " ▲ and ▼ compare it with the share of all documents.",
      isCompared &&
        entries.length < list.length &&
        ` ${figure(list.length - entries.length)} more have none here.`,
    ),
    ...entries,
    aside.length > 0 && make("h3", "Set aside"),
    ...aside,
  ];
}
