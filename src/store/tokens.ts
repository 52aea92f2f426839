// The index holds every run of up to three characters of every word, so it needs no idea of where words begin in
// an identifier or in Chinese. FTS5's own trigram tokenizer cannot answer a query of one or two characters.

const TOKEN_LENGTH = 3;
/** More would not narrow a search further. Every candidate is checked against the whole query anyway. */
const MAX_QUERY_TOKENS = 24;

const WORD = /[^\s\p{Cc}]+/gu;
const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
const TO_FULL_WIDTH = 0xfee0;

/** Lower case of the same length, so an offset in it is one in the text. Two letters need help with that. */
export const fold = (text: string): string => text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');

export const wordsOf = (text: string): string[] => [...new Set(fold(text).match(WORD))];

/** To FTS5, full-width punctuation is a letter: it neither ends a token nor means anything in a query. */
const asLetters = (text: string): string =>
  text.replace(ASCII_PUNCTUATION, (mark) => String.fromCharCode(mark.charCodeAt(0) + TO_FULL_WIDTH));

export function indexTokens(text: string): string {
  const tokens = new Set<string>();
  for (const word of wordsOf(asLetters(text))) {
    for (let at = 0; at < word.length; at++) tokens.add(word.slice(at, at + TOKEN_LENGTH));
  }
  return [...tokens].join(' ');
}

/** An FTS5 query for the items that may hold all these words. */
export function matchQuery(words: string[]): string {
  const terms = new Set<string>();
  for (const word of words.map(asLetters).sort((a, b) => b.length - a.length)) {
    if (word.length < TOKEN_LENGTH) terms.add(`"${word}"*`);
    for (let at = 0; at + TOKEN_LENGTH <= word.length; at++) terms.add(`"${word.slice(at, at + TOKEN_LENGTH)}"`);
  }
  const step = Math.ceil(terms.size / MAX_QUERY_TOKENS);
  return [...terms].filter((_, at) => at % step === 0).join(' ');
}
