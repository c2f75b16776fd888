package signs

import (
	"slices"
	"strings"
)

// An AccountForm is a visible form that asks for a password or an account's name, and how it stands in its page.
type AccountForm struct {
	// Passwords are the names of its password fields, and Fields counts its other text fields.
	Passwords []string
	Fields    int
	// Buttons are the names of those that submit it.
	Buttons []string
	// Paths are its page's and its action's. Titles are its page's title and first heading.
	Paths, Titles []string
	// Modal is set if it is in a dialog that covers the page, and Aside if it is in a header, a sidebar or a footer.
	Modal, Aside bool
	// OtherText is the length of the page's text beside it, and OtherControls are the names of the links and buttons there.
	OtherText     int
	OtherControls []string
}

// A sign-in page may also ask for a company or a database, and have some small print.
const (
	maxSignInFields   = 3
	maxSmallPrint     = 400
	maxBrand          = 40
	maxSignInControls = 10
)

// BarsTheWay reports whether the form signs in, and its page has nothing else to offer.
func (f AccountForm) BarsTheWay() bool {
	if len(f.Passwords) > 1 || f.Fields > maxSignInFields || slices.ContainsFunc(f.Passwords, SetsPassword) {
		return false
	}
	pressed := slices.ContainsFunc(f.Buttons, saysSignIn)
	named := slices.ContainsFunc(f.Titles, saysSignIn) || slices.ContainsFunc(f.Paths[:min(1, len(f.Paths))], isSignInAddress)
	switch {
	case pressed && f.Modal:
		return true
	case slices.ContainsFunc(f.OtherControls, func(name string) bool { return signOutVerbs.is(words(name)) }):
		return false
	case !pressed && !named && slices.ContainsFunc(f.Buttons, func(name string) bool { return Control{Role: "button", Name: name}.Mark() > Unmarked }):
		return false
	case !pressed && !named && !slices.ContainsFunc(f.Paths, isSignInAddress) && (len(f.Passwords) == 0 || f.Fields > 1):
		return false
	case f.Aside:
		return f.OtherText <= maxBrand
	}
	return named || f.OtherText <= maxSmallPrint && len(f.OtherControls) <= maxSignInControls
}

func saysSignIn(text string) bool {
	return signInVerbs.starts(words(text)) || signInVerbs.ends(words(text))
}

func isSignInAddress(path string) bool {
	return IsSignInPath(strings.ToLower(strings.TrimSuffix(path, "/")))
}
