package desktop

import (
	"context"
	"slices"
	"strings"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/lib/chord"
	"interlock/internal/policy/signs"
	"interlock/internal/surface"
)

func (s snapshot) within(window *node, role string) []*node {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.window != window || n.role != role })
}

// question returns the dialog in front if it has only words and buttons. One with fields is worked like any window.
func (s snapshot) question() *surface.Dialog {
	front := s.front()
	if front == nil || slices.ContainsFunc(s.nodes, func(n *node) bool {
		return n.window == front && n.isControl() && n.role != "button" && n.role != "checkbox"
	}) {
		return nil
	}
	var words []string
	for _, n := range s.within(front, "text") {
		words = append(words, n.name)
	}
	d := &surface.Dialog{Kind: "confirm", Text: fault.Clip(strings.Join(words, " "), 1000), Page: front.name}
	if buttons := s.within(front, "button"); len(buttons) == 1 && signs.IsAcknowledgeButton(buttons[0].name) && !strings.Contains(d.Text, "?") {
		d.Kind = "alert"
	}
	return d
}

// buttonThat returns the one button of the open dialog that plainly accepts it, or declines it.
func (s snapshot) buttonThat(accepts bool) (*node, error) {
	question := s.question()
	if question == nil {
		return nil, fault.New(fault.NotActionable, "no dialog is open").Next("Look at the fresh view.")
	}
	buttons := s.within(s.front(), "button")
	if question.Kind != "alert" {
		buttons = slices.DeleteFunc(buttons, func(n *node) bool {
			if accepts {
				return !signs.IsAcceptButton(n.name)
			}
			return !signs.Control{Name: n.name}.Declines()
		})
	}
	if len(buttons) == 0 || accepts && len(buttons) > 1 {
		return nil, fault.New(fault.NotActionable, "it is not clear which button gives that answer").Next("Click one by its ref.")
	}
	return buttons[0], nil
}

// Settle waits for the app, and then has the session answer a dialog that it has opened.
func (d *Desktop) Settle(ctx context.Context, mode surface.Patience) error {
	if err := d.Base.Settle(ctx, mode); err != nil || d.screen == nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.meetDialog(ctx)
}

func (d *Desktop) meetDialog(ctx context.Context) error {
	s, _ := d.screen.look(ctx, false) // the next look says if it cannot be read
	front, known := s.front(), d.dialog
	if d.dialog = ""; front == nil {
		return nil
	}
	question := s.question()
	if d.dialog = front.signature(); d.dialog == known {
		return nil
	}
	if question == nil {
		if slices.ContainsFunc(s.within(front, "textbox"), (*node).isCredential) {
			d.Notice("dialog_open", "the dialog %q asks for a credential; stop, and use ask_person or tell the user", front.name)
		}
		return nil
	}
	answer := d.Config.Dialog(*question)
	if answer == surface.LeaveOpen {
		return nil
	}
	a := aim{Action: surface.Action{Action: api.Action{Kind: "dialog"}}, snapshot: s, on: front}
	g := gesture{give: func(ctx context.Context) error { return d.pressKeys(ctx, a, []chord.Chord{{Key: "Escape"}}) }}
	if button, err := s.buttonThat(answer == surface.Accept); err == nil {
		a.on, a.at = button, button.centre()
		g, _ = d.clickGesture(a)                    // a plain click is never refused
		g.usuallySubmits = answer == surface.Accept // even an OK may send
	} else if answer == surface.Accept {
		return nil
	}
	// One that is still there afterwards is met again, so the agent never gets to answer it.
	d.dialog = ""
	if err := d.perform(ctx, a, g); err != nil {
		return err
	}
	return d.Base.Settle(ctx, surface.Rendering)
}
