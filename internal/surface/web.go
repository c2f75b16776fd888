package surface

import (
	"context"

	"interlock/internal/change"
	"interlock/internal/change/reread"
	"interlock/internal/policy/signs"
)

// A Web is a surface that shows pages, which can be read again to check a write.
type Web interface {
	Surface
	// Controls returns the inputs around the last action's element, as they are now.
	Controls(context.Context) ([]change.Control, error)
	// AccountForm returns the form that asks for a password or an account's name, or nil.
	AccountForm(context.Context) (*signs.AccountForm, error)
	// Cookies returns the browser's, with their stand-in values. Any goroutine may call it.
	Cookies(context.Context) ([]Cookie, error)
	// Restore gives the browser these cookies and this storage, in place of all that it has.
	Restore(ctx context.Context, cookies []Cookie, storage []Storage) error
	// Load opens an address, waits until it has all its data, and returns what it shows.
	Load(ctx context.Context, address string) (reread.Page, error)
}

// Storage is what the pages of one origin keep in the browser.
type Storage struct {
	Origin  string            `json:"origin"`
	Local   map[string]string `json:"local"`
	Session map[string]string `json:"session"`
}

// A Cookie is one as the browser describes it.
type Cookie map[string]any
