package program

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"interlock/internal/surface"
)

// leaveOut notes a file or folder that is not copied because it holds secrets.
func (o *Overlay) leaveOut(name string) { o.secrets = append(o.secrets, name) }

// IsLeftOut reports whether a path was kept from the copy as secret.
func (o *Overlay) IsLeftOut(name string) bool { return isWithin(name, o.secrets...) }

// tracksSecret reports whether a repository has committed a file that was left out, which `git show` would give away.
func (o *Overlay) tracksSecret(host *os.Root, gitFolder string) bool {
	index, _ := host.ReadFile(path.Join(gitFolder, "index"))
	return slices.ContainsFunc(o.secrets, func(name string) bool {
		below, within := strings.CutPrefix(name, strings.TrimSuffix(gitFolder, ".git"))
		return within && (gitIndex(index).mayTrack(below) || bytes.Contains(index, []byte(below+"/")))
	})
}

// mountedSecrets returns the secret files in the folders below the root that are mounted, and not copied.
// These can be huge, so they are known by name alone.
func mountedSecrets(setup surface.Setup) (secrets []string) {
	for _, folder := range setup.ReadOnly {
		if path.IsAbs(folder) {
			continue
		}
		_ = fs.WalkDir(os.DirFS(setup.Root), folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return nil //nolint:nilerr // what we cannot list, the sandbox cannot read
			}
			var content []byte
			if path.Ext(name) == ".pem" { // which may be a certificate or a key
				content, _ = os.ReadFile(path.Join(setup.Root, name))
			}
			if setup.Rules.IsSecret(name, content) {
				secrets = append(secrets, name)
			}
			return nil
		})
	}
	return secrets
}

func (b *Base) tellLeftOut(secrets []string) {
	const most = 20
	if len(secrets) == 0 {
		return
	}
	names := fmt.Sprintf("%.200q", secrets[:min(len(secrets), most)])
	if len(secrets) > most {
		names += fmt.Sprintf(" and %d more", len(secrets)-most)
	}
	b.Notice("secrets_left_out", "these seem to hold secrets, and are not in the copy: %s. The user can list any that you need under allow_secret_files in the policy", names)
}
