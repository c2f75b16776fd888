package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/node"
	"interlock/internal/server/mcp"
	"interlock/internal/server/toolset"
)

// A shell runs tools on a server, and prints what they return.
type shell struct {
	*options
	server, key, image string
	set                toolset.Set
}

func verbOf(tool toolset.Tool) string {
	verb, _, _ := strings.Cut(tool.Name, "_")
	return verb
}

func toolCommand(o *options) *cobra.Command {
	s := &shell{options: o, set: *toolset.Own()}
	var commands []*cobra.Command
	var names []string
	for _, tool := range s.set.Tools {
		names = append(names, tool.Name, "`interlock tool "+verbOf(tool)+"`")
	}
	s.set.Words = strings.NewReplacer(names...)
	for _, tool := range s.set.Tools {
		commands = append(commands, s.command(tool))
	}
	cmd := group("tool", "Call the agent's tools on a running Interlock", commands...)
	cmd.PersistentFlags().StringVar(&s.server, "server", "", "the `URL` of interlock serve (default: that of --listen)")
	cmd.PersistentFlags().StringVar(&s.key, "key", "", "an agent's `KEY`; INTERLOCK_KEY keeps it out of the process list")
	cmd.PersistentFlags().StringVar(&s.image, "image", "", "the `FILE` to put a screenshot in (default: a new one in the temporary folder)")
	// A model reads this help, and the flags for running a server mean nothing here.
	cmd.SetUsageTemplate(usageWith("--json, and those of `interlock tool --help`: --server, --key and --image"))
	return cmd
}

func (s *shell) command(tool toolset.Tool) *cobra.Command {
	cmd := &cobra.Command{Use: verbOf(tool), Aliases: []string{tool.Name}, Short: tool.Title, Long: s.set.Reword(tool.Description), Args: cobra.NoArgs}
	args := flagsFor(cmd.Flags(), tool.Schema)
	actions := tool.Schema.Properties["actions"]
	if actions != nil {
		cmd.Use, cmd.Args = cmd.Use+" [KIND [NAME=VALUE]...]...", cobra.ArbitraryArgs
		cmd.Example = "  interlock tool stage --session s_… --observation 1 fill ref=e1 text='Two words' select ref=e2 values=High click ref=e3"
	}
	cmd.RunE = func(cmd *cobra.Command, words []string) (err error) {
		if len(words) > 0 && args["actions"] != nil {
			return fault.New(fault.InvalidInput, "actions are given twice").Next("Use either words or --actions.")
		} else if len(words) > 0 {
			if args["actions"], err = actionsFrom(words, actions.Items); err != nil {
				return err
			}
		}
		if s.key == "" {
			return needsKey(cmd.CommandPath())
		}
		return s.call(cmd.Context(), tool.Name, args)
	}
	return cmd
}

// call tells of a call that reached no session as any command would, since no page had a part in that.
func (s *shell) call(ctx context.Context, tool string, args arguments) error {
	raw, _ := json.Marshal(args) // plain data
	r, err := mcp.Post(ctx, cmp.Or(s.server, "http://"+cmp.Or(s.listen, node.DefaultAddress)), s.key, tool, raw)
	if err != nil {
		r = &api.Result{Error: fault.From(err)}
	}
	if !s.json && (err != nil || r.Error != nil && r.Error.Code == fault.Unauthenticated && r.Session == "") {
		return fault.New(r.Error.Code, "%s: %s", r.Error.Code, r.Error.Message).Next("%s", r.Error.Hint)
	}
	return s.print(r)
}

func (s *shell) print(r *api.Result) (err error) {
	saved := ""
	if r.Screenshot != nil && (s.image != "" || !s.json) {
		saved, err = s.save(r.Screenshot)
		r.Screenshot = nil
	}
	if s.json {
		err = cmp.Or(err, printJSON(r))
	} else if say("%s", s.set.Text(r)); saved != "" {
		say("screenshot %s", saved)
	}
	if err == nil && r.Error != nil {
		return errReported
	}
	return err
}

func (s *shell) save(shot *api.Screenshot) (string, error) {
	var file *os.File
	var err error
	if s.image == "" {
		file, err = os.CreateTemp("", "interlock-*."+map[bool]string{true: "png", false: "jpg"}[shot.Type == "image/png"])
	} else {
		file, err = os.OpenFile(s.image, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	if err == nil {
		_, err = file.Write(shot.Data)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return "", fault.New(fault.InvalidInput, "cannot keep the screenshot: %v", err).Next("Give --image a file that this user may write.")
	}
	return file.Name(), nil
}
