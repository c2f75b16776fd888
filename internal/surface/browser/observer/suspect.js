// Finds text, shown or not, that talks to the agent.

import * as dom from "./dom.js";
import { TOOLTIPS } from "./hints.js";
import { SIGNS } from "./patterns.js";
import { selfAndBelow } from "./signs.js";
import { tidy } from "./strings.js";
import { isMasked, markedSelectors, maskKnownSecrets } from "./values.js";
/** @import { Sign } from "./signs.js" */

const SUSPECT_TEXT = Object.entries(SIGNS.suspectText).map(([kind, patterns]) => {
  const source = patterns.join("|");
  // In textContent, the words of neighbouring elements run together.
  const loose = new RegExp(source.replaceAll(SIGNS.notAWarning, "").replaceAll("\\b", "").replaceAll(" ", String.raw`\s*`), "i");
  return { kind, loose, pattern: new RegExp(source.replaceAll(" ", String.raw`\s+`), "i") };
});

const SUSPECT_WORDS = new RegExp(SIGNS.suspectWords, "gi");
const SUSPECT_REACH = 150;

/** @param {string} text */
function suspectPassages(text) {
  const plain = text.replace(/[\u200b-\u200d\u2060\ufeff]/g, "");
  let passages = "";
  let end = 0;
  for (const { index } of plain.matchAll(SUSPECT_WORDS)) {
    const start = Math.max(end, index - SUSPECT_REACH);
    passages += (start > end ? ". " : "") + plain.slice(start, (end = index + SUSPECT_REACH));
  }
  return passages;
}

/** All of a part's words, but for its code and what is masked. @param {Element | ShadowRoot} part */
function wordsOf(part) {
  const walker = dom.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node, previous; (node = walker.nextNode()); previous = dom.parentElement(node)) {
    const own = dom.parentElement(node);
    if (own && (dom.localName(own) === "script" || dom.localName(own) === "style" || (markedSelectors.length > 0 && isMasked(own)))) continue;
    text += (own === previous ? "" : " ") + dom.nodeValue(node);
  }
  return text;
}

/** @param {Element | ShadowRoot} part @returns {Sign[]} */
export function suspectTextsIn(part) {
  const described = selfAndBelow(part, TOOLTIPS.map((name) => `[${name}]`).join()).filter((element) => !markedSelectors.length || !isMasked(element));
  const descriptions = described.flatMap((element) => TOOLTIPS.flatMap((name) => dom.getAttribute(element, name) ?? [])).join(". ");
  const quickly = suspectPassages(`${dom.textContent(part)}. ${descriptions}`);
  if (!quickly || !SUSPECT_TEXT.some(({ loose }) => loose.test(quickly))) return [];
  const text = suspectPassages(maskKnownSecrets(`${wordsOf(part)}. ${descriptions}`));
  return SUSPECT_TEXT.flatMap(({ kind, pattern }) => {
    const at = text.search(pattern);
    return at < 0 ? [] : [{ kind, text: tidy(text.slice(at, at + 300)).toWellFormed() }];
  });
}
