package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"interlock/api"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/policy"
	"interlock/internal/session"
	"interlock/internal/surface"
	"interlock/internal/surface/browser"
	"interlock/internal/surface/desktop"
	"interlock/internal/surface/program"
	"interlock/internal/surface/sandbox"
)

type finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Hint   string `json:"hint,omitempty"`
	// Optional is set for what only a surface needs that the policy does not use.
	Optional bool `json:"optional,omitempty"`
	// Packages are Debian's names for what a failed check lacks.
	Packages []string `json:"packages,omitempty"`
}

func doctorCommand(o *options) *cobra.Command {
	var install bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Say what this machine lacks, by really starting each sandbox, and offer to install it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := examine(cmd.Context(), o)
			failed := printFindings(findings, o.json)
			if o.json {
				return failed
			}
			if installed, err := offerPackages(cmd.Context(), findings, install); !installed {
				return cmp.Or(err, failed)
			}
			return printFindings(examine(cmd.Context(), o), false)
		},
	}
	cmd.Flags().BoolVar(&install, "install", false, "install the missing packages with apt-get, without asking")
	return cmd
}

// printFindings returns errReported if any that matters has failed.
func printFindings(findings []finding, asJSON bool) (failed error) {
	for _, f := range findings {
		mark := "n/a "
		if !f.OK && !f.Optional {
			failed, mark = errReported, "FAIL"
		}
		if !asJSON && f.OK {
			say("ok    %-15s %s", f.Check, f.Detail)
		} else if !asJSON {
			say("%s  %-15s %s\n%22s%s", mark, f.Check, f.Detail, "", f.Hint)
		}
	}
	if asJSON {
		return errors.Join(printJSON(map[string]any{"ok": failed == nil, "checks": findings}), failed)
	}
	return failed
}

func examine(ctx context.Context, o *options) (findings []finding) {
	used := map[string]bool{policy.Browser: true}
	var targets map[string]*policy.Target
	if p, err := o.loadPolicy(); err == nil && len(p.Targets) > 0 { // or its own check says why
		targets, used = p.Targets, map[string]bool{}
	}
	for _, t := range targets {
		used[t.Surface] = true
	}
	optional := map[string]bool{policy.Browser: !used[policy.Browser], policy.Desktop: !used[policy.Desktop]}
	if !used[policy.Workspace] && !used[policy.Terminal] && !used[policy.Desktop] {
		optional["bubblewrap"], optional[policy.Workspace] = o.unsealed, true
	}
	check := func(name string, try func() (string, error), packages ...string) bool {
		detail, err := try()
		found := finding{Check: name, OK: err == nil, Detail: detail, Optional: optional[name]}
		if f := fault.From(err); f != nil {
			found.Detail, found.Hint, found.Packages = f.Message, f.Hint, packages
		}
		findings = append(findings, found)
		return found.OK
	}
	sealable := check("bubblewrap", sandbox.Find, "bubblewrap")
	if runtime.GOOS == "linux" && used[policy.Browser] {
		check("font", findFont, "fontconfig", "fonts-liberation")
	}
	switch found := check("browser", func() (string, error) { return browser.Find(o.browser) }, browserPackages()...); {
	case found && o.unsealed:
		check("bare browser", func() (string, error) { return tryBrowser(ctx, o, "can reach the network and this user's files") })
	case found && sealable:
		check("sealed browser", func() (string, error) { return tryBrowser(ctx, o, "runs with no network and no host files") })
	}
	if sealable {
		check(policy.Workspace, func() (string, error) {
			_, err := tryPrograms(ctx, o, &policy.Target{Surface: policy.Workspace, Limits: policy.DefaultLimits()})
			return "it and the terminal need only bubblewrap, and the programs that the policy lists", err
		})
		findings = append(findings, confinement(ctx)...)
	}
	missing := missingForDesktop()
	check(policy.Desktop, func() (string, error) { return desktopPrograms(missing) }, missing...)
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if t := targets[name]; t.Surface != policy.Browser && sealable {
			check("target "+name, func() (string, error) { return tryPrograms(ctx, o, t) })
		}
	}
	check("store", func() (string, error) {
		s, err := o.openStorage(ctx)
		if err != nil {
			return "", err
		}
		s.Close()
		return s.Dir, nil
	})
	if o.hasPolicy() {
		check("policy", func() (string, error) { return tryPolicy(ctx, o) })
	}
	return findings
}

func tryBrowser(ctx context.Context, o *options, how string) (detail string, err error) {
	err = session.Try(ctx, o.surfaces()[policy.Browser], &policy.Target{}, func(started surface.Surface) error {
		_, err := started.Observe(ctx, surface.Query{Screenshot: true})
		detail = started.Build() + " " + how
		return err
	})
	return detail, err
}

func missingForDesktop() (missing []string) {
	for name, debian := range desktop.Packages {
		if _, err := program.Find(name, nil); err != nil {
			missing = append(missing, debian)
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}

func desktopPrograms(missing []string) (string, error) {
	if missing != nil {
		return "", fault.New(fault.Unavailable, "a desktop lacks some of its programs").Next("On Debian: apt-get install %s", strings.Join(missing, " "))
	}
	return "it has Xvfb, a window manager, D-Bus, AT-SPI and tesseract", nil
}

// tryPrograms really starts each of a target's apps, with no network.
func tryPrograms(ctx context.Context, o *options, t *policy.Target) (detail string, err error) {
	err = session.Try(ctx, o.surfaces()[t.Surface], t, func(sealed surface.Surface) error {
		detail = cmp.Or(sealed.Build(), "no programs")
		apps := slices.Sorted(maps.Keys(t.Apps))
		if apps == nil {
			apps = []string{""}
		}
		for _, app := range apps {
			plan, err := sealed.Plan(ctx, surface.Action{Action: api.Action{Kind: "launch", App: app}})
			if err == nil {
				err = plan.Run(ctx)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return detail, err
}

func tryPolicy(ctx context.Context, o *options) (string, error) {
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
		if _, err := broker.LoadCertificate(ctx, target.TLS); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("targets: %d; every secret is set", len(p.Targets)), nil
}
