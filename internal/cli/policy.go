package cli

import (
	"os"
	"path/filepath"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

func (o *options) hasPolicy() bool {
	return o.policy != "" || len(o.allow) > 0 || o.profile != "" || o.workspace.folder != ""
}

// loadPolicy joins --policy, --allow and --workspace. With none, it admits what --profile does, or nothing.
func (o *options) loadPolicy() (_ *policy.Policy, err error) {
	if o.policy != "" {
		if o.policyText, err = readFile(o.policy, "the policy", policy.MaxSize); err != nil {
			return nil, err
		}
	}
	return o.policyOf(o.policyText)
}

// policyOf is loadPolicy, for a text of --policy that has been read.
func (o *options) policyOf(text []byte) (p *policy.Policy, err error) {
	if region := policy.Region(o.profile); region != "" && o.storageRegion() != "" && o.storageRegion() != region {
		return nil, fault.New(fault.InvalidInput, "the profile %s keeps data on this machine or in the region %s, and --database, --evidence or the trace collector is not declared to be there", o.profile, region).
			Next("If it is, and its backups too, pass --region %s.", region)
	}
	if err := o.checkFeatureFlags(); err != nil {
		return nil, err
	}
	if o.profile != "" && o.policy == "" && len(o.workspace.folder)+len(o.allow)+len(o.allowAssets)+len(o.allowPrivate) == 0 {
		return policy.Profile(o.tenant, o.profile)
	}
	p = &policy.Policy{Targets: map[string]*policy.Target{}}
	if o.policy != "" {
		if p, err = (policy.Source{Text: text, Profile: o.profile}).Parse(o.policy); err != nil {
			return nil, err
		}
	}
	if err := o.workspace.addTo(p, o.tenant, o.profile); err != nil {
		return nil, err
	}
	if len(o.allow) == 0 && len(o.allowAssets) > 0 {
		return nil, fault.New(fault.InvalidInput, "--allow-assets goes with --allow").Next("In a policy file, list them under the target's assets.")
	}
	if len(o.allow) == 0 && len(o.allowPrivate) > 0 {
		return nil, fault.New(fault.InvalidInput, "--allow-private goes with --allow").Next("In a policy file, list them under the target's private.")
	}
	if len(o.allow) == 0 {
		return p, nil
	}
	allowed, err := o.allowedPolicy()
	if err != nil {
		return nil, err
	}
	for name, target := range allowed.Targets {
		if p.Targets[name] != nil {
			return nil, fault.New(fault.InvalidInput, "--allow makes a target named %s, and %s has one too", name, o.policy).
				Next("Add the origins to the file, or rename its target.")
		}
		p.Targets[name] = target
	}
	return p, nil
}

// checkFeatureFlags refuses a flag for files or pop-ups that would have no effect.
func (o *options) checkFeatureFlags() error {
	for _, f := range []struct {
		given      bool
		flag, line string
	}{
		{o.allowDownloads, "--allow-downloads", "downloads: true"},
		{o.allowUploads != "", "--allow-uploads", "uploads: /path/of/a/folder"},
		{o.allowPopups, "--allow-popups", "popups: true"},
	} {
		if f.given && len(o.allow) == 0 {
			return fault.New(fault.InvalidInput, "%s goes with --allow", f.flag).Next("In a policy file, give the target `%s`.", f.line)
		}
	}
	return nil
}

func (o *options) allowedPolicy() (_ *policy.Policy, err error) {
	allowed := policy.Allowed{Origins: o.allow, Assets: o.allowAssets, Private: o.allowPrivate, Downloads: o.allowDownloads, Popups: o.allowPopups}
	if o.allowUploads != "" {
		if allowed.Uploads, err = filepath.Abs(o.allowUploads); err != nil {
			return nil, err
		}
		if info, err := os.Stat(allowed.Uploads); err != nil || !info.IsDir() {
			return nil, fault.New(fault.InvalidInput, "--allow-uploads needs a folder, and there is none at %s", allowed.Uploads).Next("Make it, or check its path.")
		}
	}
	return allowed.Policy(o.tenant, o.profile)
}

func (o *options) readPolicy(path string) (*policy.Policy, error) {
	data, err := readFile(path, "the policy", policy.MaxSize)
	if err != nil {
		return nil, err
	}
	return policy.Source{Text: data, Profile: o.profile}.Parse(path)
}
