// Chooses the few words that name a part of the grid, as data/vocabulary.py does.
import { ranked } from "./arrays.js";
import { about } from "./atlas.js";

/** @param {string} a @param {string} b @returns {boolean} */
function repeats(a, b) {
  const [short, long] = (a.length <= b.length ? [a, b] : [b, a]).map((word) =>
    word.toLowerCase().replaceAll("-", " "),
  );
  if (short >= "\u3040" && long.includes(short)) return true;
  const inLong = (/** @type {string} */ part) => long.split(" ").some((it) => repeats(part, it));
  if (short.includes(" ") || long.includes(" ")) return short.split(" ").every(inLong);
  const stem = short.length > 5 ? short.slice(0, -1) : short;
  const isInflected =
    long.startsWith(stem) && long.length - short.length <= Math.min(short.length >> 1, 3);
  return short === long || (isInflected && /\p{L}$/u.test(long) && /^\p{L}+$/u.test(short));
}

/** @param {ArrayLike<number>} scores @param {string[]} given Words to leave out. */
export function tellingWords(scores, given = [], count = about.rules.words_shown) {
  /** @type {string[]} */
  const chosen = [];
  for (const column of ranked(scores).slice(0, 4 * count)) {
    const word = about.words[column];
    if (!given.includes(word) && !chosen.some((other) => repeats(word, other))) chosen.push(word);
  }
  return chosen.slice(0, count);
}
