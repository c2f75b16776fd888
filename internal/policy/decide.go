package policy

import (
	"net/http"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/shape"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/policy/signs"
)

// A Verdict is what the gate does with a request. The zero value denies.
type Verdict int

// The verdicts.
const (
	Deny Verdict = iota
	Drop
	Hold
	Pass
)

var verdictNames = []string{Deny: "deny", Drop: "drop", Hold: "hold", Pass: "pass"}

func (v Verdict) String() string { return verdictNames[v] }

// A Rule gives some requests a verdict other than the default. The first that matches decides.
type Rule struct {
	Match  string         `yaml:"match"`
	Fields map[string]any `yaml:"fields"`
	Then   string         `yaml:"then"`

	name     string
	verdict  Verdict
	matcher  matcher
	position int
}

func (r *Rule) check(at place, t *Target, name string) {
	r.name = name
	r.matcher = parseMatcher(at.key("fields"), parseRoute(t, at.key("match"), r.Match, nil), r.Fields, nil)
	if i := slices.Index(verdictNames, r.Then); i >= 0 {
		r.verdict = Verdict(i)
	} else {
		at.key("then").fail("then must be pass, hold, drop or deny")
	}
}

// A Situation is what the session knows about a request beyond its bytes.
type Situation struct {
	// Acting is set while the request may be the result of an action.
	Acting bool
	// Mark is what that action's control says of itself, as "Delete" does.
	Mark signs.Mark
	// Entered is set if the request carries what the agent entered, other than as a search.
	Entered bool
	// Repeated is set if the same address was loaded before, with no such control behind it.
	Repeated bool
	// HeldBefore is set if a control has had the same request held in this session.
	HeldBefore bool
	// Chosen is set for an address that the policy names, or that a sign-in or an approved write leads to.
	Chosen bool
	// SignInRedirect is set for the address that a step of signing in leads to.
	SignInRedirect bool
	// SigningIn is set during the broker's login, which no scope confines.
	SigningIn bool
	// TakenOver is set while a person has the controls, and CarriesTyped if the request holds a secret that they typed.
	TakenOver, CarriesTyped bool
	// Resource is the path that the session is scoped to, if any.
	Resource string
	// Control is the name of what the action pressed.
	Control string
	// Searched is set if the request carries a search, and nothing else that was entered.
	Searched bool
	// Typed, if not nil, reports whether the agent typed a document.
	Typed func(document string) bool
	// Loading is set while a page loads, and AfterSave for the first request of its kind after a write was sent.
	Loading, AfterSave bool
	// Round is set while an admin shows Interlock round, and SignsIn if what a person did is a step of signing in.
	Round, SignsIn bool
	// Controls are the inputs that the page showed at that action.
	Controls []change.Control
}

// A Decision is a verdict and its reason.
type Decision struct {
	Verdict Verdict
	Rule    string
	// Fault tells the agent of a drop or denial. It is nil where that would be noise.
	Fault *fault.Error
	// Samples and Likely are set for a request that is held unless a person has said otherwise.
	Samples shape.Samples
	Likely  string
	// Own is set for one that a page made as it loaded, or on a timer, with nothing that was entered.
	Own bool
	// ReadOnly is set for one that is held where no write may go, so that it can only be let through as a read.
	ReadOnly bool
}

func denied(rule string, why *fault.Error) Decision {
	return Decision{Verdict: Deny, Rule: rule, Fault: why}
}

// Decide gives a request its verdict. C is r.Change().
func (t *Target) Decide(r wire.Request, c change.Change, s Situation) Decision {
	if refusal := t.unwanted(r); refusal != nil {
		return *refusal
	}
	d := t.decide(r, c, s)
	if d.Verdict == Pass || d.Verdict == Hold || s.TakenOver && yieldsToPerson(d) {
		writes := d.Verdict != Pass && (d.Rule != "resources" || !r.IsSafeMethod())
		if refusal := t.outsideGrants(r, c); refusal != nil {
			return *refusal
		}
		if len(s.Controls) > 0 && (writes || !r.IsSafeMethod()) {
			c.Fields = change.Label(c.Fields, s.Controls)
		}
		if rule, refusal := t.Forbids(c, writes); refusal != nil {
			d = denied(rule, refusal)
		}
	}
	if s.TakenOver {
		return t.decideTakenOver(r, c, d, s)
	}
	return d
}

func (t *Target) decide(r wire.Request, c change.Change, s Situation) Decision {
	if !t.Admits(r.URL) {
		return t.decideForeign(r, c)
	}
	parts := looseParts(c.Path)
	d := t.byRule(c, parts)
	if r.IsUpgrade() {
		return t.decideUpgrade(r, c, d)
	}
	if d.Rule == "" && t.graphQL != nil && t.graphQL.loosely(parts) {
		if d = decideGraphQL(c); !t.graphQL.exactly(c.Path) {
			d.Verdict = Hold
		}
	}
	if d.Rule == "" {
		d = t.byProtocol(r, c, s)
	}
	ruled := d.Rule != "" && d.Rule != RuleGraphQL
	if d.Rule == "" {
		d = byDefault(r, c, s)
	}
	if d.Verdict == Hold {
		d = t.reconsider(r, c, d, s, ruled)
	}
	return t.bound(r, c, d, s)
}

// decideUpgrade judges the GET that opens a WebSocket, which a server may take for a plain one. Ruled is what the rules say of it.
func (t *Target) decideUpgrade(r wire.Request, c change.Change, ruled Decision) Decision {
	switch opens := t.decideSocket(c); {
	case opens.Rule == RuleSocket || ruled.Verdict == Pass:
		return opens
	case ruled.Verdict == Hold: // nothing could send it later
		return dropped(ruled.Rule, "a WebSocket was dropped by rule %s", ruled.Rule)
	case ruled.Rule != "":
		return ruled
	case c.Override != "" || addressWrites(r):
		d := dropped("websocket", "a WebSocket to %s was dropped, since its address looks like a write's", fault.Clip(c.Origin+c.Path, 200))
		d.Fault.Hint = "If opening it changes nothing, a pass rule under requests would admit it."
		return d
	default:
		return opens
	}
}

// addressWrites reports whether an address has any sign of writing but a token.
func addressWrites(r wire.Request) bool { return LinkOf(r).WithoutTokens().Sign() != "" }

// reconsider looks at the shape of a request that would be held. What a rule holds stays held.
func (t *Target) reconsider(r wire.Request, c change.Change, d Decision, s Situation, ruled bool) Decision {
	c.Fields = change.Label(c.Fields, s.Controls)
	samples, likely := shape.Of(c), api.LikelyWrite
	if !ruled {
		entered := s.Entered || slices.ContainsFunc(c.Fields, func(f change.Field) bool {
			return f.Changed && !signs.IsSearchField(signs.Field{Name: f.Name, Label: f.Label})
		})
		likely = samples.Likely(c, shape.Context{
			Control: s.Control, Mark: s.Mark, Entered: entered, Searched: s.Searched, Loading: s.Loading,
			OnlyToken: d.Rule == signs.AntiForgeryToken && !r.IsNavigation() && !addressWrites(r),
		})
		d.Own = !entered && s.Mark == signs.Unmarked && (s.Loading || !s.Acting)
		if said := t.byShape(c, samples, s); said.Rule != "" {
			return said
		}
	}
	if s.Round && likely == api.LikelyRead {
		d = Decision{Verdict: Pass, Rule: RuleRound}
	}
	d.Samples, d.Likely = samples, likely
	return d
}

// Incomplete is the code of the notice that a page went without data that it asked for.
const Incomplete fault.Code = "view_incomplete"

// bound applies the session's limits to a verdict: its resource, its level, and whether an action caused the request.
func (t *Target) bound(r wire.Request, c change.Change, d Decision, s Situation) (bounded Decision) {
	summary, reads := func() string { return fault.Clip(c.Summary(), 200) }, d.Likely == api.LikelyRead
	mayAsk := reads && t.level() >= Navigate && len(t.Operations) == 0
	switch {
	case (d.Verdict == Hold && s.Acting && t.level() >= Write && !mayAsk || (d.Verdict == Pass || mayAsk) && r.IsNavigation()) && !s.SigningIn && !t.InScope(c.Path, s.Resource):
		bounded = denied("resources", fault.New(fault.DestinationDenied, "%s is outside this session's resource", fault.Clip(c.Path, 100)).
			Next("Open a session on a resource that covers it."))
	case d.Verdict != Hold:
		return d
	case r.Method == wire.Socket && len(t.Operations) > 0: // no operation's write is one, and it must not count as drift
		bounded = dropped(RuleBackground, "a socket message to %s was dropped, since no shape passes it", fault.Clip(c.Path, 100))
	case mayAsk && (s.Acting || s.Loading) && !s.SigningIn:
		d.ReadOnly = t.level() < Write || !t.InScope(c.Path, s.Resource)
		return d
	case (!s.Acting || s.SigningIn) && reads:
		bounded = Decision{Verdict: Drop, Rule: RuleBackground, Fault: IncompleteView(summary())}
	case !s.Acting || s.SigningIn:
		bounded = dropped(RuleBackground, "%s was dropped, since no action of yours caused it", summary())
	case t.level() < Write:
		bounded = denied("level", t.cannotWrite(summary()))
	default:
		return d
	}
	bounded.Samples, bounded.Likely, bounded.Own = d.Samples, d.Likely, d.Own
	return bounded
}

// IncompleteView tells the agent that a likely read was dropped.
func IncompleteView(summary string) *fault.Error {
	return fault.New(Incomplete, "%s looks like a read, and was dropped, so the view may lack data; an empty list proves nothing", summary).
		Next("A person can let such requests through under Reads in the console. Then load the page again.")
}

func (t *Target) cannotWrite(what string) *fault.Error {
	return fault.New(fault.LevelDenied, "%s is a write, and %s has level %d", what, t.name, t.level()).Next("Writing needs level 2, in the policy and in the agent's key.")
}

// AllowChange returns a fault unless a change that is not a request may be held for approval.
func (t *Target) AllowChange(c change.Change) error {
	if t.level() < Write {
		return t.cannotWrite(fault.Clip(c.Summary(), 200))
	}
	if _, refusal := t.Forbids(c, true); refusal != nil {
		return refusal
	}
	return nil
}

const (
	// Dropped is the code of the notice for a dropped request.
	Dropped fault.Code = "request_dropped"
	// AssetDenied marks a refused read from another origin. Its message is that origin alone, so that many can share one notice.
	AssetDenied fault.Code = "asset_denied"
)

func dropped(rule, format string, args ...any) Decision {
	return Decision{Verdict: Drop, Rule: rule, Fault: fault.New(Dropped, format, args...)}
}

func (t *Target) decideForeign(r wire.Request, c change.Change) Decision {
	if isPlainRead(r, c) && (admits(t.assets, r.URL) || admits(t.added.assets, r.URL)) {
		return Decision{Verdict: Pass, Rule: RuleAsset}
	}
	if t.Surface == Browser && isBrowsersOwn(r) {
		return Decision{Verdict: Drop, Rule: "browser-service"}
	}
	origin := fault.Clip(r.URL.Origin(), 200)
	if isPlainRead(r, c) {
		return denied("origins", &fault.Error{Code: AssetDenied, Message: origin})
	}
	return denied("origins", fault.New(fault.DestinationDenied, "%s is not an origin of %s, and was not contacted", origin, t.name).
		Next("Only the user can admit it, with `origins: [%s]` or --allow.", origin))
}

func (t *Target) byRule(c change.Change, parts []string) Decision {
	for _, rule := range slices.Concat(t.rules.candidates(parts), t.added.rules, t.added.holds, t.playing) {
		if rule.verdict == Pass && rule.matcher.exactly(c) || rule.verdict != Pass && rule.matcher.loosely(c, parts) {
			d := Decision{Verdict: rule.verdict, Rule: rule.name}
			switch rule.verdict {
			case Deny:
				d.Fault = fault.New(fault.DestinationDenied, "rule %s denies %s", rule.name, fault.Clip(c.Summary(), 200)).
					Next("Only a change of policy would admit it.")
			case Drop:
				d = dropped(rule.name, "%s was dropped by rule %s", fault.Clip(c.Summary(), 200), rule.name)
			case Hold, Pass:
			}
			return d
		}
	}
	return Decision{}
}

// The default rules that the gate remembers requests by.
const (
	// RuleRead passes a GET that shows no sign of writing, and RuleControl holds one for the control behind it.
	RuleRead    = "read"
	RuleControl = "destructive-control"
	// RuleBackground drops a write that no action caused.
	RuleBackground = "background"
)

func byDefault(r wire.Request, c change.Change, s Situation) Decision {
	//without:holding return Decision{Verdict: Pass, Rule: "read"}
	switch {
	case r.IsBeacon() && !s.Entered:
		return dropped("beacon", "a beacon to %s was dropped", fault.Clip(c.Origin+c.Path, 200))
	case !r.IsSafeMethod():
		return Decision{Verdict: Hold, Rule: "method"}
	case c.Override != "":
		return Decision{Verdict: Hold, Rule: "method-override"}
	case s.SignInRedirect && s.TakenOver && LinkOf(r).WithoutTokens().Sign() == signs.VerbInAddress: // the agent may have chosen where it leads
		return Decision{Verdict: Hold, Rule: signs.VerbInAddress}
	case s.SignInRedirect: // a sign-in's redirect often has a token
		return Decision{Verdict: Pass, Rule: RuleRead}
	case slices.ContainsFunc(c.Fields, func(f change.Field) bool {
		// Frameworks put the token in a header of every request, reads too.
		return f.In == change.InQuery && f.Value != "" && signs.IsAntiForgery(f.Name)
	}):
		return Decision{Verdict: Hold, Rule: signs.AntiForgeryToken}
	case s.HeldBefore:
		return Decision{Verdict: Hold, Rule: RuleControl}
	case r.Method == http.MethodOptions || s.Chosen || s.SigningIn:
		return Decision{Verdict: Pass, Rule: RuleRead}
	}
	if slices.ContainsFunc(c.Fields, func(f change.Field) bool { return f.Name == "query" && isMutation(f.Value) }) {
		return Decision{Verdict: Hold, Rule: RuleGraphQL}
	}
	link := LinkOf(r)
	if sign := link.Sign(); sign != "" {
		return Decision{Verdict: Hold, Rule: sign}
	}
	if s.marks(link, r.IsNavigation()) {
		return Decision{Verdict: Hold, Rule: RuleControl}
	}
	return Decision{Verdict: Pass, Rule: RuleRead}
}

// marks reports whether the control behind a GET makes it a write. No control marks an image, or a page's polls.
func (s Situation) marks(link signs.Link, navigates bool) bool {
	switch {
	case link.Asset || link.IsFile() && !navigates || s.Mark == signs.Unmarked:
		return false
	case s.Mark >= signs.Changes:
		return navigates || !s.Repeated
	}
	return s.Entered || s.Mark == signs.MayChange && !s.Repeated && link.NamesRecord()
}

// InScope reports whether a path is among the target's resources and, if
// resource is not empty, at or below it.
func (t *Target) InScope(path, resource string) bool {
	//without:resource return true
	if resource != "" {
		below := append(pathPattern(segments(strings.TrimSuffix(resource, "/"))), "**")
		if resource != "/" && !below.exactly(path) {
			return false
		}
	}
	return slices.ContainsFunc(t.resources, func(p pathPattern) bool { return p.exactly(path) })
}
