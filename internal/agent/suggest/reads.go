package suggest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/core/effect"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/policy/signs"
)

// draftReads lists the requests that a person let through as reads during the last few actions before the write.
func (o *Operation) draftReads(all []*effect.Effect, actions int) error {
	own, _ := strconv.Atoi(o.write.Write.Act) // they count a session's actions
	var seen []string
	for _, e := range all {
		if e.State != api.Passed || e.Write == nil || !strings.Contains(e.Write.Summary, " http") {
			continue
		}
		if act, _ := strconv.Atoi(e.Write.Act); act > own || act <= own-actions {
			continue
		}
		var fields inline
		names, groups := byName(e.Write.Fields)
		for _, name := range names {
			r, err := o.roleInRead(groups[name])
			if err != nil {
				return err
			}
			fields = append(fields, entry{key: name, value: r.spec()})
		}
		rule := mapping{pair("match", marks.ReplaceAllString(o.routeOf(e.Write.Summary), "*")), pair("fields", fields)}
		if text := render(rule); !slices.Contains(seen, text) {
			seen, o.reads = append(seen, text), append(o.reads, item(inline(rule)))
		}
	}
	return nil
}

var wholeNumber = regexp.MustCompile(`\b\d+\b`)

// roleInRead lets no more of a read vary than must. In code, only numbers may.
func (o *Operation) roleInRead(fields []change.Field) (*role, error) {
	r := &role{kind: "value"}
	for _, f := range fields {
		hasID := o.variesByRecord() && hasDigit(f.Value) && !f.Command
		switch like := wholeNumber.ReplaceAllString(f.Value, policy.AnyNumber); {
		case !o.isToken(f) && !isMoment(f) && !o.hasValue(f.Value) && !hasID:
			r.values = append(r.values, f.Value)
		case len(fields) == 1 && !o.isToken(f) && !isMoment(f) && !hasDigit(like) && !o.hasValue(like):
			return &role{kind: "like", values: []string{like}}, nil
		case signs.IsCode(signs.Field{Name: f.Name, Value: f.Value}):
			return nil, cannotSave("a request that was let through on the way has code in %q that differs for each record", fault.Clip(f.Name, 60))
		default:
			return &role{kind: "any"}, nil
		}
	}
	return r, nil
}
