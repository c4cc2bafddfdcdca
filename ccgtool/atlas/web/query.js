// What a query asks of a document. It mirrors tasks/search/query.py.
import { about } from "./atlas.js";
import { textOf } from "./documents.js";
import { havingAll } from "./search.js";
import { parseQuery } from "./tokens.js";

const TERM = /(-?)(?:["“„]([^"“”]*)["”“]?|(\S+))/g;
const SPACED = "[0-9a-z\\u00c0-\\u0dff]";
const ONE_WORD = /^(?:(?![\u0e00-\uffff])[\p{L}\p{M}])+$/u;

/** @param {string} text */
function plainText(text) {
  const lower = text.toLowerCase();
  if (!/\P{ASCII}/u.test(lower)) return lower;
  return lower
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("’", "'")
    .replaceAll("ß", "ss")
    .replaceAll("ς", "σ");
}

/** Finds a term as whole words, in scripts that have spaces. @param {string} term */
export function patternOf(term) {
  const plain = plainText(term);
  const words = plain.split(/[\s-]+/).map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  const before = new RegExp(`^${SPACED}`).test(plain) ? `(?<!${SPACED})` : "";
  const after = new RegExp(`${SPACED}$`).test(plain) ? `(?!${SPACED})` : "";
  return new RegExp(before + words.join("[\\s-]+") + after, "i");
}

/** A term is looked up in the counts, by its `words`, or else in the texts.
 * @typedef {{text: string, isUnwanted: boolean, words: number[], needsText: boolean}} Term */

/** @param {string} typed */
export function readQuery(typed) {
  const hasTexts = Boolean(about.documents?.chunks.length);
  const isOneWord = about.words.includes(typed);
  /** @type {Term[]} */
  const terms = [];
  for (const [, minus, phrase, word] of isOneWord
    ? [["", "", undefined, typed]]
    : typed.matchAll(TERM)) {
    const text = phrase?.trim() ?? (word?.replace(/(?<=.)[,;!?.]+$/, "") || "");
    if (!text || text === "-") continue;
    const { keywords, unknown, ignored } = parseQuery(text);
    const isCounted = keywords.length > 0 && !unknown.length && !ignored.length;
    const isExact = isCounted && phrase === undefined && (!hasTexts || ONE_WORD.test(text));
    terms.push({ text, isUnwanted: Boolean(minus), words: keywords, needsText: !isExact });
  }
  const wanted = terms.filter((term) => !term.isUnwanted);
  const { keywords, unknown } = parseQuery(
    isOneWord ? typed : wanted.map((it) => it.text).join(" "),
  );
  const inTexts = hasTexts ? terms.filter((term) => term.needsText) : [];
  return {
    keywords,
    unknown,
    inTexts,
    unwanted: terms.filter((term) => term.isUnwanted && !term.needsText),
    /** What cannot be checked, as the page lacks the texts or the documents. */
    ignored: terms
      .filter((term) => (term.needsText && !hasTexts) || (term.isUnwanted && !about.documents))
      .map((term) => (term.isUnwanted ? "-" : "") + term.text),
    /** The words that a match must have in its counts. */
    needed: inTexts.some((term) => !term.isUnwanted)
      ? wanted.flatMap((term) => (term.needsText ? [] : term.words))
      : keywords,
  };
}

/** @typedef {ReturnType<typeof readQuery>} Query */

/** The documents that fit, as far as their counts tell. @param {Query} query */
export function countedMatches({ needed, unwanted, inTexts }) {
  const barred = new Set(unwanted.flatMap((term) => havingAll(term.words)));
  const asksNothing = !needed.length && !unwanted.length && !inTexts.length;
  return asksNothing ? [] : havingAll(needed).filter((row) => !barred.has(row));
}

/** @param {Query} query */
export async function textMatches(query) {
  const rows = countedMatches(query);
  const tests = query.inTexts.map((term) => ({ ...term, pattern: patternOf(term.text) }));
  const texts = await Promise.all(rows.map(textOf));
  return rows.filter((_, index) => {
    const plain = plainText(texts[index]);
    return tests.every(({ pattern, isUnwanted }) => pattern.test(plain) !== isUnwanted);
  });
}
