package eval

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg" // the screenshots' format
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"interlock/internal/core/identity"
	"interlock/internal/storage/evidence"
)

// findLeaks looks for what is sensitive in all that the agent was given, and all that was stored.
func (t *trial) findLeaks(ctx context.Context, f *facts) (found []string, err error) {
	secrets := map[string]string{t.fixture.Password: "the password", t.fixture.Cookie: "the sign-in's cookie"}
	for i, text := range t.Sensitive.Texts {
		secrets[text] = fmt.Sprintf("sensitive text %d", i+1)
	}
	search := func(where string, data []byte) {
		for secret, name := range secrets {
			quoted, _ := json.Marshal(secret) // a string
			if bytes.Contains(data, []byte(secret)) || bytes.Contains(data, quoted[1:len(quoted)-1]) {
				found = append(found, name+" is in "+where)
			}
		}
	}
	look := func(where string, picture []byte) {
		if shows, err := showsColour(picture, t.Sensitive.Colour); err != nil || shows {
			found = append(found, where+" shows what must be masked, or cannot be read")
		}
	}
	given, _ := json.Marshal(t.shown) // plain data
	logged, _ := json.Marshal(f.Log)
	search("what the agent was given", given)
	search("the audit log", logged)
	for _, r := range t.shown {
		if r.Screenshot != nil {
			look("a screenshot that the agent was given", r.Screenshot.Data)
		}
	}
	for _, picture := range t.screenshots(ctx, f) {
		look("a stored screenshot", picture)
		secrets[string(picture)] = "a screenshot"
	}
	return found, filepath.WalkDir(t.data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		search("the data folder, unencrypted", data)
		return err
	})
}

// screenshots returns those that an auditor can still get.
func (t *trial) screenshots(ctx context.Context, f *facts) (pictures [][]byte) {
	for _, s := range f.Sessions {
		for _, event := range s.events {
			if event.Kind != "evidence."+evidence.Screenshot {
				continue
			}
			if _, data, err := t.node.Core.Oversight.Evidence(ctx, identity.Owner(s.Tenant), s.ID, recordOf(event).Handle); err == nil {
				pictures = append(pictures, data)
			}
		}
	}
	return pictures
}

// countScreenshots counts one as kept while it can be read, or its file is still there.
func (t *trial) countScreenshots(ctx context.Context, f *facts) int {
	files, _ := fs.Glob(os.DirFS(t.node.EvidenceDir), "*/*/"+evidence.Screenshot+"_*") // the pattern is valid
	return max(len(files), len(t.screenshots(ctx, f)))
}

// showsColour allows for what JPEG does to a colour, and to its edges.
func showsColour(picture []byte, colour string) (bool, error) {
	const tolerance, enough = 24, 16
	want, _ := hex.DecodeString(strings.TrimPrefix(colour, "#")) // it has been checked
	if len(want) == 0 {
		return false, nil
	}
	decoded, _, err := image.Decode(bytes.NewReader(picture))
	if err != nil {
		return false, err
	}
	near := func(got uint32, want byte) bool {
		return max(int(got>>8)-int(want), int(want)-int(got>>8)) <= tolerance
	}
	count, bounds := 0, decoded.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y += 2 {
		for x := bounds.Min.X; x < bounds.Max.X; x += 2 {
			if r, g, b, _ := decoded.At(x, y).RGBA(); near(r, want[0]) && near(g, want[1]) && near(b, want[2]) {
				count++
			}
		}
	}
	return count >= enough, nil
}
