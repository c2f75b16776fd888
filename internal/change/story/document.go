package story

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"interlock/api"
	"interlock/internal/change"
)

// A Leaf is one value of a JSON document. In its path, an object in a list goes by its id, so that its place does not matter.
type Leaf struct {
	change.Field
	Path string
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// maxLeaves is the size of the largest document that is compared.
const maxLeaves = 50_000

// Leaves returns the values of a JSON body.
func Leaves(fields []change.Field) (leaves []Leaf) {
	if len(fields) > maxLeaves {
		return nil
	}
	ids := map[string]string{}
	for _, f := range fields {
		if owner, isID := strings.CutSuffix(f.Name, "].id"); isID && f.InJSON {
			ids[owner+"]"] = f.Value
		}
	}
	for _, f := range fields {
		if !f.InJSON {
			continue
		}
		var path strings.Builder
		copied := 0
		for _, at := range listIndex.FindAllStringIndex(f.Name, -1) {
			if id, known := ids[f.Name[:at[1]]]; known {
				path.WriteString(f.Name[copied:at[0]] + "[id " + strconv.Quote(id) + "]")
				copied = at[1]
			}
		}
		leaves = append(leaves, Leaf{f, path.String() + f.Name[copied:]})
	}
	return leaves
}

// ownerOf returns the path of the outermost object with an id that a value is in, or "".
func ownerOf(path string) string {
	if start := strings.Index(path, `[id "`); start >= 0 {
		return path[:start+strings.Index(path[start:], `"]`)+len(`"]`)]
	}
	return ""
}

func valuesByPath(leaves []Leaf) map[string]string {
	values := map[string]string{}
	for _, l := range leaves {
		values[l.Path], values[ownerOf(l.Path)] = l.Value, ""
	}
	return values
}

// IsVersionOf reports whether a write is a new version of a JSON document: it has the same members, and the same id or some of the same objects.
func IsVersionOf(write, document []change.Field) bool {
	if len(document) == 0 {
		return false
	}
	loaded, tops := Leaves(document), map[string]bool{}
	was := valuesByPath(loaded)
	for _, l := range loaded {
		tops[topOf(l.Name)] = true
	}
	leaves, shared, hasObjects, sharesObject := Leaves(write), 0, false, false
	for _, l := range leaves {
		if id, hasID := was["id"]; l.Path == "id" && hasID && id != l.Value {
			return false
		}
		if tops[topOf(l.Name)] {
			shared++
		}
		if owner := ownerOf(l.Path); owner != "" || strings.HasPrefix(l.Name, "[") {
			_, known := was[owner]
			hasObjects, sharesObject = true, sharesObject || known && owner != ""
		}
	}
	return 5*shared > 4*len(leaves) && hasObjects == sharesObject
}

func topOf(name string) string { return name[:strings.IndexAny(name+".", ".[")] }

func isBlank(value string) bool {
	return slices.Contains([]string{"", "0", "false", "null", "[]", "{}"}, value)
}

// documentChanges lists what a write changes in the document that the page loaded. An object that is gone is one change.
func documentChanges(write, document []change.Field) (values []Value) {
	loaded, leaves := Leaves(document), Leaves(write)
	was, now := valuesByPath(loaded), valuesByPath(leaves)
	for _, l := range leaves {
		before, had := was[l.Path]
		if before == l.Value || !had && isBlank(l.Value) || isMachinery(l.Field) {
			continue
		}
		v := valueOf(l.Field)
		v.Label, v.Before, v.After, v.Type, v.Path, v.Raw = cmp.Or(l.Label, l.Path), before, l.Value, "", l.Path, l.Value
		values = append(values, v)
	}
	gone := map[string]int{}
	for _, l := range loaded {
		_, stays := now[l.Path]
		owner := ownerOf(l.Path)
		_, ownerStays := now[owner]
		switch at, listed := gone[owner]; {
		case stays || !strings.Contains(l.Name, "[") || !slices.ContainsFunc(leaves, func(other Leaf) bool { return topOf(other.Name) == topOf(l.Name) }):
		case ownerStays || owner == "":
			if !isBlank(l.Value) {
				values = append(values, Value{Change: api.Change{Label: l.Path, Before: l.Value, Hidden: true}, Path: l.Path})
			}
		case !listed:
			gone[owner], values = len(values), append(values, Value{Change: api.Change{Label: owner, Before: describe(l, owner), Hidden: true}, Path: owner})
		case !isBlank(l.Value):
			values[at].Before += "\n" + describe(l, owner)
		}
	}
	return values
}

func describe(l Leaf, owner string) string {
	return strings.TrimPrefix(l.Path[len(owner):], ".") + ": " + l.Value
}

// nameChanges gives a change of a document the label of the one control that went from the same value to the same value.
func (f *Form) nameChanges(values []Value) []Value {
	for i := range values {
		v := &values[i]
		same := slices.DeleteFunc(slices.Clone(f.order), func(key string) bool {
			c := f.last[key]
			return c.Label == "" || c.Hidden || Shown(c) != v.After || Shown(f.first[key]) != v.Before
		})
		if len(same) == 1 {
			c := f.last[same[0]]
			v.Label, v.Hidden, v.Masked, v.Private = labelOf(c), false, v.Masked || c.Masked, v.Private || c.Private
		}
	}
	return values
}
