package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the files in testdata/golden")

func writeJSON(t *testing.T, path string, value any) {
	if err := os.WriteFile(path, append(must(json.MarshalIndent(value, "", "  ")), '\n'), 0o644); err != nil {
		t.Fatal(err)
	}
}

func wantGolden(t *testing.T, name string, value any) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name+".json")
	if *update {
		writeJSON(t, path, value)
	}
	if diff := udiff.Unified(path, "now", string(must(os.ReadFile(path))), string(must(json.MarshalIndent(value, "", "  ")))+"\n"); diff != "" {
		t.Errorf("clients depend on this; if the change breaks none, run `go test ./e2e -run Golden -update`:\n%.6000s", diff)
	}
}

func TestGoldenInterfaces(t *testing.T) {
	origin := newSite(t).URL
	var n *node
	for _, set := range []string{"playwright", "interlock"} {
		n = start(t, setup{flags: []string{"--allow", origin, "--tools", set}})
		wantGolden(t, "tools-"+set, must(n.client.ListTools(t.Context(), nil)).Tools)
	}
	var document object
	if err := json.Unmarshal([]byte(n.wantStatus(200, "", "GET /openapi.json", nil)), &document); err != nil {
		t.Fatal(err)
	}
	delete(document["info"].(object), "version")
	wantGolden(t, "openapi", document)
}
