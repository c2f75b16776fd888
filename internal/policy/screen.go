package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"interlock/internal/change"
	"interlock/internal/fault"
)

// A Screen is what the interface must show when it makes an operation's write.
type Screen struct {
	Page    string   `yaml:"page"`
	Via     []string `yaml:"via"`
	Account string   `yaml:"account"`
	Record  string   `yaml:"record"`
	Subject string   `yaml:"subject" json:",omitempty"`
	// SubjectIn is the label of the box that must have held Subject.
	SubjectIn string   `yaml:"subject_in" json:",omitempty"`
	Preview   []string `yaml:"preview"`
	Form      []string `yaml:"form"`

	page pathPattern
	via  []pathPattern
}

// A Sight is what the interface actually showed, just before an action.
type Sight struct {
	Path string
	// Text is read only if ReadsText says so.
	Text string
	// Form lists the controls of the form acted on, as in `textbox "Email"`.
	Form []string
	// Names are the cells of the row that was acted on, or its form's heading and first text. Boxes has what the form first held, by label.
	Names []string
	Boxes map[string][]string
}

// Fingerprint is a digest of the form's controls.
func (s Sight) Fingerprint() string { return change.Hash(slices.Sorted(slices.Values(s.Form))...) }

var controlLine = regexp.MustCompile(`^[a-z]+ ".*"$`)

func (s *Screen) check(at place, op *Operation) {
	parse := func(at place, text string) pathPattern {
		pattern := parsePath(at, text)
		pattern.checkParams(at, op)
		return pattern
	}
	if s.Page != "" {
		s.page = parse(at.key("page"), s.Page)
	}
	for i, path := range s.Via {
		s.via = append(s.via, parse(at.key("via").index(i), path))
	}
	for key, text := range map[string]string{"account": s.Account, "record": s.Record, "subject": s.Subject, "preview": strings.Join(s.Preview, " ")} {
		op.checkTemplate(at.key(key), text)
	}
	for i, control := range s.Form {
		if !controlLine.MatchString(control) {
			at.key("form").index(i).fail(`a control is its role and name, as a view prints them: textbox "Email"`)
		}
	}
}

// ReadsText reports whether MatchScreen needs the page's text.
func (o *Operation) ReadsText() bool {
	return o.Screen != nil && (o.Screen.Account+o.Screen.Record != "" || len(o.Screen.Preview) > 0)
}

// MatchScreen returns a drift fault unless the write was made from the declared screen.
func (o *Operation) MatchScreen(seen Sight, params Params) error {
	//without:screen return nil
	s := o.Screen
	if s == nil {
		return nil
	}
	var found []fault.Difference
	if s.page != nil && !s.page.holds(seen.Path, params) {
		found = append(found, fault.Difference{Kind: fault.OfPage, Expected: params.Fill(s.Page), Seen: fault.Clip(seen.Path, 200)})
	}
	wantText := func(kind string, templates ...string) {
		for _, template := range templates {
			if text := params.Fill(template); !Shows(seen.Text, text) {
				found = append(found, fault.Difference{Kind: kind, Expected: fault.Quoted(text), Seen: nearestLine(seen.Text, text)})
			}
		}
	}
	wantText(fault.OfAccount, s.Account)
	wantText(fault.OfRecord, s.Record)
	wantText(fault.OfPreview, s.Preview...)
	if names := s.namesIn(seen); s.Subject != "" && !s.IsSubject(seen, params) {
		found = append(found, fault.Difference{Kind: fault.OfRecord, Name: s.SubjectIn, Expected: fault.Quoted(params.Fill(s.Subject)), Seen: fault.Quoted(strings.Join(names, " | "))})
	}
	if s.Form != nil {
		found = append(found, formDifferences(s.Form, seen.Form)...)
	}
	return fault.Drifted("the screen is not the declared one of "+o.name, found...)
}

func (s *Screen) namesIn(seen Sight) []string {
	if s.SubjectIn != "" {
		return seen.Boxes[s.SubjectIn]
	}
	return seen.Names
}

// IsSubject reports whether the record that is seen is the one that the parameters name.
func (s *Screen) IsSubject(seen Sight, params Params) bool {
	return slices.Contains(s.namesIn(seen), oneLine(params.Fill(s.Subject)))
}

// MatchPlace returns a drift fault if the operation has come to a page that it does not plan
// for. Asked is the path that a step navigated to, if one did.
func (o *Operation) MatchPlace(path, asked string, params Params) error {
	s := cmp.Or(o.Screen, &Screen{})
	isAsked := asked != "" && strings.TrimSuffix(asked, "/") == strings.TrimSuffix(path, "/")
	isPlanned := slices.ContainsFunc(append([]pathPattern{s.page}, s.via...), func(p pathPattern) bool { return p != nil && p.holds(path, params) })
	if isAsked || isPlanned || asked == "" && s.Via == nil {
		return nil
	}
	planned := slices.DeleteFunc(append([]string{asked, s.Page}, s.Via...), func(path string) bool { return path == "" })
	return fault.Drifted("the app went somewhere that "+o.name+" does not plan for", fault.Difference{
		Kind: fault.OfNavigation, Expected: params.Fill(strings.Join(slices.Compact(planned), " or ")), Seen: fault.Clip(path, 200),
	})
}

func formDifferences(declared, seen []string) (found []fault.Difference) {
	seen = slices.Clone(seen)
	for _, control := range declared {
		if i := slices.Index(seen, control); i >= 0 {
			seen = slices.Delete(seen, i, i+1)
		} else {
			found = append(found, fault.Difference{Kind: fault.OfForm, Name: control, Expected: "present"})
		}
	}
	for _, control := range seen {
		found = append(found, fault.Difference{Kind: fault.OfForm, Name: fault.Clip(control, 120), Seen: "present"})
	}
	return found
}

// Shows reports whether a page has the text as whole words, so that "Order 1" is not found in "Order 12" or "Order 1.5".
func Shows(page, text string) bool {
	page, text = oneLine(page), oneLine(text)
	for from := 0; text != ""; from++ {
		at := strings.Index(page[from:], text)
		if at < 0 {
			return false
		}
		from += at
		before, after := page[max(0, from-8):from], page[from+len(text):]
		if !runsOn(before, text) && !runsOn(text, after[:min(len(after), 8)]) {
			return true
		}
	}
	return true
}

var joint = regexp.MustCompile(`[\pL\pN]([-_]?\x00|\x00[-_])[\pL\pN]|\pN([.,]\x00|\x00[.,])\pN`)

func runsOn(left, right string) bool { return joint.MatchString(left + "\x00" + right) }

// nearestLine returns the line that shares the longest start with the text that was wanted.
func nearestLine(page, text string) string {
	const telling = 4
	for size := min(len(text), 60); size >= min(telling, len(text)) && size > 0; size-- {
		for line := range strings.Lines(page) {
			if strings.Contains(oneLine(line), text[:size]) {
				return fault.Quoted(oneLine(line))
			}
		}
	}
	return ""
}
