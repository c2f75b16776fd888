package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/surface/program"
	"interlock/internal/surface/workspace/project"
)

// workspaceOptions admit a project's folder with no policy file.
type workspaceOptions struct {
	folder, test string
	project      *project.Project // once it has been examined
}

// policy returns one level 3 target named code. The first time, it says what it has chosen.
func (w *workspaceOptions) policy(tenant, profile string) (_ *policy.Policy, err error) {
	first := w.project == nil
	if first {
		if w.project, err = project.Detect(context.Background(), w.folder, strings.Fields(w.test)); err != nil {
			return nil, err
		}
	}
	const user = "Whoever gave --workspace"
	text, _ := json.Marshal(map[string]any{"version": 1, "targets": map[string]any{"code": map[string]any{ // plain data
		"surface": policy.Workspace, "level": policy.Execute, "tenant": tenant, "root": w.project.Root, "read_only": append([]string{}, w.project.ReadOnly...),
		"commands": w.project.Commands, "verify": w.project.Verify, "env": w.project.Env,
		"limits": map[string]any{"memory": "4GiB", "disk": "4GiB", "processes": 2048},
		"admission": map[string]string{
			"owner": user, "technical_owner": user, "retirement_owner": user, "missing_api": "A folder has none.",
			"why_not_simpler": "Each change differs.", "drift_cost": "None.", "retire_when": "Interlock is started without --workspace.",
		},
	}}})
	p, err := policy.Source{Text: text, Profile: profile}.Parse("")
	if problems, ok := errors.AsType[policy.Problems](err); ok {
		return nil, fault.New(fault.InvalidInput, "--workspace makes no valid target: %s", problems[0].Message).Next("Correct it, or write a policy file as in examples/workspace.yaml.")
	}
	if first && err == nil {
		warn("the workspace is a copy of %s (%s)\n  a patch must pass: %s\n  the agent may run: %s\n  it can also read:  %s",
			w.project.Root, cmp.Or(strings.Join(w.project.Kinds, ", "), "no known language"), program.CommandLine(w.project.Verify),
			strings.Join(w.project.Commands, ", "), strings.Join(append([]string{"/usr"}, w.project.ReadOnly...), ", "))
	}
	return p, err
}

// addTo adds its target to a policy, if there is a folder.
func (w *workspaceOptions) addTo(p *policy.Policy, tenant, profile string) error {
	if w.folder == "" && w.test != "" {
		return fault.New(fault.InvalidInput, "--workspace-test goes with --workspace").Next("In a policy file, give the target `verify: [PROGRAM, ARGUMENT]`.")
	} else if w.folder == "" {
		return nil
	}
	if p.Targets["code"] != nil {
		return fault.New(fault.InvalidInput, "--workspace makes a target named code, and the policy has one too").Next("Rename the policy's target, or leave out --workspace.")
	}
	made, err := w.policy(tenant, profile)
	if err == nil {
		p.Targets["code"] = made.Targets["code"]
	}
	return err
}
