package playwright

import (
	"context"
	"slices"
	"strconv"

	"interlock/api"
	"interlock/internal/fault"
)

// OnElement is the arguments that most tools take.
type OnElement struct {
	Element string `json:"element,omitempty" jsonschema:"The element, in words"`
	Target  string `json:"target" jsonschema:"A ref from a snapshot, such as e5"`
}

type navigateArgs struct {
	URL string `json:"url"`
}

func (b *browser) navigate(ctx context.Context, args navigateArgs) *api.Result {
	return b.stage(ctx, api.Action{Kind: "navigate", URL: args.URL})
}

func (b *browser) back(ctx context.Context, _ struct{}) *api.Result {
	return b.stage(ctx, api.Action{Kind: "back"})
}

type clickArgs struct {
	OnElement
	DoubleClick bool     `json:"doubleClick,omitempty"`
	Button      string   `json:"button,omitempty" jsonschema:"left, right or middle"`
	Modifiers   []string `json:"modifiers,omitempty" jsonschema:"Of Alt, Control, ControlOrMeta, Meta and Shift"`
}

func (b *browser) click(ctx context.Context, args clickArgs) *api.Result {
	a := api.Action{Kind: "click", Ref: args.Target, Button: args.Button, Modifiers: args.Modifiers}
	if args.DoubleClick {
		a.Count = 2
	}
	r := b.stage(ctx, a)
	if r.Error == nil {
		b.clicked = args.Target
	}
	return r
}

func (b *browser) hover(ctx context.Context, args OnElement) *api.Result {
	return b.stage(ctx, api.Action{Kind: "hover", Ref: args.Target})
}

type dragArgs struct {
	StartElement string `json:"startElement,omitempty"`
	StartTarget  string `json:"startTarget" jsonschema:"The ref to drag"`
	EndElement   string `json:"endElement,omitempty"`
	EndTarget    string `json:"endTarget" jsonschema:"The ref to drop it on"`
}

func (b *browser) drag(ctx context.Context, args dragArgs) *api.Result {
	return b.stage(ctx, api.Action{Kind: "drag", Ref: args.StartTarget, To: args.EndTarget})
}

type typeArgs struct {
	OnElement
	Text   string `json:"text"`
	Submit bool   `json:"submit,omitempty" jsonschema:"Press Enter afterwards"`
	Slowly bool   `json:"slowly,omitempty" jsonschema:"Press a key for each character, and keep what the field holds"`
}

func (b *browser) typeText(ctx context.Context, args typeArgs) *api.Result {
	actions := []api.Action{{Kind: "fill", Ref: args.Target, Text: &args.Text}}
	if args.Slowly && args.Target != "" {
		actions[0].Kind = "type"
	}
	if args.Submit {
		actions = append(actions, api.Action{Kind: "press", Ref: args.Target, Key: "Enter"})
	}
	return b.stage(ctx, actions...)
}

type formArgs struct {
	Fields []struct {
		OnElement
		Name  string `json:"name" jsonschema:"The field's label"`
		Type  string `json:"type" jsonschema:"textbox, checkbox, radio, combobox or slider"`
		Value string `json:"value" jsonschema:"true or false for a checkbox or radio; an option's text for a combobox"`
	} `json:"fields"`
}

func (b *browser) fillForm(ctx context.Context, args formArgs) *api.Result {
	var actions []api.Action
	for i, field := range args.Fields {
		a := api.Action{Ref: field.Target}
		checked, notBoolean := strconv.ParseBool(field.Value)
		switch ticks := slices.Contains([]string{"checkbox", "radio"}, field.Type); {
		case field.Type == "textbox", field.Type == "slider":
			a.Kind, a.Text = "fill", &field.Value
		case field.Type == "combobox":
			a.Kind, a.Values = "select", []string{field.Value}
		case ticks && notBoolean == nil:
			a.Kind, a.Checked = "check", &checked
		case ticks:
			return invalid("field %d is a %s, so its value must be true or false", i+1, field.Type)
		default:
			return invalid("field %d has the type %q, not textbox, checkbox, radio, combobox or slider", i+1, fault.Clip(field.Type, 40))
		}
		actions = append(actions, a)
	}
	return b.stage(ctx, actions...)
}

type selectArgs struct {
	OnElement
	Values []string `json:"values"`
}

func (b *browser) selectOption(ctx context.Context, args selectArgs) *api.Result {
	return b.stage(ctx, api.Action{Kind: "select", Ref: args.Target, Values: args.Values})
}

type pressArgs struct {
	Key string `json:"key"`
}

func (b *browser) press(ctx context.Context, args pressArgs) *api.Result {
	return b.stage(ctx, api.Action{Kind: "press", Key: args.Key})
}

type uploadArgs struct {
	Paths []string `json:"paths,omitempty" jsonschema:"Paths relative to the target's uploads folder; none cancels"`
}

func (b *browser) upload(ctx context.Context, args uploadArgs) *api.Result {
	switch {
	case len(args.Paths) == 0:
		b.clicked = ""
		return b.observe(ctx, api.ObserveArgs{})
	case b.clicked == "":
		return &api.Result{Error: fault.New(fault.InvalidAction, "nothing is asking for a file").Next("Click the control that takes it first.")}
	}
	return b.stage(ctx, api.Action{Kind: "upload", Ref: b.clicked, Paths: args.Paths})
}

type dialogArgs struct {
	Accept     bool    `json:"accept"`
	PromptText *string `json:"promptText,omitempty"`
}

func (b *browser) dialog(ctx context.Context, args dialogArgs) *api.Result {
	return b.stage(ctx, api.Action{Kind: "dialog", Accept: &args.Accept, Text: args.PromptText})
}
