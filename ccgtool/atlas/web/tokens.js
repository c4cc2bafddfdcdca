// From text to the vocabulary's words, following counting/words.py and tasks/search/query.py.
import { ranked } from "./arrays.js";
import { about, idf } from "./atlas.js";
import { readBlock } from "./blocks.js";

/** @type {{rules: Record<string, any>, keys: string[]?, isStemmed: boolean,
 *   forms: [string, string][], stopWords: string[], hasPhrases: boolean, isTurkish: boolean,
 *   version: number}} The rules are counting/patterns.py. Version 0 is another tool's words. */
const spelling = await readBlock("spelling");
const RULES = spelling.rules;
const columnOfKey = new Map((spelling.keys ?? about.words).map((key, column) => [key, column]));
const keyOfForm = new Map(spelling.forms);
const stopWords = new Set(spelling.stopWords);
const sameWords = new Map(Object.entries(RULES.SAME_WORDS));
const acronyms = new Map(Object.entries(RULES.ACRONYMS));

/** @param {[string, string][]} rules @returns {[RegExp, string][]} */
const compiledRules = (rules) => rules.map(([from, to]) => [new RegExp(from, "gv"), to]);
const [TIDYING, TURKISH, SIGNS, MARKS] = ["TIDYING", "TURKISH", "SIGNS", "MARKS"].map((name) =>
  compiledRules(RULES[name]),
);
/** @param {string} name */
const compiledRule = (name) => new RegExp(RULES[name], "gv");
const [APOSTROPHE, ENTITY, TOKEN] = ["APOSTROPHE", "ENTITY", "TOKEN"].map(compiledRule);
const [CHARACTER, ENDINGS] = ["CHARACTER", "ENDINGS"].map(compiledRule);
const UNSPACED = new RegExp(`^${RULES.UNSPACED}`, "v");
const MINOR = new RegExp(`^(?:${RULES.MINOR})$`, "v");

/** @param {string} text @param {[RegExp, string][]} rules */
const replaced = (text, rules) => rules.reduce((now, [from, to]) => now.replace(from, to), text);
/** @param {string} text */
const tidy = (text) => replaced(text, TIDYING).normalize("NFKC");

/** The parser sees only one entity, and nothing that it makes joins the page.
 * @param {string} _entity @param {string} name */
function character(_entity, name) {
  const { textContent } = new DOMParser().parseFromString(`<p>&${name};`, "text/html").body;
  return textContent.length > 1 && textContent.endsWith(";") ? `&${name};` : textContent;
}

/** @param {string} word */
function fold(word) {
  const cased = spelling.isTurkish ? replaced(word, TURKISH) : word.replaceAll("ı", "i");
  const lower = replaced(cased.toLowerCase(), SIGNS);
  if (!/\P{ASCII}/u.test(lower)) return lower;
  const letters = Array.from(
    replaced(lower.normalize("NFD"), MARKS),
    (it) => RULES.LETTERS[it] ?? it,
  );
  return letters.join("").normalize("NFC").replace(ENDINGS, "");
}

/** @typedef {{text: string, origin: (place: number) => number}} Rewritten */

/** A changed text, with the way back from its places to those of the first.
 * @param {Rewritten} before @param {RegExp} pattern @param {(...match: any[]) => string} change
 * @returns {Rewritten} */
function rewritten(before, pattern, change) {
  /** @type {[number, number][]} From this place on, the text has grown by so much. */
  const shifts = [];
  const text = before.text.replace(pattern, (old, ...more) => {
    const [now, grown] = [change(old, ...more), shifts.at(-1)?.[1] ?? 0];
    if (now.length !== old.length)
      shifts.push([more.at(-2) + grown + now.length, grown + now.length - old.length]);
    return now;
  });
  /** @param {number} place */
  const origin = (place) =>
    before.origin(place - (shifts.findLast(([at]) => at <= place)?.[1] ?? 0));
  return { text, origin };
}

/** @typedef {{start: number, end: number, spelled: string, isJoined: boolean}} Token */

/** The words of a text, as `split_words` gives them. @param {string} original */
function tokensIn(original) {
  const whole = spelling.version === 1 ? original.replace(/[-_]/g, " ") : original;
  const quoted = rewritten({ text: whole, origin: (place) => place }, APOSTROPHE, () => "'");
  const readable = rewritten(quoted, ENTITY, character);
  const { text, origin } = rewritten(readable, /\p{ASCII}?\P{ASCII}\p{M}*[\u1160-\u11ff]*/gu, tidy);
  /** @type {Token[]} */
  const tokens = [];
  let isOpen = false; // Whether nothing but a space has followed the last word.
  for (const { 1: item, index } of text.matchAll(TOKEN)) {
    const isWord = Boolean(item) && !`\0${RULES.SENTENCE_ENDS}`.includes(item);
    const isRun = isWord && UNSPACED.test(item);
    if (isOpen && isWord && !isRun) tokens[tokens.length - 1].isJoined = true;
    isOpen = isWord && !isRun;
    const letters = isRun ? (item.match(CHARACTER) ?? []) : isWord ? [item] : [];
    let at = index;
    for (const [i, letter] of letters.entries()) {
      const standsAlone = letters.length === 1 || (letter >= "\u3400" && letter <= "\u9fff");
      for (const spelled of [standsAlone && letter, letters[i + 1] && letter + letters[i + 1]]) {
        if (spelled)
          tokens.push({
            start: origin(at),
            end: origin(at + spelled.length),
            spelled,
            isJoined: false,
          });
      }
      at += letter.length;
    }
  }
  return tokens;
}

/** @param {Token} token */
const formOf = ({ spelled }) => sameWords.get(fold(spelled)) ?? fold(spelled);
/** @param {Token} [token] */
const isUpper = (token) => /^(?=(.*\p{Lu}){2})\P{Ll}*$/u.test(token?.spelled.slice(0, 8) ?? "");

/** Each word of a text with its key, which is empty if the word is not counted.
 * @param {string} text */
export function keysIn(text) {
  return tokensIn(text).map((token, i, all) => {
    const isShouted =
      (all[i - 1]?.isJoined && isUpper(all[i - 1])) || (token.isJoined && isUpper(all[i + 1]));
    const form = (!isShouted && acronyms.get(token.spelled)) || formOf(token);
    const isCounted = !stopWords.has(form) && !MINOR.test(token.spelled);
    const spellings =
      spelling.version < 2 ? [token.spelled, token.spelled.toLowerCase().replaceAll("ς", "σ")] : [];
    const key = spellings.find((it) => columnOfKey.has(it)) ?? keyOfForm.get(form) ?? form;
    return { ...token, key: isCounted ? key : "" };
  });
}

/** The known words and phrases of a text, in order; a phrase comes before its first word.
 * @param {string} text @returns {Generator<{start: number, end: number, word: number}>} */
export function* wordsIn(text) {
  const keys = keysIn(text);
  for (const [i, { start, end, key, isJoined }] of keys.entries()) {
    const next = spelling.hasPhrases && isJoined ? keys[i + 1] : undefined;
    const phrase = next && columnOfKey.get(`${key} ${next.key}`);
    if (next && phrase !== undefined) yield { start, end: next.end, word: phrase };
    const word = columnOfKey.get(key);
    if (word !== undefined) yield { start, end, word };
  }
}

/** Both halves of stir-fry must be known, while Wi-Fi is one word. @param {string} piece */
function partsOf(piece) {
  const words = tokensIn(piece).map(({ spelled }) => spelled);
  return spelling.version && piece.includes("-") && words.join("-") === piece ? words : [piece];
}

/** The words to search for, what was dropped as a stop word, and what the model lacks.
 * @param {string} text */
export function parseQuery(text) {
  /** @type {{keywords: number[], ignored: string[], unknown: string[]}} */
  const query = { keywords: [], ignored: [], unknown: [] };
  const whole = spelling.isStemmed ? undefined : columnOfKey.get(text.trim());
  if (whole !== undefined) return { ...query, keywords: [whole] };
  const keyList = spelling.keys ?? about.words;
  const found = Array.from(wordsIn(text), ({ word }) => word);
  const keywords = new Set(found.filter((word) => keyList[word].includes(" ")));
  const inPhrases = new Set([...keywords].flatMap((word) => keyList[word].split(" ")));
  for (const typed of text.split(/\s+/).filter(Boolean).flatMap(partsOf)) {
    // Other tools' words can hold anything, such as "new_york" or "C++".
    const form = fold(tidy(typed));
    const own = [typed, keyOfForm.get(form) ?? form].find((it) => columnOfKey.has(it));
    const keys = !spelling.version && own ? [own] : keysIn(typed).flatMap(({ key }) => key || []);
    if (!keys.length) query.ignored.push(typed);
    else if (!keys.some((key) => columnOfKey.has(key) || inPhrases.has(key)))
      query.unknown.push(typed);
    const known = keys.filter((key) => columnOfKey.has(key));
    for (const key of known) {
      const isInPair =
        key.length === 1 && key > "z" && known.some((it) => it !== key && it.includes(key));
      if (!isInPair && !inPhrases.has(key)) keywords.add(columnOfKey.get(key) ?? -1);
    }
  }
  return { ...query, keywords: [...keywords].sort((a, b) => a - b) };
}

/** @type {string[] | undefined} */
let allFolded;

function foldedWords() {
  allFolded ??= about.words.map(fold);
  return allFolded;
}

/** The commonest words that begin so. @param {string} typed */
export function completions(typed) {
  const start = fold(tidy(typed));
  const scores = foldedWords().map((word, column) =>
    start && word.startsWith(start) ? Number(word === start) + 1 / idf[column] : 0,
  );
  return ranked(scores)
    .slice(0, 8)
    .map((column) => about.words[column]);
}

/** The words that share the most pairs of letters with it. @param {string} typed */
export function nearestSpellings(typed) {
  /** @param {string} text */
  const pairs = (text) =>
    new Set([...text, " "].map((letter, i, all) => `${all[i - 1] ?? " "}${letter}`));
  const wanted = pairs(fold(tidy(typed)).slice(0, 100));
  const likeness = foldedWords().map((word) => {
    const own = pairs(word);
    return (2 * [...own].filter((pair) => wanted.has(pair)).length) / (wanted.size + own.size);
  });
  return ranked(likeness, about.rules.least_likeness)
    .slice(0, about.rules.suggestions)
    .map((column) => about.words[column]);
}
