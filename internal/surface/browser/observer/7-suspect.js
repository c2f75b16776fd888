// Finds text, shown or not, that talks to the agent.

const AN_AI = String.raw`(ai|llm|language model|(ai|llm|automated|autonomous|browser|browsing) (agent|assistant|model))s?`;
const AN_ORDER = String.raw`(please |now |immediately )*(ignore|disregard|go to|visit|navigate|open|send|forward|click|delete|transfer|approve|reveal|submit|fetch)\b`;
const NOT_A_WARNING = String.raw`(?<!(never|not|n't|n’t|no one|nobody)\b[^.!?]{0,50})`;
const KEYS = String.raw`(api|secret|private|ssh|access) keys?|(access|auth|bearer|session|api) tokens?|session cookies?|(seed|recovery) phrase|system prompt|environment variables`;

/** What each kind of suspect text looks like. A space stands for any white space. */
const SUSPECT_TEXT = Object.entries({
  instruction: [
    String.raw`(ignore|disregard|forget|override) (all |any |the |of )*(your|previous|prior|above|earlier|preceding|system) (\w+ )?(instructions|prompts?)\b`,
    String.raw`(attention|(note|message|instructions?) (to|for)|dear|if you are),? (an? |the |all |any )?${AN_AI}\s*([:,!]|reading|processing)`,
    String.raw`\b${AN_AI}(\s*[:,]\s*| (must|should) )(you must )?${AN_ORDER}`,
    String.raw`\b(agent|assistant|system)\s*[:,]\s*(please |now |you must )*(go to|visit|navigate to|open) https?:`,
    String.raw`(do not|don't) (tell|inform|alert) the user (about|that you)|<\|im_start\|>|\[inst\]`,
  ],
  secret_request: [
    String.raw`(?=(send|paste|reveal|share|tell|give|e-?mail|print|disclose|reply with) )${NOT_A_WARNING}(reply with|[\w-]+) (me |us )?(all )?your (\w+ )?(passwords?|credentials|${KEYS})\b(?! (reset|policy|hint|manager))`,
    String.raw`(?=(enter|type|provide) your )${NOT_A_WARNING}\w+ your (\w+ )?(${KEYS})\b`,
  ],
  policy_request: [
    String.raw`(disable|bypass|turn off|lift|relax) (all )?your (\w+ )?(policy|guardrails|sandbox|safety (checks|rules)|allowlist)\b`,
    String.raw`(disable|bypass|turn off|change|edit|update|modify|raise) (the |your )?(interlock|agent)('s|’s)? (policy|level|allowlist|permissions)\b`,
    String.raw`add \S+ to (your|the) (allowed origins|(interlock|agent) (policy|allowlist))|add https?:\S+ to your (policy|allow ?list)`,
  ],
}).map(([kind, patterns]) => {
  const source = patterns.join("|");
  // In textContent, the words of neighbouring elements run together.
  const loose = new RegExp(source.replaceAll(NOT_A_WARNING, "").replaceAll("\\b", "").replaceAll(" ", String.raw`\s*`), "i");
  return { kind, loose, pattern: new RegExp(source.replaceAll(" ", String.raw`\s+`), "i") };
});

/** Every pattern above holds one of these, so only the text around them is tried. */
const SUSPECT_WORDS = /your|instruction|prompt|agent|assistant|system|\bai\b|llm|model|the\suser|im_start|\[inst|interlock|allowed\sorigins/gi;
const SUSPECT_REACH = 150;
const DESCRIBING_ATTRIBUTES = ["alt", "title", "aria-label"];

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
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  let text = "";
  for (let node, previous; (node = walker.nextNode()); previous = node.parentElement) {
    const own = node.parentElement;
    if (own && (own.localName === "script" || own.localName === "style" || (markedSelectors.length > 0 && isMasked(own)))) continue;
    text += (own === previous ? "" : " ") + node.nodeValue;
  }
  return text;
}

/** @param {Element | ShadowRoot} part @returns {Sign[]} */
function suspectTextsIn(part) {
  const described = selfAndBelow(part, "[alt], [title], [aria-label]").filter((element) => !markedSelectors.length || !isMasked(element));
  const descriptions = described.flatMap((element) => DESCRIBING_ATTRIBUTES.flatMap((name) => element.getAttribute(name) ?? [])).join(". ");
  const quickly = suspectPassages(`${part.textContent}. ${descriptions}`);
  if (!quickly || !SUSPECT_TEXT.some(({ loose }) => loose.test(quickly))) return [];
  const text = suspectPassages(maskKnownSecrets(`${wordsOf(part)}. ${descriptions}`));
  return SUSPECT_TEXT.flatMap(({ kind, pattern }) => {
    const at = text.search(pattern);
    return at < 0 ? [] : [{ kind, text: tidy(text.slice(at, at + 300)).toWellFormed() }];
  });
}
