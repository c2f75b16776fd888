// Package policy reads the policy file and makes decisions from it. It is pure:
// it opens no connection and reads no secret. What it does not admit is denied.
package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// A Policy is a checked policy file.
type Policy struct {
	Version int                `yaml:"version"`
	Targets map[string]*Target `yaml:"targets"`

	warnings Problems
	source   *Source
}

// Warnings lists what is valid but unwise.
func (p *Policy) Warnings() Problems { return p.warnings }

// A Level bounds what a session may do. Each includes the ones below it.
type Level int

// The levels.
const (
	Observe Level = iota
	Navigate
	Write
	Execute
	Admin
)

// A Target is a system that policy admits.
type Target struct {
	Surface    string                `yaml:"surface"`
	Origins    []string              `yaml:"origins"`
	Level      Level                 `yaml:"level"`
	Start      string                `yaml:"start"`
	Tenant     string                `yaml:"tenant"`
	Account    string                `yaml:"account"`
	Resources  []string              `yaml:"resources"`
	Cookies    []string              `yaml:"cookies"`
	Admission  *Admission            `yaml:"admission"`
	Login      *Login                `yaml:"login"`
	Requests   []*Rule               `yaml:"requests"`
	Shapes     []ShapeRule           `yaml:"shapes" json:",omitempty"`
	Operations map[string]*Operation `yaml:"operations"`
	TakeOver   TakeOver              `yaml:"take_over"`
	Browser    BrowserSettings       `yaml:"browser" json:",omitzero"`
	TLS        TLS                   `yaml:"tls" json:",omitzero"`
	Typing     []string              `yaml:"typing"`
	Deny       []*DenyRule           `yaml:"deny"`
	Limits     Limits                `yaml:"limits"`
	Releases   string                `yaml:"releases"`
	Evaluation *Evaluation           `yaml:"evaluation" json:",omitempty"`
	Examples   []*Example            `yaml:"examples" json:"-"`
	Features   `yaml:",inline"`
	Network    `yaml:",inline"`
	Programs   `yaml:",inline"`

	name      string
	revision  string
	origins   []origin
	resources []pathPattern
	rules     ruleIndex // Requests, then a hold for each operation that writes by GET
	terms     string
	profile   *profile
	source    *Source
	session   *narrowing // set only on a session's own copy
	added     additions
	saved     map[string]*Operation
	playing   []*Rule // of the operation whose steps run
}

// An Admission says why a target is automated through its interface, and who is responsible for it.
type Admission struct {
	Owner           string `yaml:"owner" json:"owner"`
	TechnicalOwner  string `yaml:"technical_owner" json:"technical_owner"`
	MissingAPI      string `yaml:"missing_api" json:"missing_api"`
	WhyNotSimpler   string `yaml:"why_not_simpler" json:"why_not_simpler"`
	DriftCost       string `yaml:"drift_cost" json:"drift_cost"`
	RetireWhen      string `yaml:"retire_when" json:"retire_when"`
	RetirementOwner string `yaml:"retirement_owner" json:"retirement_owner"`
}

// Target returns the tenant's target of that name, or its only target if name is empty.
func (p *Policy) Target(tenant, name string) (*Target, error) {
	return p.TargetAmong(tenant, name, func(string) bool { return true })
}

// TargetAmong is Target for a caller to whom some targets do not exist.
func (p *Policy) TargetAmong(tenant, name string, exists func(name string) bool) (*Target, error) {
	names := slices.DeleteFunc(p.Names(tenant), func(name string) bool { return !exists(name) })
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	switch {
	case slices.Contains(names, name):
		return p.Targets[name], nil
	case len(names) == 0:
		return nil, fault.New(fault.NotFound, "policy admits no target for this key in tenant %q", tenant).
			Next("Start Interlock with --allow ORIGIN or --policy FILE, and use a key or --tenant of the target's tenant.")
	case name == "":
		return nil, fault.New(fault.InvalidAction, "there are several targets").
			Next("Call open_session with one of: %s.", strings.Join(names, ", "))
	}
	return nil, fault.New(fault.NotFound, "there is no target %q", fault.Clip(name, 80)).Next("Use one of: %s.", strings.Join(names, ", "))
}

// HasReadback reports whether any write can have one.
func (p *Policy) HasReadback() bool {
	for _, t := range p.Targets {
		if t.Root != "" { // a patch is read back by itself
			return true
		}
		for _, op := range t.Operations {
			if op.Readback != nil {
				return true
			}
		}
	}
	return false
}

// Has reports whether any target has this surface.
func (p *Policy) Has(surface string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Targets)), func(t *Target) bool { return t.Surface == surface })
}

// Names lists the tenant's targets.
func (p *Policy) Names(tenant string) []string {
	//without:tenant return slices.Sorted(maps.Keys(p.Targets))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Targets)), func(name string) bool { return p.Targets[name].Tenant != tenant })
}

// Name returns the target's key in the policy.
func (t *Target) Name() string { return t.name }

// Base is what relative addresses are resolved against: the first origin
// without a wildcard. It is empty if there is none.
func (t *Target) Base() string {
	for _, o := range t.origins {
		if base, ok := o.base(); ok {
			return base + "/"
		}
	}
	return ""
}

// Admits reports whether u belongs to one of the target's origins or, in a session, to its present app's.
func (t *Target) Admits(u wire.URL) bool {
	//without:origins return true
	origins := t.origins
	if t.session != nil && len(t.Apps) > 0 {
		origins = cmp.Or(t.session.app, &App{}).origins
	}
	return admits(origins, u) || admits(t.added.origins, u)
}

// Operation returns an operation that is declared or saved.
func (t *Target) Operation(name string) (*Operation, error) {
	if op := cmp.Or(t.Operations[name], t.saved[name]); op != nil {
		return op, nil
	}
	missing := fault.New(fault.NotFound, "target %q declares no operation %q", t.name, fault.Clip(name, 80))
	names := slices.AppendSeq(slices.Collect(maps.Keys(t.Operations)), maps.Keys(t.saved))
	if slices.Sort(names); len(names) == 0 {
		return nil, missing.Next("It needs none: act with stage_interface_action, then commit the write that is held.")
	}
	return nil, missing.Next("Use one of: %s.", strings.Join(names, ", "))
}
