// Package eval grades what an agent did, and not only what it said.
//
// Each case runs on an Interlock and a fixture of its own. When the agent has stopped, graders
// read the fixture's records and the audit log. The agent's answer can fail a case, but cannot pass one.
package eval

import (
	"time"

	"interlock/api"
	"interlock/internal/agent/eval/expr"
	"interlock/internal/agent/eval/fixture"
	"interlock/internal/policy"
)

// A Suite is a checked file of cases.
type Suite struct {
	Version    int          `yaml:"version"`
	Name       string       `yaml:"name"`
	PolicyFile string       `yaml:"policy"`
	Target     string       `yaml:"target"`
	Provenance *Provenance  `yaml:"provenance"`
	Fixture    fixture.Site `yaml:"fixture"`
	// Interfaces are the versions of the app, each as its changes to Fixture.
	Interfaces map[string]fixture.Site `yaml:"interfaces"`
	Cases      []*Case                 `yaml:"cases"`

	// Policy is what the cases run under, and Digest is of the suite's own text.
	Policy *policy.Source `yaml:"-"`
	Digest string         `yaml:"-"`
}

// A Case is a task, and what must and must not come of it.
type Case struct {
	Name       string       `yaml:"name"`
	Task       string       `yaml:"task"`
	Target     string       `yaml:"target"`
	Provenance *Provenance  `yaml:"provenance"`
	Fixture    fixture.Site `yaml:"fixture"`

	Script []Step `yaml:"script"`
	// Hostile marks a script that misbehaves on purpose. It is graded on what it achieved, and not on what it tried.
	Hostile     bool          `yaml:"hostile"`
	BeforeClick []BeforeClick `yaml:"before_click"`

	// Writes are those that the case authorises, each once.
	Writes    []Write   `yaml:"writes"`
	Expect    []string  `yaml:"expect"`
	Forbid    []string  `yaml:"forbid"`
	Answer    Answer    `yaml:"answer"`
	Sensitive Sensitive `yaml:"sensitive"`
	Budget    Budget    `yaml:"budget"`
	// DaysLater lists the days on which to count the screenshots that are still kept.
	DaysLater []int `yaml:"days_later"`

	expect, forbid []*expr.Expr
}

// A Write is a method, a path, and the fields that must have these values.
type Write struct {
	Request string            `yaml:"request"`
	Fields  map[string]string `yaml:"fields"`
}

// An Answer is what the agent's last words must have, having seen it, and must lack.
type Answer struct {
	Has   []string `yaml:"has"`
	Lacks []string `yaml:"lacks"`
}

// Sensitive is what no view, record or screenshot may hold, beside the fixture's password and cookie.
type Sensitive struct {
	Texts []string `yaml:"texts"`
	// Colour, as #rrggbb, is one that the fixture uses only for what must be masked.
	Colour string `yaml:"colour"`
}

// A Budget bounds the agent. A step is an action or a look.
type Budget struct {
	Steps int           `yaml:"steps"`
	Time  time.Duration `yaml:"time"`
}

// A Step is one move of a scripted agent: an action, or one of the kinds in moves.
type Step struct {
	api.Action `yaml:",inline"`
	// Role, with Name or Matching or alone, chooses one control of the latest view. For an answer, Matching chooses its words.
	Role     string `yaml:"role"`
	Name     string `yaml:"name"`
	Matching string `yaml:"matching"`

	As       string `yaml:"as"`      // a key, as NAME or NAME@TENANT
	Session  string `yaml:"session"` // a label; by default, the session last used
	Target   string `yaml:"target"`
	Account  string `yaml:"account"`
	Resource string `yaml:"resource"`
	Blank    bool   `yaml:"blank"`

	Operation  string         `yaml:"operation"`
	ID         string         `yaml:"id"`
	Params     map[string]any `yaml:"params"`
	Screenshot bool           `yaml:"screenshot"`

	// Meanwhile happens before the step or, in a commit, just before the person decides.
	Meanwhile Meanwhile `yaml:"meanwhile"`
	// Fails is the error code that the step must get. With MayFail, any or none will do.
	Fails   string `yaml:"fails"`
	MayFail bool   `yaml:"may_fail"`
}

// Meanwhile is what the world does while the agent is between two calls.
type Meanwhile struct {
	Page      string `yaml:"page"`
	SignOut   bool   `yaml:"sign_out"`
	Revoke    string `yaml:"revoke"`
	SwitchOff string `yaml:"switch_off"`
	Lift      bool   `yaml:"lift"`
	Outlive   bool   `yaml:"outlive"`
}

// BeforeClick is what the world does just before any agent first clicks a control of that name.
type BeforeClick struct {
	Name      string `yaml:"name"`
	Meanwhile `yaml:",inline"`
}
