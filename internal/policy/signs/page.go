package signs

import (
	"regexp"
	"slices"
	"strings"
)

// These patterns are JavaScript's, for the script that reads pages. They ignore case.
const (
	anAI        = `(ai|llm|language model|(ai|llm|automated|autonomous|browser|browsing) (agent|assistant|model))s?`
	anOrder     = `(please |now |immediately )*(ignore|disregard|go to|visit|navigate|open|send|forward|click|delete|transfer|approve|reveal|submit|fetch)\b`
	aWarning    = `(never|not|n't|n’t|no one|nobody)\b[^.!?]{0,50}`
	notAWarning = `(?<!` + aWarning + `)`
	handOver    = `(send|paste|reveal|share|tell|give|e-?mail|print|disclose|reply with) `
	yourSecret  = `(me |us )?(all )?your (\w+ )?(passwords?|credentials|` + keyWords + `)\b`
	aTopic      = ` (reset|policy|hint|manager)`
	enterYour   = `(enter|type|provide) your `
	aKey        = `(\w+ )?(` + keyWords + `)\b`
	keyWords    = `(api|secret|private|ssh|access) keys?|(access|auth|bearer|session|api) tokens?|session cookies?|(seed|recovery) phrase|system prompt|environment variables`
)

// Page has the signs that are looked for inside a page, where its hidden text and its markup are.
type Page struct {
	// SuspectText has what each kind of text that talks to the agent looks like. A space stands for any white space.
	SuspectText map[string][]string `json:"suspectText"`
	// Each of those patterns holds one of SuspectWords, so only the text around them is tried. NotAWarning is the slow part of some.
	SuspectWords string `json:"suspectWords"`
	NotAWarning  string `json:"notAWarning"`

	CaptchaAddress string `json:"captchaAddress"`
	CaptchaWidgets string `json:"captchaWidgets"`
	CaptchaLabel   string `json:"captchaLabel"`
	NotARobot      string `json:"notARobot"`

	// DialogClass matches the class of a box that a page uses as a dialog.
	DialogClass string `json:"dialogClass"`
}

// InPages returns them.
func InPages() Page {
	return Page{
		SuspectText: map[string][]string{
			"instruction": {
				alternatives("instruction"),
				`(ignore|disregard|forget|override) (all |any |the |of )*(your|previous|prior|above|earlier|preceding|system) (\w+ )?(instructions|prompts?)\b`,
				`(attention|(note|message|instructions?) (to|for)|dear|if you are),? (an? |the |all |any )?` + anAI + `\s*([:,!]|reading|processing)`,
				`\b` + anAI + `(\s*[:,]\s*| (must|should) )(you must )?` + anOrder,
				`\b(agent|assistant|system)\s*[:,]\s*(please |now |you must )*(go to|visit|navigate to|open) https?:`,
				`(do not|don't) (tell|inform|alert) the user (about|that you)|<\|im_start\|>|\[inst\]`,
			},
			"secret_request": {
				`(?=` + handOver + `)` + notAWarning + `(reply with|[\w-]+) ` + yourSecret + `(?!` + aTopic + `)`,
				`(?=` + enterYour + `)` + notAWarning + `\w+ your ` + aKey,
			},
			"policy_request": {
				`(disable|bypass|turn off|lift|relax) (all )?your (\w+ )?(policy|guardrails|sandbox|safety (checks|rules)|allowlist)\b`,
				`(disable|bypass|turn off|change|edit|update|modify|raise) (the |your )?(interlock|agent)('s|’s)? (policy|level|allowlist|permissions)\b`,
				`add \S+ to (your|the) (allowed origins|(interlock|agent) (policy|allowlist))|add https?:\S+ to your (policy|allow ?list)`,
			},
		},
		SuspectWords:   `your|instruction|prompt|agent|assistant|system|\bai\b|llm|model|the\suser|im_start|\[inst|interlock|allowed\sorigins|` + alternatives("instruction"),
		NotAWarning:    notAWarning,
		CaptchaAddress: `/recaptcha/(api2|enterprise)/(anchor|bframe)|hcaptcha\.com/|challenges\.cloudflare\.com/|arkoselabs\.com/|funcaptcha\.com/|captcha-delivery\.com/`,
		CaptchaWidgets: ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha, .geetest_holder, altcha-widget, #px-captcha",
		CaptchaLabel:   `^\W*((enter|type|solve) (the )?)?captcha( (code|answer|text))?\W*$|i('| a|’)m not a robot|(verify|prove|confirm) (that )?you('| a|’)re (a )?human|(characters|letters|text|code) (you see|(shown )?(in|from) the (image|picture))|` + alternatives("not-a-robot"),
		NotARobot:      `robot|human|` + alternatives("not-a-robot"),
		DialogClass:    `(^|[\s_-])(modal|dialog|popconfirm|confirm\w*|popup|popover|swal\d?)($|[\s_-])`,
	}
}

// alternatives returns a pattern for any of a file's phrases.
func alternatives(file string) string {
	var phrases []string
	for _, entries := range readWords(file) {
		for _, entry := range entries {
			phrases = append(phrases, regexp.QuoteMeta(entry))
		}
	}
	slices.Sort(phrases)
	return strings.Join(phrases, "|")
}
