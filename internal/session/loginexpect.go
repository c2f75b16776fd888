package session

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"interlock/api"
	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

// newTexts returns a few short texts that the sign-in has brought to the page: the way to sign out first, and then those
// with the account's name. It leaves out any with a digit, which may be a time or a count.
func (l *shownLogin) newTexts(page string) []string {
	const most = 8
	var signOut, named, others []string
	for _, line := range strings.FieldsFunc(page, func(r rune) bool { return r == '\n' || r == '\t' || r == '|' }) {
		line = strings.Join(strings.Fields(line), " ")
		signOut = append(signOut, signs.SignOutIn(line))
		if slices.ContainsFunc(l.steps, func(s loginStep) bool { return s.Text != "" && strings.Contains(line, s.Text) }) {
			named = append(named, line)
		} else {
			others = append(others, line)
		}
	}
	texts := slices.DeleteFunc(slices.Concat(signOut, named, others), func(text string) bool {
		return utf8.RuneCountInString(text) < 3 || len(text) > 60 || strings.ContainsAny(text, "0123456789•") || l.showedBefore(text)
	})
	return texts[:min(len(texts), most)]
}

func (l *shownLogin) showedBefore(text string) bool {
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	return strings.Contains(plain(l.before), plain(text))
}

// wouldFind reports whether a wait for a text would end now. It would not for one that spans several controls.
func (e *env) wouldFind(ctx context.Context, text string) bool {
	plan, err := e.surface.Plan(ctx, surface.Action{Action: api.Action{Kind: "wait", Text: &text}})
	return err == nil && plan.Run(ctx) == nil
}
