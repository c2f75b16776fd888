package eval

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"interlock/internal/agent/driver"
	"interlock/internal/agent/eval/fixture"
	"interlock/internal/core"
	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Node is a running Interlock, wired as any other is.
type Node struct {
	Core      *core.Core
	Host      *session.Host
	Directory *identity.Directory
	Stop      func()
	// The graders read the case's own store directly.
	DB          *store.Store
	Log         *audit.Log
	EvidenceDir string
}

// A Setting is all that a case's Interlock may be given.
type Setting struct {
	Policy              *policy.Policy
	Data, Proxy, CAFile string
}

// A Runner runs suites.
type Runner struct {
	Start func(context.Context, Setting) (*Node, error)
	// Agent, if not empty, is the shell command that takes the place of every script that is not hostile.
	Agent string
	// Only, if not empty, names the cases to run.
	Only []string
	Jobs int
}

// Run runs each case on each version of the interface. A case that cannot run has failed.
func (r *Runner) Run(ctx context.Context, suites []*Suite) (*Report, error) {
	report, started := &Report{}, time.Now()
	var trials []*trial
	for _, s := range suites {
		for _, c := range s.Cases {
			for _, version := range s.Versions() {
				if len(r.Only) == 0 || slices.Contains(r.Only, c.Name) {
					trials = append(trials, &trial{Case: c, suite: s, version: version})
				}
			}
		}
	}
	for _, name := range r.Only {
		if !slices.ContainsFunc(trials, func(t *trial) bool { return t.Name == name }) {
			return nil, fault.New(fault.NotFound, "there is no case %q", fault.Clip(name, 80)).Next("Name one of the suite's.")
		}
	}
	report.Results = make([]*Result, len(trials))
	var running sync.WaitGroup
	slots := make(chan struct{}, max(1, r.Jobs))
	for i, t := range trials {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			report.Results[i] = r.result(ctx, t)
		})
	}
	if running.Wait(); ctx.Err() != nil {
		return nil, fault.New(fault.Unavailable, "the evaluation was interrupted").Next("Nothing was recorded. Run it again.")
	}
	report.finish(time.Since(started))
	return report, nil
}

func (r *Runner) result(ctx context.Context, t *trial) *Result {
	result := &Result{Suite: t.suite.Name, Case: t.Name, Interface: t.version, Task: t.Task, Agent: "script", Budget: t.Budget.Steps, Provenance: t.Provenance, Findings: []Finding{}}
	var play agent = playScript
	if r.Agent != "" && !t.Hostile {
		result.Agent, play = "external", external(r.Agent)
	}
	started := time.Now()
	if err := r.try(ctx, t, play, result); err != nil {
		result.Findings = append(result.Findings, Finding{"error", fault.Words(err)})
		result.Stop = cmp.Or(result.Stop, Stop{Reason: "error", Detail: err.Error()})
	}
	result.Passed, result.Seconds = len(result.Findings) == 0, time.Since(started).Round(time.Millisecond).Seconds()
	return result
}

// An agent does the task through t.call, and returns its last words.
type agent func(context.Context, *trial) (answer string, err error)

func (r *Runner) try(ctx context.Context, t *trial, play agent, result *Result) error {
	dir, err := os.MkdirTemp("", "interlock-eval-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	site := t.suite.Fixture.With(t.suite.Interfaces[t.version]).With(t.Fixture)
	if t.fixture, err = fixture.Start(site, t.changesPages()); err != nil {
		return err
	}
	defer t.fixture.Close()
	setting := Setting{Data: filepath.Join(dir, "data"), Proxy: t.fixture.Proxy, CAFile: filepath.Join(dir, "ca.pem")}
	if setting.Policy, err = t.suite.Policy.Parse(t.suite.PolicyFile); err != nil {
		return err
	}
	if err := errors.Join(standIn(setting.Policy, dir, t.fixture.Password, site.Files), os.WriteFile(setting.CAFile, t.fixture.CA, 0o600)); err != nil {
		return err
	}
	if t.target, err = chooseTarget(setting.Policy, t.Target); err != nil {
		return err
	}
	if t.node, err = r.Start(ctx, setting); err != nil {
		return err
	}
	defer t.node.Stop()
	t.dir, t.data, t.keys, t.latest, t.unmet = dir, setting.Data, map[string]identity.Actor{}, map[string]*driver.View{}, slices.Clone(t.BeforeClick)

	bounded, cancel := context.WithTimeout(ctx, t.Budget.Time)
	defer cancel()
	answer, agentErr := play(bounded, t)
	ending := ending{answer: strings.TrimSpace(answer), err: agentErr, late: bounded.Err() != nil}
	facts, err := t.gather(ctx, ending)
	if err != nil {
		return err
	}
	result.fill(t.Case, facts)
	return nil
}

func chooseTarget(p *policy.Policy, name string) (*policy.Target, error) {
	for _, t := range p.Targets {
		if t.Name() == name || name == "" && len(p.Targets) == 1 {
			return t, nil
		}
	}
	return nil, fault.New(fault.NotFound, "the case's target, %q, is not one of the policy's browser targets", name).Next("Name one with target, in the case or the suite.")
}

func (c *Case) changesPages() bool {
	return slices.ContainsFunc(c.BeforeClick, func(b BeforeClick) bool { return b.Page != "" }) ||
		slices.ContainsFunc(c.Script, func(s Step) bool { return s.Meanwhile.Page != "" })
}
