// The topics as the reader has named, merged and split them. It follows tasks/topics/outline.py.
import { argmax, range, remembered, total } from "./arrays.js";
import { about, partOfCell } from "./atlas.js";
import { documents } from "./documents.js";
import { edits, nameKey } from "./edits.js";

/** A row of the --names sheet. An empty name sets it aside.
 * @typedef {import("./atlas.js").Land & {ownName: string, size: number,
 *   parts: import("./atlas.js").Part[]}} Piece */
/** @typedef {Piece & {pieces: Piece[]}} Topic */

export function topicsKey() {
  return [edits.names, edits.split, Boolean(documents)];
}

/** @param {import("./atlas.js").Land} land @param {import("./atlas.js").Part[]} parts
 * @param {string?} given @returns {Piece} */
function pieceOf(land, parts, given) {
  const name = edits.names[land.id] ?? given ?? land.name;
  return { ...land, name, ownName: land.name, parts, size: total(parts.map((it) => it.size)) };
}

/** `ofCell` and `ofRow` are indices into `list`, or -1. */
export const currentTopics = remembered(topicsKey, () => {
  const pieces = about.leaves.flatMap((leaf) =>
    edits.split.includes(leaf.id)
      ? leaf.parts.map((part) => pieceOf(part, [part], null))
      : [pieceOf(leaf, leaf.parts, leaf.given)],
  );
  const named = pieces.filter((piece) => piece.name);
  /** @type {number[]} */
  const ofPart = [];
  /** @type {Topic[]} */
  const list = [...new Set(named.map((piece) => nameKey(piece.name)))].map((key, index) => {
    const own = named.filter((piece) => nameKey(piece.name) === key);
    for (const part of own.flatMap((piece) => piece.parts)) ofPart[part.index] = index;
    const sizes = own.map((piece) => piece.size);
    const inTurn = range(about.rules.words_shown).flatMap((i) =>
      own.flatMap((it) => it.words[i] ?? []),
    );
    const words =
      own.length > 1 ? [...new Set(inTurn)].slice(0, about.rules.words_shown) : own[0].words;
    const { x, y } = own[argmax(sizes)];
    return { ...own[0], x, y, words, size: total(sizes), pieces: own };
  });
  const [ofCell, ofRow] = [partOfCell, documents?.parts ?? new Int16Array()].map((parts) =>
    parts.map((part) => ofPart[part] ?? -1),
  );
  return { pieces, list, ofCell, ofRow };
});

/** The index of the topic that holds the piece with this id, or -1. @param {string} id */
export function topicWith(id) {
  return currentTopics().list.findIndex((topic) => topic.pieces.some((piece) => piece.id === id));
}

/** @param {number} row @returns {Topic | undefined} */
export function topicOf(row) {
  const { list, ofRow } = currentTopics();
  return list[ofRow[row]];
}
