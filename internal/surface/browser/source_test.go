package browser

import (
	"flag"
	"os"
	"slices"
	"testing"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

var update = flag.Bool("update", false, "rewrite observer.bundle.js")

func TestObserverBundleIsCurrent(t *testing.T) {
	built := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{"observer/main.js"}, Bundle: true, Format: esbuild.FormatESModule, TsconfigRaw: "{}",
		Banner: map[string]string{"js": "// Code generated from observer/ by go generate. DO NOT EDIT."},
	})
	if problems := slices.Concat(built.Errors, built.Warnings); len(problems) > 0 {
		t.Fatal(esbuild.FormatMessages(problems, esbuild.FormatMessagesOptions{}))
	}
	bundle := built.OutputFiles[0].Contents
	if *update {
		if err := os.WriteFile("observer.bundle.js", bundle, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(bundle) != observerBundle {
		t.Error("observer.bundle.js is stale: run go generate ./internal/surface/browser")
	}
}
