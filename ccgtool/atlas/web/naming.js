// Chooses the few words that name a part of the grid, as data/vocabulary.py does.
import { ranked } from "./arrays.js";
import { about } from "./atlas.js";

/** @param {string} a @param {string} b */
function repeats(a, b) {
  const [short, long] = (a.length <= b.length ? [a, b] : [b, a]).map((it) => it.toLowerCase());
  const isInflected = short.length > 2 && long.startsWith(short) && long.length - short.length < 3;
  return (isInflected && !/\d$/.test(long)) || long.split(" ").includes(short);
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
