package reread

import (
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/change"
	"interlock/internal/change/story"
)

// controlFor finds a value's control on a page: the very same one, or else the only one of its name or its label.
func controlFor(page Page, v story.Value) (change.Control, bool) {
	for _, is := range []func(change.Control) bool{
		func(c change.Control) bool { return v.Key != "" && c.Key == v.Key && !strings.HasSuffix(v.Label, "[]") },
		func(c change.Control) bool { return len(v.Names) > 0 && slices.Contains(c.Names, v.Names[0]) },
		func(c change.Control) bool { return sameLabel(c.Label, v.Label) },
	} {
		matches := slices.DeleteFunc(slices.Clone(page.Controls), func(c change.Control) bool {
			return c.Button || !is(c) || (v.Type == api.BoxChange) != (c.Checked != nil && c.Options == nil) || c.Checked != nil && c.Options != nil && !*c.Checked
		})
		if i := slices.IndexFunc(matches, func(c change.Control) bool { return c.Text == v.After }); i >= 0 && v.Hidden && strings.HasSuffix(v.Label, "[]") {
			return matches[i], true // it is one of a list's members
		}
		if len(matches) != 1 {
			continue
		}
		c := matches[0]
		if c.Checked != nil && c.Options != nil { // the radio button that is on stands for its group
			c.Checked, c.Text = nil, c.Options[0].Label
		}
		return c, true
	}
	return change.Control{}, false
}

// inForm looks at the form of a record that was there already. An empty form proves nothing: it may only remember its input.
func (c *Check) inForm(f *findings, i int, after Page, _ Loader) {
	before := c.before[i]
	differsFromForm := func(v story.Value) bool {
		control, found := controlFor(before, v)
		return found && !same(story.Shown(control), v.Before)
	}
	if !c.story.Existing || (i > 0 || !c.madeOn) && (slices.ContainsFunc(c.story.Values, differsFromForm) || !showsName(before, c.story.Name)) { // it is another record's
		return
	}
	for _, v := range slices.Clone(f.open) {
		old, hadControl := controlFor(before, v)
		current, hasControl := controlFor(after, v)
		was, is := story.Shown(old), story.Shown(current)
		switch {
		case !hadControl || !hasControl || v.Path != "":
		case becomes(was, is, v.After):
			f.settle(func(open story.Value) bool { return isValue(open, v) })
		case same(is, v.After):
			f.doubt("%s had that value before the write", v.Label)
		case is == "": // a field such as a reason for the change is empty again after a save
		case !identical(was, is):
			f.contradict(v, is)
		default:
			f.stale = append(f.stale, v)
		}
	}
}

func showsName(page Page, name string) bool {
	return name == "" || slices.ContainsFunc(page.Controls, func(c change.Control) bool { return strings.HasPrefix(c.Text, strings.TrimSuffix(name, "…")) })
}

// inDocument looks at the JSON that the write replaced.
func (c *Check) inDocument(f *findings, i int, after Page, _ Loader) {
	if c.before[i].Document == nil || after.Document == nil {
		return
	}
	was, is := story.Leaves(c.before[i].Document), story.Leaves(after.Document)
	at := func(leaves []story.Leaf, path string) (value string, count int) {
		for _, l := range leaves {
			if l.Path == path {
				value, count = l.Value, count+1
			} else if strings.HasPrefix(l.Path, path+".") {
				count++
			}
		}
		return value, count
	}
	for _, v := range slices.Clone(f.open) {
		old, had := at(was, v.Path)
		current, has := at(is, v.Path)
		switch removes := v.Field == ""; {
		case v.Path == "":
		case removes && had > 0 && has == 0 && len(is) > 0, !removes && has == 1 && current == v.Raw && (had == 0 || old != v.Raw):
			f.settle(func(open story.Value) bool { return open.Path == v.Path })
		case has > 1 && !removes:
			f.contradictions = append(f.contradictions, v.Label+" is there twice")
		case current != old:
			f.contradict(v, current)
		default:
			f.stale = append(f.stale, v)
		}
	}
}

// inText looks for a text that has become a paragraph of the record's page, such as a comment. A banner that quotes it says more than that.
func (c *Check) inText(f *findings, i int, after Page, _ Loader) {
	before := c.before[i]
	if isOwn := i == 0 && c.madeOn || c.story.Name != "" && countBlocks(before, story.Value{Change: api.Change{After: c.story.Name}}) > 0; !isOwn || !c.story.Existing {
		return
	}
	f.settle(func(v story.Value) bool {
		added := countBlocks(after, v) - countBlocks(before, v)
		if added > 1 && isTelling(v) {
			f.doubt("%s now shows in %d places, so it may have been saved twice", v.Label, added)
		}
		isStale := slices.ContainsFunc(f.stale, func(stale story.Value) bool { return stale.Key == v.Key })
		return added == 1 && !isStale && v.Path == ""
	})
}

// countBlocks counts the places where a page shows a value: by itself if it is telling, and else after its label.
func countBlocks(page Page, v story.Value) (count int) {
	wanted, label := story.Letters(v.After), story.Letters(v.Label)
	if wanted == "" || v.Masked || v.Private {
		return 0
	}
	isAmount := number(v.After) != ""
	for i, block := range page.Blocks {
		labelled := i > 0 && sameLabel(page.Blocks[i-1], v.Label)
		name, value, hasColon := strings.Cut(block, ":")
		switch {
		case labelled && same(block, v.After), hasColon && label != "" && story.Letters(name) == label && same(value, v.After):
			count++
		case isTelling(v) && !isAmount && startsRun(page.Blocks[i:], wanted) && keepsSigns(strings.Join(page.Blocks[i:], " "), v.After):
			count++
		}
	}
	return count
}

// startsRun reports whether the first few blocks are the text, and no more.
func startsRun(blocks []string, letters string) bool {
	for i, block := range blocks {
		part := story.Letters(block)
		rest, starts := strings.CutPrefix(letters, part)
		if !starts || i == 0 && part == "" {
			return false
		}
		if letters = rest; letters == "" {
			return true
		}
	}
	return false
}
