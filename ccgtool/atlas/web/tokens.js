// From text to the vocabulary's words, following counting/words.py and tasks/search/query.py.
import { ranked } from "./arrays.js";
import { about, idf } from "./atlas.js";
import { readBlock } from "./blocks.js";

/** @type {{keys: string[]?, forms: [string, string][], stopWords: string[], hasPhrases: boolean,
 *   isForeign: boolean}} */
const spelling = await readBlock("spelling");
const columnOfKey = new Map((spelling.keys ?? about.words).map((key, column) => [key, column]));
const keyOfForm = new Map(spelling.forms);
const stopWords = new Set(spelling.stopWords);

const UNSPACED = String.raw`[\p{sc=Hani}\p{sc=Hira}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]`;
const KATAKANA = String.raw`[\p{sc=Kana}ー]`;
const SPACED = String.raw`[\p{L}--${UNSPACED}--${KATAKANA}]`;
const INVISIBLE = String.raw`[\p{Default_Ignorable_Code_Point}--\u200b]`;
const WORD = new RegExp(
  String.raw`(${SPACED}[${SPACED}\p{M}\p{Nd}${INVISIBLE}]+|${KATAKANA}{2,})` +
    String.raw`|(?:[${UNSPACED}&&[\p{L}\p{Nl}]]\p{M}*)+`,
  "gv",
);
const DROPPED = new RegExp(String.raw`${INVISIBLE}|(?<=i)\u0307`, "gv");

/** @param {string} word */
function fold(word) {
  const lower = word.normalize("NFKC").toLowerCase();
  return lower.replaceAll("ß", "ss").replaceAll("ς", "σ").replace(DROPPED, "").normalize("NFKC");
}

/** @param {string} text @returns {Generator<{start: number, end: number, form: string}>} */
function* formsIn(text) {
  for (const match of text.matchAll(WORD)) {
    const letters = match[1] ? [match[1]] : (match[0].match(/\P{M}\p{M}*/gu) ?? []);
    let start = match.index;
    for (const [i, letter] of letters.entries()) {
      const standsAlone = letters.length === 1 || (letter >= "\u3400" && letter <= "\u9fff");
      for (const word of [standsAlone && letter, letters[i + 1] && letter + letters[i + 1]]) {
        if (word) yield { start, end: start + word.length, form: fold(word) };
      }
      start += letter.length;
    }
  }
}

/** Each word of a text with its key. Stop words are left out. @param {string} text */
function* keysIn(text) {
  for (const { start, end, form } of formsIn(text)) {
    if (!stopWords.has(form)) yield { start, end, key: keyOfForm.get(form) ?? form };
  }
}

/** A test that gives 2 for a text with the query as a phrase, 1 if it has the unknown words
 * anywhere, and else 0. @param {string} query @param {string[]} unknown */
export function fitTo(query, unknown) {
  /** @param {string} text */
  const spaced = (text) => Array.from(formsIn(text), ({ form }) => ` ${form} `);
  const [phrase, needed] = [spaced(query).join(""), spaced(unknown.join(" "))];
  return (/** @type {string} */ text) => {
    const folded = fold(text);
    if (!needed.every((word) => folded.includes(word.trim()))) return 0;
    const line = spaced(text).join("");
    return line.includes(phrase) ? 2 : Number(needed.every((word) => line.includes(word)));
  };
}

/** The known words and phrases of a text, in order; a phrase comes before its first word.
 * @param {string} text @returns {Generator<{start: number, end: number, word: number}>} */
export function* wordsIn(text) {
  const keys = keysIn(text);
  for (let now = keys.next().value; now; ) {
    const { start, end, key } = now;
    now = keys.next().value;
    const isPair = spelling.hasPhrases && now?.start === end + 1 && " -".includes(text[end]);
    const phrase = isPair ? columnOfKey.get(`${key} ${now?.key}`) : undefined;
    if (now && phrase !== undefined) yield { start, end: now.end, word: phrase };
    const word = columnOfKey.get(key);
    if (word !== undefined) yield { start, end, word };
  }
}

/** The words to search for, what was dropped as a stop word, and what the model lacks.
 * @param {string} text */
export function parseQuery(text) {
  /** @type {{keywords: number[], ignored: string[], unknown: string[]}} */
  const query = { keywords: [], ignored: [], unknown: [] };
  const whole = spelling.keys ? undefined : columnOfKey.get(text.trim());
  if (whole !== undefined) return { ...query, keywords: [whole] };
  const keyList = spelling.keys ?? about.words;
  const found = Array.from(wordsIn(text), ({ word }) => word);
  const keywords = new Set(found.filter((word) => keyList[word].includes(" ")));
  const inPhrases = new Set([...keywords].flatMap((word) => keyList[word].split(" ")));
  for (const typed of text.split(spelling.isForeign ? /\s+/ : /[\s-]+/).filter(Boolean)) {
    // Other tools' words can hold anything, such as "new_york" or "C++".
    const own = [typed, keyOfForm.get(fold(typed)) ?? fold(typed)].find((it) =>
      columnOfKey.has(it),
    );
    const keys = spelling.isForeign && own ? [own] : Array.from(keysIn(typed), ({ key }) => key);
    if (!keys.length) query.ignored.push(typed);
    else if (!keys.some((key) => columnOfKey.has(key) || inPhrases.has(key)))
      query.unknown.push(typed);
    const known = keys.filter((key) => columnOfKey.has(key));
    for (const key of known) {
      const isInPair = key.length === 1 && known.some((it) => it !== key && it.includes(key));
      if (!isInPair && !inPhrases.has(key)) keywords.add(columnOfKey.get(key) ?? -1);
    }
  }
  return { ...query, keywords: [...keywords].sort((a, b) => a - b) };
}

/** The commonest words that begin so. @param {string} typed */
export function completions(typed) {
  const start = fold(typed);
  const scores = about.words.map((word, column) =>
    start && word.toLowerCase().startsWith(start) ? Number(word === start) + 1 / idf[column] : 0,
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
  const wanted = pairs(fold(typed).slice(0, 100));
  const likeness = about.words.map((word) => {
    const own = pairs(fold(word));
    return (2 * [...own].filter((pair) => wanted.has(pair)).length) / (wanted.size + own.size);
  });
  return ranked(likeness, about.rules.least_likeness)
    .slice(0, about.rules.suggestions)
    .map((column) => about.words[column]);
}
