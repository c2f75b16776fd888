package eval

import (
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

// standIn points a policy away from all that is real and that the fixture's proxy would not catch:
// secrets, databases, files and other surfaces. Its digests stay as they were, so it is still the same release.
func standIn(p *policy.Policy, dir, password string, files map[string]string) error {
	passwordFile, uploads := filepath.Join(dir, "password"), filepath.Join(dir, "uploads")
	err := errors.Join(os.WriteFile(passwordFile, []byte(password), 0o600), os.Mkdir(uploads, 0o700))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(uploads, name), []byte(content), 0o600))
	}
	maps.DeleteFunc(p.Targets, func(_ string, t *policy.Target) bool { return t.Surface != "browser" })
	secret := "file:" + passwordFile
	for name, t := range p.Targets {
		if t.Uploads != "" {
			t.Uploads = uploads
		}
		t.TLS = policy.TLS{} // the fixture asks for no certificate
		for _, source := range secretsOf(t) {
			if *source != "" {
				*source = secret
			}
		}
		for _, op := range t.Operations {
			if r := op.Readback; r != nil && r.HTTP == nil && r.Page == nil {
				r.Records = policy.Records{HTTP: &policy.HTTPSource{URL: ReadbackPath(op) + queryOf(op)}}
			}
		}
		if slices.ContainsFunc(t.Secrets(), func(source string) bool { return source != secret }) {
			return fault.New(fault.InvalidInput, "%s has a secret that the fixture cannot stand in for", name).Next("Evaluate a policy without it.")
		}
	}
	return err
}

func secretsOf(t *policy.Target) (sources []*string) {
	if login := t.Login; login != nil {
		for i := range login.Steps {
			sources = append(sources, &login.Steps[i].Secret, &login.Steps[i].TOTP)
		}
		if _, account := login.HTTP(); account != nil {
			sources = append(sources, &account.Secret)
		}
	}
	for _, op := range t.Operations {
		if r := op.Readback; r != nil && r.HTTP != nil && r.HTTP.Auth != nil {
			sources = append(sources, &r.HTTP.Auth.Secret)
		}
	}
	return sources
}

// ReadbackPath is the fixture's route that stands in for an operation's SQL or file readback.
func ReadbackPath(op *policy.Operation) string { return "/readback/" + op.Name() }

func queryOf(op *policy.Operation) (query string) {
	for _, name := range slices.Sorted(maps.Keys(op.Params)) {
		if op.Params[name]["type"] != "array" {
			query += "&" + url.QueryEscape(name) + "={" + name + "}"
		}
	}
	if query == "" {
		return ""
	}
	return "?" + query[1:]
}
