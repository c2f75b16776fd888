package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"interlock/internal/policy"
)

func explainCommand(o *options) *cobra.Command {
	var e policy.Example
	var fields []string
	cmd := &cobra.Command{
		Use: "explain TARGET (METHOD URL | ACTION)", Short: "Say what a request or an action would get from the policy, and by which rule", Args: cobra.RangeArgs(2, 3),
		Example: "  interlock explain shop POST /search --field q=desk\n  interlock explain shop click --role button --name Delete",
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := o.loadPolicy()
			if err != nil {
				return err
			}
			target, err := p.Target(o.tenant, args[0])
			if err != nil {
				return err
			}
			if subject := strings.Join(args[1:], " "); strings.Contains(subject, " ") {
				e.Request = subject
			} else {
				e.Action = subject
			}
			e.Fields = map[string]any{}
			for _, field := range fields {
				name, value, _ := strings.Cut(field, "=")
				earlier, _ := e.Fields[name].([]any)
				e.Fields[name] = append(earlier, value)
			}
			x, err := target.Explain(e)
			if err != nil {
				return err
			}
			if o.json {
				return printJSON(x)
			}
			if x.Class != "" {
				x.Detail = strings.TrimSpace(x.Detail + " It is classed as " + x.Class + ".")
			}
			say("%s", strings.TrimSpace(x.Verdict+", by rule "+x.Rule+". "+x.Detail))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&fields, "field", nil, "a request's field, as `NAME=VALUE` (repeatable)")
	flags.BoolVar(&e.Background, "background", false, "no action caused the request")
	flags.StringVar(&e.Role, "role", "", "the `ROLE` of the action's element")
	flags.StringVar(&e.Name, "name", "", "the `NAME` of the action's element")
	flags.StringVar(&e.Text, "text", "", "the `TEXT` that the action enters")
	flags.StringVar(&e.Key, "press", "", "the `KEY` that the action presses")
	flags.StringVar(&e.URL, "url", "", "the `URL` that the action navigates to")
	flags.StringVar(&e.Page, "page", "", "the `URL` that is shown")
	flags.StringVar(&e.Actor, "actor", "", "the `NAME` of the agent")
	flags.StringVar(&e.User, "user", "", "the `NAME` of the person that it acts for")
	return cmd
}
