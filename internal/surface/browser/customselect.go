package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"interlock/internal/fault"
	"interlock/internal/surface"
)

// selectCustom opens a list that the page draws itself, and clicks each option once it is there.
// In a list of several, what was chosen before stays, since each widget has its own way to remove it.
func (e *element) selectCustom(ctx context.Context, values []string) error {
	var chosen []string
	for _, value := range values {
		isIt := func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(value)) }
		if err := e.world.call(ctx, &chosen, "chosenNames", e.Ref); err != nil {
			return undelivered(err)
		} else if slices.ContainsFunc(chosen, isIt) { // a click would undo it
			continue
		}
		found, err := e.findOptions(ctx, value, 0)
		if isOpen := e.Role == "listbox" || e.Expanded; err == nil && (len(found) == 0 || !isOpen) {
			found, err = e.bringUp(ctx, value)
		}
		// A page may draw its list again for each key, and so replace the option as it is aimed at.
		for deadline := time.Now().Add(stepTimeout); err == nil; found, err = e.findOptions(ctx, value, 0) {
			if err = e.chooseOnly(ctx, found, value); !fault.Is(err, fault.StaleObservation) || time.Now().After(deadline) {
				break
			}
		}
		if err != nil {
			return err
		}
	}
	if e.world.call(ctx, &chosen, "chosenNames", e.Ref) == nil && len(chosen) > len(values) { // a page that has moved on has none
		e.world.tab.browser.tell("also_chosen", "%s %q keeps its earlier choices, and now has %.60q; to remove one, click it or its tag's button", e.Role, e.Name, chosen[:min(len(chosen), 20)])
	}
	return nil
}

func (e *element) findOptions(ctx context.Context, name string, timeout time.Duration) (options []match, err error) {
	err = e.world.tab.watch(ctx, timeout, func(*world) (bool, error) {
		var found struct {
			Refs  []string
			Probe bool
		}
		err := e.world.read(ctx, &found, &found.Probe, "findOptions", e.Ref, name)
		for _, ref := range found.Refs {
			options = append(options, match{world: e.world, ref: ref})
		}
		return options != nil, err
	})
	return options, err
}

// bringUp opens the list. If that lacks the option, it types the name where the list has a search box, and else scrolls.
func (e *element) bringUp(ctx context.Context, value string) (found []match, err error) {
	const openingTime = 300 * time.Millisecond
	var box *element
	if !e.Expanded && e.Role != "listbox" || e.takesText() {
		err = e.click(ctx, leftClick)
	}
	if err == nil && (!e.takesText() || e.ReadOnly) {
		found, err = e.findOptions(ctx, value, openingTime)
	}
	if err == nil && found == nil {
		box, err = match{world: e.world}.inspect(ctx, false)
	}
	if err != nil || found != nil {
		return found, err
	}
	if box.takesText() && !box.ReadOnly && (e.takesText() || box.Value == "") {
		if err = e.checkKeyboard(ctx); err == nil {
			_, err = box.replaceText(ctx, value, atOnce, 0)
		}
	} else {
		found, err = e.scrollTo(ctx, value)
	}
	if err != nil || found != nil {
		return found, err
	}
	return e.findOptions(ctx, value, stepTimeout)
}

// scrollTo goes down a list that draws only the options in sight.
func (e *element) scrollTo(ctx context.Context, value string) (found []match, err error) {
	const mostScreens = 100
	for screen := 0; screen < mostScreens && found == nil && err == nil; screen++ {
		var list *struct {
			point
			Height float64
		}
		if err = e.world.call(ctx, &list, "listPoint", e.Ref); err != nil || list == nil {
			break
		}
		if err = e.turnWheel(ctx, list.point, point{Y: list.Height * 0.8}); err == nil {
			found, err = e.findOptions(ctx, value, 30*time.Millisecond)
		}
	}
	return found, err
}

func (e *element) chooseOnly(ctx context.Context, found []match, value string) error {
	if len(found) != 1 {
		return e.refuse("offers %d options named %q", len(found), fault.Clip(value, 100))
	}
	option, err := found[0].inspect(ctx, false)
	if err != nil {
		return err
	}
	if option.Disabled {
		return option.refuse("is disabled")
	}
	return e.choose(ctx, option)
}

// choose clicks an option of a custom select, and fails unless the page then shows it as chosen.
func (e *element) choose(ctx context.Context, option *element) error {
	var before reading
	if err := e.world.call(ctx, &before, "readChoice", e.Ref, option.Ref); err != nil {
		return undelivered(err)
	}
	if e.Role == "listbox" && before.Marked { // a click might undo it
		return nil
	}
	if err := option.click(ctx, leftClick); err != nil {
		return err
	}
	if err := e.world.tab.browser.Settle(ctx, surface.Requests); err != nil {
		return err
	}
	return e.confirmBy(ctx, func(now reading) bool { return showsChoice(before, now, option.Name) }, "readChoice", e.Ref, option.Ref)
}

// showsChoice looks for the option's mark or its name. Text that the click brought may be a longer or shorter form of the name.
func showsChoice(before, now reading, name string) bool {
	// While the list is open, the name may be only what was typed, and the mark only a highlight.
	if now.Marked && (!before.Marked || !now.Open) {
		return true
	}
	name = strings.ToLower(name)
	return slices.ContainsFunc(append(now.Texts, now.Value), func(text string) bool {
		shown := strings.ToLower(strings.TrimSpace(text))
		if text == before.Value || slices.Contains(before.Texts, text) {
			return shown == name && (!now.Open || before.Value != "" && now.Value == "") // the search may be cleared before the list has faded
		}
		return shown != "" && (strings.Contains(shown, name) || strings.Contains(name, shown))
	})
}
