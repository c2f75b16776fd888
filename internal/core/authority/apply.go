package authority

import (
	"cmp"
	"context"
	"errors"

	"interlock/internal/core/identity"
	"interlock/internal/storage/audit"
	"interlock/internal/storage/store"
)

// A Class says what a command can do, and so how much proof it needs of who gives it.
type Class int

// The classes.
const (
	// Loosens changes what every process on the store obeys. It needs the owner, or someone they let in.
	Loosens Class = iota
	// Decides lets something happen in particular sessions. It needs someone whom their process trusts.
	Decides
	// Stops only stops or looks at something. It needs no proof, and works on a full disk.
	Stops
)

// A Command describes something that a person asks for.
type Command struct {
	Needs identity.Permission
	Class Class
	// Sessions are those, or the tables' trails, that it decides for.
	Sessions []string
	// ExemptsOwner lets the owner give it though a switch names them, so that someone can always lift a switch.
	ExemptsOwner bool
}

// The commands of an admin.
var (
	AdminLoosens = Command{Needs: identity.Administer, Class: Loosens, ExemptsOwner: true}
	AdminStops   = Command{Needs: identity.Administer, Class: Stops, ExemptsOwner: true}
)

// Deciding returns the command of an approver who decides for sessions.
func Deciding(sessions ...string) Command {
	return Command{Needs: identity.Decide, Class: Decides, Sessions: sessions}
}

// Recorded is what a change returns to Apply if it has nothing more to log: a state machine has logged it, or nothing changed.
var Recorded audit.Entry

// Apply is the one way for a person to change anything. In a single transaction it checks that they
// may, runs the change, and logs the entry that the change returns. If any of that fails, nothing has changed.
func (a *Authority) Apply(ctx context.Context, person identity.Actor, c Command, change func(*store.Tx) (audit.Entry, error)) error {
	if c.Class == Stops {
		ctx = store.Stopping(ctx)
	}
	return a.db.Write(ctx, person.Tenant, func(tx *store.Tx) error {
		if err := a.authorise(tx, person, c); err != nil {
			return err
		}
		entry, err := change(tx)
		if err == nil && entry.Content != nil {
			_, err = a.log.Append(tx, entry)
		}
		return err
	})
}

// Check makes Apply's checks and changes nothing. It is for input to a live session, which that session records.
func (a *Authority) Check(ctx context.Context, person identity.Actor, c Command) error {
	return a.authorise(a.db.Read(ctx, person.Tenant), person, c)
}

func (a *Authority) authorise(tx *store.Tx, person identity.Actor, c Command) error {
	//without:roles return nil
	if err := person.Require(c.Needs); err != nil {
		return err
	}
	if !c.ExemptsOwner || person.ID != identity.Owner(person.Tenant).ID {
		if err := a.checkNotSwitchedOff(tx, person); err != nil {
			return err
		}
	}
	if c.Class == Loosens {
		return a.trust.CheckLoosening(tx, person)
	}
	for _, id := range c.Sessions {
		trail, err := tx.Trail(id)
		if err != nil && !errors.Is(err, store.ErrNotFound) { // the change reports one that is missing
			return err
		}
		if err := a.trust.CheckDecision(tx, person, trail); err != nil {
			return err
		}
	}
	return nil
}

// checkNotSwitchedOff returns the fault of a switch that names this person or their key.
func (a *Authority) checkNotSwitchedOff(tx *store.Tx, person identity.Actor) error {
	switches, err := a.switches.list(tx)
	for _, w := range switches {
		if w.Scope == "identity" || w.Scope == "credential" {
			err = cmp.Or(err, w.Stops(Scope{Actor: person}, nil, Need{}))
		}
	}
	return err
}

// changeSetting is Apply for an admin's change to a setting, which returns what to log.
func changeSetting[T any](ctx context.Context, a *Authority, admin identity.Actor, c Command, kind string, change func(*store.Tx) (T, error)) (setting T, err error) {
	err = a.Apply(ctx, admin, c, func(tx *store.Tx) (_ audit.Entry, err error) {
		setting, err = change(tx)
		return audit.Entry{Content: settingChanged[T]{kind, &admin, setting}}, err
	})
	return setting, err
}
