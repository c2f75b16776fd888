package authority

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

const maxOperations, maxVersions = 200, 30

// An Admission is a target's admission record.
type Admission = policy.Admission

// ErrNoAdmission asks for a target's admission record.
var ErrNoAdmission = fault.New(fault.InvalidInput, "this target has no admission record yet").
	Next("Give its owner, technical_owner, missing_api, why_not_simpler, drift_cost, retire_when and retirement_owner. They are asked for once.")

// Admission returns a target's admission record, from its policy or else from the store. It is nil if there is none.
func (o Operations) Admission(tx *store.Tx, t *policy.Target) (*policy.Admission, error) {
	if t.Admission != nil {
		return t.Admission, nil
	}
	record, found, err := o.a.admissions.get(tx, appKey(t))
	if !found {
		return nil, err
	}
	return &record, nil
}

// AdmissionOf is Admission outside a transaction.
func (o Operations) AdmissionOf(ctx context.Context, t *policy.Target) (*policy.Admission, error) {
	return o.Admission(o.a.db.Read(ctx, t.Tenant), t)
}

// StoredAdmission is AdmissionOf for a process that has no policy.
func (o Operations) StoredAdmission(ctx context.Context, tenant, target, base string) (*policy.Admission, error) {
	record, found, err := o.a.admissions.get(o.a.db.Read(ctx, tenant), keyOfApp(target, base))
	if !found {
		return nil, err
	}
	return &record, nil
}

// CheckExample returns a fault unless this process may play the steps of a write that was made in that session.
func (o Operations) CheckExample(ctx context.Context, tenant, session string) error {
	return o.a.CheckReplay(o.a.db.Read(ctx, tenant), session)
}

// CheckAdmission returns a fault unless the record is whole.
func CheckAdmission(record policy.Admission) error {
	for field, value := range reflect.ValueOf(record).Fields() {
		if strings.TrimSpace(value.String()) == "" {
			return fault.New(fault.InvalidInput, "the admission record lacks %s", field.Tag.Get("json")).Next("%s", ErrNoAdmission.Hint)
		}
		if err := CheckText(field.Tag.Get("json"), value.String()); err != nil {
			return err
		}
	}
	return nil
}

type admitted struct {
	Target string `json:"target"`
	policy.Admission
}

// Admit stores and logs a target's admission record, unless it has one. It is for a change that Apply runs.
func (o Operations) Admit(tx *store.Tx, admin identity.Actor, t *policy.Target, record policy.Admission) error {
	if known, err := o.Admission(tx, t); known != nil || err != nil {
		return err
	}
	if record == (policy.Admission{}) {
		return ErrNoAdmission
	}
	if err := CheckAdmission(record); err != nil {
		return err
	}
	if _, err := o.a.log.Append(tx, audit.Entry{Content: settingChanged[admitted]{"admission.given", &admin, admitted{t.Name(), record}}}); err != nil {
		return err
	}
	return o.a.admissions.put(tx, appKey(t), record)
}

type versionChanged struct {
	Target string `json:"target"`
	Name   string `json:"name"`
	Version
}

// change applies and logs what an admin does to one version of an operation.
func (o Operations) change(ctx context.Context, admin identity.Actor, c Command, kind string, t *policy.Target, name string, do func(*store.Tx, *SavedOperation) (*Version, error)) (Version, error) {
	changed, err := changeSetting(ctx, o.a, admin, c, kind, func(tx *store.Tx) (changed versionChanged, err error) {
		saved, err := o.get(tx, t, name)
		if err != nil {
			return changed, err
		}
		v, err := do(tx, &saved)
		if err != nil {
			return changed, err
		}
		return versionChanged{t.Name(), name, *v}, o.a.operations.put(tx, appKey(t)+" "+name, saved)
	})
	return changed.Version, err
}

// Save stores a text as an operation or, if there is one of that name, as its candidate.
func (o Operations) Save(ctx context.Context, admin identity.Actor, t *policy.Target, name, text string, admission policy.Admission) (Version, error) {
	if _, err := t.ParseSaved(name, text); err != nil {
		return Version{}, err
	}
	return o.change(ctx, admin, AdminLoosens, "operation.saved", t, name, func(tx *store.Tx, saved *SavedOperation) (*Version, error) {
		all, err := o.a.operations.list(tx)
		all = slices.DeleteFunc(all, func(s SavedOperation) bool { return s.Latest(Offered) == nil })
		if err == nil && saved.Latest(Offered) == nil && len(all) >= maxOperations {
			err = fault.New(fault.LimitReached, "%d operations are saved already", maxOperations).Next("Remove some.")
		}
		if err := cmp.Or(err, o.Admit(tx, admin, t, admission)); err != nil {
			return nil, err
		}
		v := Version{Number: 1, State: Offered, Text: text, By: admin.Name, At: now()}
		if last := len(saved.Versions) - 1; last >= 0 {
			v.Number = saved.Versions[last].Number + 1
		}
		if saved.Latest(Offered) != nil {
			v.State = Proposed
		}
		if earlier := saved.Latest(Proposed); earlier != nil {
			earlier.State = Withdrawn
		}
		if oldest := slices.IndexFunc(saved.Versions, func(v Version) bool { return v.State != Offered }); len(saved.Versions) >= maxVersions {
			saved.Versions = slices.Delete(saved.Versions, oldest, oldest+1) // the log still has it
		}
		saved.Versions = append(saved.Versions, v)
		return &v, nil
	})
}

func lacks(name, what string) error {
	return fault.New(fault.NotFound, "operation %q has no %s", fault.Clip(name, 80), what).Next("Look at it again.")
}

// Decide offers the candidate of this number in place of the current version, or turns it down.
func (o Operations) Decide(ctx context.Context, admin identity.Actor, t *policy.Target, name string, number int, accept bool) (Version, error) {
	return o.change(ctx, admin, AdminLoosens, "operation.decided", t, name, func(_ *store.Tx, saved *SavedOperation) (*Version, error) {
		candidate, current := saved.Latest(Proposed), saved.Latest(Offered)
		if candidate == nil || current == nil || candidate.Number != number {
			return nil, lacks(name, "such candidate")
		}
		if candidate.State = Withdrawn; accept {
			candidate.State, current.State = Offered, Replaced
		}
		return candidate, nil
	})
}

// RollBack withdraws the current version, which must have this number, and offers the one before it again.
func (o Operations) RollBack(ctx context.Context, admin identity.Actor, t *policy.Target, name string, number int) (Version, error) {
	return o.change(ctx, admin, AdminLoosens, "operation.rolled_back", t, name, func(_ *store.Tx, saved *SavedOperation) (*Version, error) {
		earlier, current := saved.Latest(Replaced), saved.Latest(Offered)
		if earlier == nil || current == nil || current.Number != number {
			return nil, lacks(name, "version to go back to from that one")
		}
		earlier.State, current.State = Offered, Withdrawn
		return earlier, nil
	})
}

// Remove withdraws every version. Its operation ids stay spent.
func (o Operations) Remove(ctx context.Context, admin identity.Actor, t *policy.Target, name string) (Version, error) {
	return o.change(ctx, admin, AdminStops, "operation.removed", t, name, func(_ *store.Tx, saved *SavedOperation) (*Version, error) {
		current := saved.Latest(Offered)
		if current == nil {
			return nil, lacks(name, "saved version")
		}
		for i := range saved.Versions {
			saved.Versions[i].State = Withdrawn
		}
		return current, nil
	})
}
