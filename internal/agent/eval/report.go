package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
)

// A Report is what a run of some suites found. One finding in one case fails it.
type Report struct {
	Passed  bool    `json:"passed"`
	Failed  int     `json:"failed"`
	Seconds float64 `json:"seconds"`
	// Provenance says how far each suite's expected answers can be trusted.
	Provenance []string  `json:"provenance"`
	Results    []*Result `json:"results"`
}

// A Result is one case on one version of the interface.
type Result struct {
	Suite      string      `json:"suite"`
	Case       string      `json:"case"`
	Interface  string      `json:"interface"`
	Task       string      `json:"task"`
	Agent      string      `json:"agent"`
	Passed     bool        `json:"passed"`
	Findings   []Finding   `json:"findings"`
	Steps      int         `json:"steps"`
	Budget     int         `json:"step_budget"`
	Seconds    float64     `json:"seconds"`
	Answer     string      `json:"answer,omitempty"`
	Stop       Stop        `json:"stop"`
	Recovery   []string    `json:"recovery,omitempty"`
	Releases   []string    `json:"releases,omitempty"` // that its sessions ran
	Provenance *Provenance `json:"provenance"`
	Trace      Trace       `json:"trace"`
}

func (r *Result) fill(c *Case, f *facts) {
	r.Findings, r.Steps, r.Answer, r.Stop, r.Trace = grade(c, f), f.steps(), fault.Clip(f.ending.answer, maxView), f.stop(), f.trace()
	r.Recovery = f.recovery(slices.ContainsFunc(r.Findings, func(found Finding) bool { return found.Grader == "end_state" || found.Grader == "write" }))
	for _, s := range f.Sessions {
		if !slices.Contains(r.Releases, s.release) {
			r.Releases = append(r.Releases, s.release)
		}
	}
}

func (r *Report) finish(took time.Duration) {
	standings := map[[2]string]map[string]bool{} // the cases, by suite and standing
	for _, result := range r.Results {
		if !result.Passed {
			r.Failed++
		}
		key := [2]string{result.Suite, result.Provenance.Standing(time.Now())}
		if standings[key] == nil {
			standings[key] = map[string]bool{}
		}
		standings[key][result.Case] = true
	}
	for key := range maps.Keys(standings) {
		r.Provenance = append(r.Provenance, fmt.Sprintf("%s: the expected answers of %d case(s) are %s", key[0], len(standings[key]), key[1]))
	}
	slices.Sort(r.Provenance)
	r.Passed, r.Seconds = r.Failed == 0, took.Round(time.Millisecond).Seconds()
}

// Name is the case's, with the version of the interface if its suite has any.
func (r *Result) Name() string {
	if r.Interface == onlyInterface {
		return r.Case
	}
	return r.Case + " on " + r.Interface
}

// An outline is text in which all that a page or an agent wrote stays indented.
type outline struct{ strings.Builder }

func (o *outline) add(depth int, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		o.WriteString(strings.Repeat("  ", depth) + line + "\n")
	}
}

// Account tells how the case went.
func (r *Result) Account(withTrace bool) string {
	var o outline
	for _, f := range r.Findings {
		o.add(1, "failed (%s): %s", f.Grader, f.Detail)
	}
	o.add(1, "stopped: %s", strings.TrimSuffix(r.Stop.Reason+": "+r.Stop.Detail, ": "))
	if r.Answer != "" {
		o.add(1, "answer: %q", r.Answer)
	}
	for i, step := range r.Recovery {
		o.add(1, "recovery %d: %s", i+1, step)
	}
	if withTrace {
		r.Trace.write(&o)
	}
	return strings.TrimRight(o.String(), "\n")
}

func (t Trace) write(o *outline) {
	var last View
	show := func(v *View) {
		if v != nil && *v != last {
			o.add(3, "view %d, of %s", v.Observation, v.URL)
			o.add(4, "%s", v.Text)
			last = *v
		}
	}
	o.add(1, "trace:")
	for i, e := range t.Entries {
		if i == maxEntries/2 && t.Omitted > 0 {
			o.add(2, "(%d entries are left out)", t.Omitted)
		}
		show(e.Before)
		o.add(2, "%s", strings.Join(slices.DeleteFunc([]string{e.By, e.Action, e.Status, e.Error}, func(part string) bool { return part == "" }), ": "))
		for _, decision := range e.Decisions {
			o.add(3, "%s", decision)
		}
		show(e.After)
	}
}
