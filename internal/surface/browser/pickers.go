package browser

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"interlock/internal/fault"
)

// These inputs take no inserted text, so they are filled as a person fills them from the keyboard.

// momentLayouts gives each kind's value, and the order in which its parts are typed in en-US.
var momentLayouts = map[string][]struct{ value, typed string }{
	"date":           {{"2006-01-02", "01 02 2006"}},
	"month":          {{"2006-01", "01 2006"}},
	"time":           {{"15:04", "03 04 PM"}, {"15:04:05", "03 04 05 PM"}},
	"datetime-local": {{"2006-01-02T15:04", "01 02 2006 03 04 PM"}, {"2006-01-02T15:04:05", "01 02 2006 03 04 05 PM"}},
}

var (
	weekSyntax   = regexp.MustCompile(`^(\d{4})-W(\d\d)$`)
	colourSyntax = regexp.MustCompile(`^#[0-9a-f]{6}$`)
)

func (e *element) needsFormat(example string) error {
	return fault.New(fault.InvalidAction, "%s %q is a %s input", e.Role, e.Name, e.Kind).Next("Give its value as in %s.", example)
}

// planPicker returns nil if the element is no such input.
func (e *element) planPicker(text string) (run, error) {
	var keys []string
	var err error
	switch text = strings.TrimSpace(text); {
	case e.Kind == "range":
		keys, err = e.sliderKeys(text)
	case e.Role == "slider":
		return e.planSlider(text)
	case e.Role == "spinbutton" && e.Kind != "number" && e.Kind != "text" && e.Kind != "tel":
		return func(ctx context.Context) error { return e.fillSection(ctx, text) }, nil
	case e.Kind == "color":
		return e.planColour(strings.ToLower(text))
	case e.Kind == "week" || momentLayouts[e.Kind] != nil:
		keys, err = e.momentKeys(text)
	default:
		return nil, nil
	}
	return func(ctx context.Context) error {
		if err := e.focus(ctx); err != nil {
			return err
		}
		if err := e.world.tab.press(ctx, keys...); err != nil {
			return err
		}
		return e.confirm(ctx, func(now reading) bool {
			return now.Value == text || now.Value == text+":00" || e.Kind == "range" && number(now.Value, math.NaN()) == number(text, 0)
		})
	}, err
}

func number(text string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n
	}
	return otherwise
}

func (e *element) momentKeys(text string) (keys []string, err error) {
	var parts []string
	if found := weekSyntax.FindStringSubmatch(text); e.Kind == "week" && found != nil {
		parts = []string{found[2], found[1]}
	}
	layouts := momentLayouts[e.Kind]
	for _, layout := range layouts {
		if moment, err := time.Parse(layout.value, text); err == nil {
			if showsSeconds := math.Mod(number(e.Step, 60), 60) != 0 || strings.Count(e.Value, ":") > 1; showsSeconds {
				layout = layouts[len(layouts)-1]
			} else {
				layout = layouts[0]
			}
			parts = strings.Fields(moment.Format(layout.typed))
		}
	}
	switch {
	case text == "":
		parts = make([]string, 7)
	case parts == nil && layouts == nil:
		return nil, e.needsFormat("2031-W09")
	case parts == nil:
		return nil, e.needsFormat(time.Date(2031, 3, 28, 16, 30, 0, 0, time.UTC).Format(layouts[0].value))
	}
	// Some parts pass the caret on by themselves and some do not, so each is reached from the first.
	for i, part := range parts {
		keys = append(keys, slices.Repeat([]string{"ArrowLeft"}, 7)...)
		keys = append(keys, slices.Repeat([]string{"ArrowRight"}, i)...)
		if keys = append(keys, strings.Split(strings.TrimSuffix(part, "M"), "")...); part == "" {
			keys = append(keys, "Backspace")
		}
	}
	return keys, nil
}

func (e *element) sliderKeys(text string) ([]string, error) {
	const maxSteps = 2000
	low, high, want := number(e.Min, 0), number(e.Max, 100), number(text, math.NaN())
	step := number(e.Step, 1)
	if e.Step == "any" {
		step = (high - low) / 100
	}
	steps, key := math.Round((want-number(e.Value, low))/step), "ArrowUp"
	if steps < 0 {
		steps, key = -steps, "ArrowDown"
	}
	switch {
	case !(want >= low && want <= high):
		return nil, e.needsFormat(fmt.Sprintf("a number from %v to %v", low, high))
	case !(steps <= maxSteps):
		return nil, e.refuse("is more than %d steps from that value", maxSteps).Next("Drag it closer first.")
	}
	return slices.Repeat([]string{key}, int(steps)), nil
}

// planColour types into the picker's red, green and blue boxes, which come last but one in its tab order.
func (e *element) planColour(text string) (run, error) {
	if !colourSyntax.MatchString(text) {
		return nil, e.needsFormat("#ff8800")
	}
	keys := slices.Repeat([]string{"Shift+Tab"}, 4)
	for i := 1; i < len(text); i += 2 {
		channel, _ := strconv.ParseUint(text[i:i+2], 16, 8) // the syntax is checked
		keys = append(append(keys, strings.Split(fmt.Sprint(channel), "")...), "Tab")
	}
	t := e.world.tab
	return func(ctx context.Context) error {
		if err := e.click(ctx, leftClick); err != nil {
			return err
		}
		// The picker is a page of its own, which tells no one when it has laid itself out.
		for range 6 {
			if err := e.world.call(ctx, nil, "nextFrame"); err != nil {
				return err
			}
		}
		var now reading
		if err := e.world.call(ctx, &now, "readBack", e.Ref); err != nil {
			return err
		}
		if !now.Open { // or the keys would go to the page, and Enter could submit it
			return e.refuse("did not open its picker")
		}
		if err := t.press(ctx, append(keys, "Enter")...); err != nil {
			return err
		}
		return e.confirm(ctx, func(now reading) bool { return now.Value == text })
	}, nil
}
