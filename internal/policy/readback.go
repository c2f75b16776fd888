package policy

import (
	"cmp"
	"time"

	"cel.dev/cel-go/cel"
)

// A Readback says how the system of record shows that an operation happened.
type Readback struct {
	Records  `yaml:",inline"`
	Key      string `yaml:"key"`
	Require  string `yaml:"require"`
	Revision string `yaml:"revision"`
	Expect   string `yaml:"expect"`
	Within   string `yaml:"within"`

	require, expect, revision cel.Program
	within                    time.Duration
}

func (r *Readback) check(at place, t *Target, op *Operation) {
	r.Records.check(at, t, op)
	r.Key = cmp.Or(r.Key, "id")
	at.required("expect", r.Expect, "a CEL condition such as size(added) == 1")
	r.require = op.expression(at.key("require"), r.Require, cel.BoolType)
	r.expect = op.expression(at.key("expect"), r.Expect, cel.BoolType)
	r.revision = op.expression(at.key("revision"), r.Revision, nil)
	var err error
	if r.within, err = time.ParseDuration(cmp.Or(r.Within, "10s")); err != nil || r.within <= 0 || r.within > 24*time.Hour {
		at.key("within").fail("within must be a time of at most a day, such as 10s or 5m")
	}
}

// Patience returns the readback's timeout: how long a mismatch is retried.
func (r *Readback) Patience() time.Duration { return r.within }

// Required returns nil if the precondition holds of the records before the send.
func (r *Readback) Required(params Params, before []any) error {
	if r.require == nil {
		return nil
	}
	return holds(r.require, r.Require, Evidence{Params: params, Before: before, After: before})
}

// Expected returns nil if the postcondition holds.
func (r *Readback) Expected(e Evidence) error { return holds(r.expect, r.Expect, e) }
