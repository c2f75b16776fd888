// Signs that a page wants a person, or is talking to the agent.

const CAPTCHA_ADDRESS = /\/recaptcha\/(api2|enterprise)\/(anchor|bframe)|hcaptcha\.com\/|challenges\.cloudflare\.com\/|arkoselabs\.com\/|funcaptcha\.com\/|captcha-delivery\.com\//;
const CAPTCHA_WIDGETS = ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, .geetest_holder, altcha-widget, #px-captcha";
const CAPTCHA_LABEL = /^\W*((enter|type|solve) (the )?)?captcha( (code|answer|text))?\W*$|i('| a|’)m not a robot|(verify|prove|confirm) (that )?you('| a|’)re (a )?human|(characters|letters|text|code) (you see|(shown )?(in|from) the (image|picture))/i;

/** Whether the element is a CAPTCHA's widget, frame or answer. Its settings are none of these. @param {Element} element */
function isChallenge(element) {
  if (element instanceof HTMLIFrameElement) return !element.src.includes("size=invisible") && (CAPTCHA_ADDRESS.test(element.src) || /^(re|h)?captcha\b/i.test(element.title));
  if (!(element instanceof HTMLInputElement)) return element.matches(CAPTCHA_WIDGETS) && !element.matches("button, [data-size=invisible]");
  const labels = [...labelsOf(element).map((label) => tidy(label.textContent)), element.placeholder, element.ariaLabel ?? ""];
  if (element.type === "checkbox") return labels.some((label) => /robot|human/i.test(label) && CAPTCHA_LABEL.test(label));
  const names = `${element.name} ${element.id}`;
  const named = /captcha/i.test(names) && !/key|secret|setting|config|url|score|threshold|length|width|height/i.test(names);
  return /^(text|number|tel)$/.test(element.type) && (named || labels.some((label) => CAPTCHA_LABEL.test(label)));
}

/**
 * Remembers a fact about the document until that changes.
 * @template V @param {() => V} compute @returns {() => V}
 */
function untilMutation(compute) {
  /** @type {V} */
  let fact;
  let madeAt = "";
  return () => {
    const now = `${mutationCount} ${knownRoots.size}`;
    if (madeAt !== now) [fact, madeAt] = [compute(), now];
    return fact;
  };
}

const challenges = untilMutation(() => {
  const hinted = "input:is([name*=captcha i], [id*=captcha i], [placeholder], [aria-label])";
  const labelled = selectAll("label").flatMap((label) => (label instanceof HTMLLabelElement && CAPTCHA_LABEL.test(tidy(label.textContent)) && label.control) || []);
  return [...selectAll(`iframe, ${CAPTCHA_WIDGETS}, ${hinted}`), ...labelled].filter(isChallenge);
});

function showsChallenge() {
  return challenges().some((element) => {
    const box = element.getBoundingClientRect();
    const onPage = box.width >= 10 && box.height >= 10 && box.bottom + scrollY > 0 && box.right + scrollX > 0;
    return onPage && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  });
}

/** @param {Element} element */
function isInChallenge(element) {
  const known = challenges();
  return CAPTCHA_ADDRESS.test(location.origin + location.pathname) || (known.length > 0 && nearest(element, (above) => known.includes(above)) !== null);
}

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
}).map(([kind, patterns]) => ({ kind, pattern: new RegExp(patterns.join("|").replaceAll(" ", String.raw`\s+`), "i") }));

/** Every pattern above holds one of these, and most pages hold none. */
const SUSPECT_WORDS = /your\s|instruction|prompt|agent|assistant|system|\bai|llm|language\smodel|\smodel|the\suser|im_start|\[inst|interlock|allowed\sorigins/i;
const DESCRIBING_ATTRIBUTES = ["alt", "title", "aria-label"];

/** All of a root's words, shown or not, but for its code and what is masked. @param {Document | ShadowRoot} root */
function wordsOf(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_COMMENT);
  let text = "";
  for (let node, parent; (node = walker.nextNode()); parent = node.parentElement) {
    const own = node.parentElement;
    if (own && (own.localName === "script" || own.localName === "style" || (markedSelectors.length > 0 && isMasked(own)))) continue;
    text += (own === parent ? "" : " ") + node.nodeValue;
  }
  return text;
}

const suspectTexts = untilMutation(() => {
  const described = selectAll(DESCRIBING_ATTRIBUTES.map((name) => `[${name}*=" "]`).join()).filter((element) => !markedSelectors.length || !isMasked(element));
  const descriptions = described.flatMap((element) => DESCRIBING_ATTRIBUTES.map((name) => element.getAttribute(name) ?? "")).join(". ");
  const worthReading = [...knownRoots].filter((root) => SUSPECT_WORDS.test((root instanceof Document ? root.documentElement : root)?.textContent ?? ""));
  const text = maskKnownSecrets([...worthReading.map(wordsOf), descriptions].join(". ")).replace(/[\u200b-\u200d\u2060\ufeff]/g, "");
  if (!SUSPECT_WORDS.test(text)) return [];
  return SUSPECT_TEXT.flatMap(({ kind, pattern }) => {
    const at = text.search(pattern);
    return at < 0 ? [] : [{ kind, text: tidy(text.slice(at, at + 300)).toWellFormed() }];
  });
});

function pageSigns() {
  return showsChallenge() ? [...suspectTexts(), { kind: "captcha", text: "" }] : suspectTexts();
}
