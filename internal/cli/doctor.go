package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"interlock/internal/broker"
	"interlock/internal/fault"
	"interlock/internal/gate"
	"interlock/internal/policy"
	"interlock/internal/sandbox"
	"interlock/internal/surface"
	"interlock/internal/surface/browser"
)

type finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Hint   string `json:"hint,omitempty"`
}

func (o *options) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Say what this machine lacks, by really starting a sealed browser", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (failed error) {
			findings := o.examine(cmd.Context())
			for _, f := range findings {
				if !f.OK {
					failed = errReported
				}
				if !o.json && f.OK {
					say("ok    %-15s %s", f.Check, f.Detail)
				} else if !o.json {
					say("FAIL  %-15s %s\n%22s%s", f.Check, f.Detail, "", f.Hint)
				}
			}
			if o.json {
				return errors.Join(printJSON(map[string]any{"ok": failed == nil, "checks": findings}), failed)
			}
			return failed
		},
	}
}

func (o *options) examine(ctx context.Context) (findings []finding) {
	check := func(name string, try func() (string, error)) bool {
		detail, err := try()
		found := finding{Check: name, OK: err == nil, Detail: detail}
		if f := fault.From(err); f != nil {
			found.Detail, found.Hint = f.Message, f.Hint
		}
		findings = append(findings, found)
		return found.OK
	}
	sealable := check("bubblewrap", sandbox.Find)
	if check("browser", func() (string, error) { return browser.Find(o.browser) }) && sealable {
		check("sealed browser", func() (string, error) { return o.trySealedBrowser(ctx) })
	}
	check("store", func() (string, error) {
		s, err := o.openStorage(ctx)
		if err != nil {
			return "", err
		}
		s.close()
		return s.dir, nil
	})
	if o.hasPolicy() {
		check("policy", func() (string, error) { return o.tryPolicy(ctx) })
	}
	return findings
}

func (o *options) trySealedBrowser(ctx context.Context) (string, error) {
	exit, err := gate.New(gate.Config{Target: &policy.Target{}, Broker: broker.New(&policy.Target{}), Record: func(context.Context, gate.Event) error { return nil }})
	if err != nil {
		return "", err
	}
	defer exit.Close()
	sealed, err := browser.Opener(o.browser)(ctx, surface.Config{Exit: exit})
	if err != nil {
		return "", err
	}
	defer sealed.Close()
	_, err = sealed.Observe(ctx, surface.Query{Screenshot: true})
	return sealed.Build() + " runs with no network and no host files", err
}

func (o *options) tryPolicy(ctx context.Context) (string, error) {
	p, err := o.loadPolicy()
	if problems, ok := errors.AsType[policy.Problems](err); ok {
		return "", fault.New(fault.InvalidInput, "%v", problems[:1]).Next("Run `interlock check` on it.")
	} else if err != nil {
		return "", err
	}
	for _, target := range p.Targets {
		for _, source := range target.Secrets() {
			if _, err := broker.Resolve(ctx, source); err != nil {
				return "", err
			}
		}
	}
	return fmt.Sprintf("targets: %d; every secret is set", len(p.Targets)), nil
}
