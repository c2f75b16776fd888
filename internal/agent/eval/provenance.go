package eval

import (
	"strings"
	"time"

	"interlock/internal/policy"
)

// Provenance says where a case's expected answer comes from, and who stands behind it.
type Provenance struct {
	SourceRevision string `yaml:"source_revision" json:"source_revision"`
	Owner          string `yaml:"owner" json:"owner"`
	Author         string `yaml:"author" json:"author"`
	LabelledBy     string `yaml:"labelled_by" json:"labelled_by"`
	// Approver is empty until someone other than the author has approved it.
	Approver       string `yaml:"approver" json:"approver"`
	Classification string `yaml:"classification" json:"classification"`
	Adjudication   string `yaml:"adjudication" json:"adjudication"`
	Disagreement   string `yaml:"disagreement" json:"disagreement"`
	// ReviewDate is when it is next to be reviewed.
	ReviewDate string `yaml:"review_date" json:"review_date"`
}

func (p *Provenance) check(at policy.Place) {
	at.Require("source_revision", p.SourceRevision, "the version of the page, document or session that the answer rests on")
	at.Require("owner", p.Owner, "who answers for it")
	at.Require("author", p.Author, "who wrote it")
	at.Require("classification", p.Classification, "how its data is classed, such as public or internal")
	at.Require("adjudication", p.Adjudication, "how the answer was settled")
	at.Require("disagreement", p.Disagreement, "what was disputed, or none")
	if p.LabelledBy != "model" && p.LabelledBy != "person" {
		at.Key("labelled_by").Fail("labelled_by must be model or person")
	}
	if p.Approved() && strings.EqualFold(strings.TrimSpace(p.Approver), strings.TrimSpace(p.Author)) {
		at.Key("approver").Fail("the approver must be someone other than the author; leave it out until there is one")
	}
	if _, err := time.Parse(time.DateOnly, p.ReviewDate); err != nil {
		at.Key("review_date").Fail("review_date must be the day of the next review, as in 2031-03-28")
	}
}

// Approved reports whether the answer has an approver.
func (p *Provenance) Approved() bool { return strings.TrimSpace(p.Approver) != "" }

// Standing says in a few words how far the answer can be trusted.
func (p *Provenance) Standing(now time.Time) string {
	standing := p.LabelledBy + "-labelled and unapproved"
	if p.Approved() {
		standing = p.LabelledBy + "-labelled and approved by " + p.Approver
	}
	if p.ReviewDate < now.Format(time.DateOnly) {
		standing += ", and overdue for review"
	}
	return standing
}
