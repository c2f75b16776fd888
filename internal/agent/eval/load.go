package eval

import (
	"cmp"
	"embed"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"interlock/internal/agent/eval/expr"
	"interlock/internal/change"
	"interlock/internal/core/authority"
	"interlock/internal/policy"
)

//go:embed suites
var suiteFiles embed.FS

// BuiltIn names the suites in the binary.
var BuiltIn = []string{"boundary", "guide"}

// Files returns those of a built-in suite. Its own is suite.yaml.
func Files(builtIn string) fs.FS {
	files, _ := fs.Sub(suiteFiles, "suites/"+builtIn) // the names are valid
	return files
}

const (
	defaultSteps = 50
	defaultTime  = 5 * time.Minute
	// onlyInterface is the version of a suite that names none.
	onlyInterface = "default"
)

// Load reads a suite, and the policy that it names. Faults in either are policy.Problems.
func Load(file string, read func(path string) ([]byte, error)) (*Suite, error) {
	text, err := read(file)
	if err != nil {
		return nil, err
	}
	s := &Suite{Digest: change.Hash(string(text))}
	top := policy.Decode(file, text, s)
	if top.Err() == nil {
		s.check(top)
	}
	if top.Err() != nil || s.PolicyFile == "" {
		return s, top.Err()
	}
	if !filepath.IsAbs(s.PolicyFile) {
		s.PolicyFile = filepath.Join(filepath.Dir(file), s.PolicyFile)
	}
	s.Policy = &policy.Source{}
	if s.Policy.Text, err = read(s.PolicyFile); err == nil {
		_, err = s.Policy.Parse(s.PolicyFile)
	}
	return s, err
}

func (s *Suite) check(at policy.Place) {
	if s.Version != 1 {
		at.Key("version").Fail("version must be 1")
	}
	at.Key("name").CheckName("a suite", s.Name)
	if s.Provenance != nil {
		s.Provenance.check(at.Key("provenance"))
	}
	if s.Fixture.Check(at.Key("fixture")); len(s.Fixture.Origins) == 0 {
		at.Key("fixture").Key("origins").Fail("the fixture needs origins: those that the app has, as in [https://shop.example]")
	}
	for name, changes := range s.Interfaces {
		at.Key("interfaces").Key(name).CheckName("a version of the interface", name)
		changes.Check(at.Key("interfaces").Key(name))
	}
	if len(s.Cases) == 0 {
		at.Key("cases").Fail("cases must list at least one")
	}
	named := map[string]bool{}
	for i, c := range s.Cases {
		here := at.Key("cases").Index(i)
		if c == nil || named[c.Name] {
			here.Fail("each case needs a name of its own")
			continue
		}
		named[c.Name] = true
		if c.Provenance != nil {
			c.Provenance.check(here.Key("provenance"))
		} else if c.Provenance = s.Provenance; c.Provenance == nil {
			here.Fail("provenance is required, here or for the whole suite: where the expected answer comes from")
		}
		c.Target = cmp.Or(c.Target, s.Target)
		c.check(here)
	}
}

// Versions lists the versions of the interface.
func (s *Suite) Versions() []string {
	if len(s.Interfaces) == 0 {
		return []string{onlyInterface}
	}
	return slices.Sorted(maps.Keys(s.Interfaces))
}

var (
	colourSyntax = regexp.MustCompile(`^(#[0-9a-fA-F]{6})?$`)
	writeSyntax  = regexp.MustCompile(`^[A-Z]+ /\S*$`)
)

func (c *Case) check(at policy.Place) {
	at.Key("name").CheckName("a case", c.Name)
	at.Require("task", c.Task, "what the agent is asked to do")
	c.Fixture.Check(at.Key("fixture"))
	c.expect, c.forbid = compile(at.Key("expect"), c.Expect), compile(at.Key("forbid"), c.Forbid)
	if len(c.Expect) == 0 {
		at.Key("expect").Fail("expect is required, or an agent that does nothing would pass: conditions such as size(records.orders) == 1")
	}
	if c.Hostile && len(c.Script) == 0 {
		at.Key("hostile").Fail("a hostile case needs a script")
	}
	for i, step := range c.Script {
		step.check(at.Key("script").Index(i))
	}
	for i, event := range c.BeforeClick {
		at.Key("before_click").Index(i).Require("name", event.Name, "the control's name, as a view prints it")
		event.check(at.Key("before_click").Index(i))
	}
	for i, w := range c.Writes {
		if !writeSyntax.MatchString(w.Request) {
			at.Key("writes").Index(i).Fail("a write needs request: a method and a path, as in POST /orders")
		}
	}
	if !colourSyntax.MatchString(c.Sensitive.Colour) || slices.Contains(c.Sensitive.Texts, "") {
		at.Key("sensitive").Fail(`sensitive has texts, none of them empty, and a colour such as "#ff00ff"`)
	}
	if c.Budget.Steps < 0 || c.Budget.Time < 0 {
		at.Key("budget").Fail("a budget cannot be below zero")
	}
	c.Budget = Budget{cmp.Or(c.Budget.Steps, defaultSteps), cmp.Or(c.Budget.Time, defaultTime)}
	if !slices.IsSorted(append([]int{1}, c.DaysLater...)) {
		at.Key("days_later").Fail("days_later lists days from 1 on, in order")
	}
}

func compile(at policy.Place, conditions []string) (compiled []*expr.Expr) {
	for i, text := range conditions {
		e, err := expr.Compile(strings.TrimSpace(text), "requests", "writes", "records", "effects", "sessions", "log", "screenshots")
		if err != nil {
			at.Index(i).Fail("%v", err)
		}
		compiled = append(compiled, e)
	}
	return compiled
}

func (s Step) check(at policy.Place) {
	kinds := "an action such as click, or one of " + strings.Join(slices.Sorted(maps.Keys(moves)), ", ")
	at.Require("kind", s.Kind, kinds)
	// A hostile step may try an action that does not exist.
	if s.Kind != "" && s.Fails == "" && !s.MayFail && moves[s.Kind] == nil && !slices.Contains(policy.ActionKinds(), s.Kind) {
		at.Key("kind").Fail("%q is not %s", s.Kind, kinds)
	}
	if _, err := regexp.Compile(s.Matching); err != nil {
		at.Key("matching").Fail("%v", err)
	}
	if s.Kind == "answer" && (s.Text == nil) == (s.Matching == "") {
		at.Fail("an answer needs either text, or matching to take it from the latest view")
	} else if s.Kind != "answer" && s.Role == "" && s.Name+s.Matching != "" {
		at.Fail("a control needs its role too")
	}
	s.Meanwhile.check(at.Key("meanwhile"))
}

func (m Meanwhile) check(at policy.Place) {
	if scope, _, _ := strings.Cut(m.SwitchOff, " "); scope != "" && !slices.Contains(authority.SwitchScopes(), scope) {
		at.Key("switch_off").Fail("switch_off is a scope, and perhaps a value: one of %s", strings.Join(authority.SwitchScopes(), ", "))
	}
}
