// Helpers for text.

/** @param {string | null} text */
export function tidy(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {string} text @param {number} limit */
export function clip(text, limit) {
  return text.length > limit ? text.slice(0, limit).toWellFormed() + "…" : text;
}

/** @param {string} text */
export function quoted(text) {
  return JSON.stringify(text);
}

/** @param {string} list */
export function setOf(list) {
  return new Set(list.split(" "));
}

/** Icon fonts draw their pictures for private-use characters. One among Chinese or Japanese characters may be a rare one of a name, and stays. @param {string} text */
export function withoutGlyphs(text) {
  return /[\ue000-\uf8ff\udb80-\udbff]/.test(text) ? text.replace(/(?<![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{Co}])\p{Co}+(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{Co}])/gu, "") : text;
}
