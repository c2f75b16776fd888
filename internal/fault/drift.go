package fault

import (
	"fmt"
	"strings"
)

// What can drift.
const (
	OfPage         = "page"
	OfAccount      = "account"
	OfRecord       = "record"
	OfRevision     = "revision"
	OfForm         = "form"
	OfElement      = "element"
	OfRequest      = "request"
	OfField        = "field"
	OfPreview      = "preview"
	OfConfirmation = "confirmation"
	OfSignIn       = "sign_in"
	OfNavigation   = "navigation"
)

// Describe returns a difference in words.
func Describe(d Difference) string {
	subject := "the " + strings.ReplaceAll(d.Kind, "_", "-")
	if d.Name != "" {
		subject = d.Name
	}
	if d.Kind == OfField {
		subject = fmt.Sprintf("%q", d.Name)
	}
	switch {
	case d.Expected == "" && d.Name != "":
		return subject + " is not declared"
	case d.Seen == "" && d.Name != "":
		return subject + " is missing"
	case d.Expected == "":
		return fmt.Sprintf("%s %s is not declared", subject, d.Seen)
	case d.Seen == "":
		return fmt.Sprintf("%s should be %s but is missing", subject, d.Expected)
	}
	return fmt.Sprintf("%s should be %s but is %s", subject, d.Expected, d.Seen)
}

const maxDifferences = 30

// Drifted returns a drift fault that lists the differences after a summary, or nil if there are none.
func Drifted(summary string, differences ...Difference) error {
	if len(differences) == 0 {
		return nil
	}
	var texts []string
	listed := differences[:min(len(differences), maxDifferences)]
	for _, d := range listed {
		texts = append(texts, Describe(d))
	}
	if len(differences) > len(listed) {
		texts = append(texts, "and more")
	}
	return &Error{
		Code: Drift, Message: summary + ": " + strings.Join(texts, "; "), Drift: listed,
		Hint: "Nothing was sent. If a value was wrong, prepare the operation again. If the app has changed, its policy needs mending.",
	}
}

// Quoted returns text from a page as it stands in a Difference.
func Quoted(text string) string { return fmt.Sprintf("%q", Clip(text, 120)) }
