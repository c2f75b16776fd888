package browser

import (
	"flag"
	"os"
	"slices"
	"testing"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

var update = flag.Bool("update", false, "rewrite the bundles")

func TestObserverBundleIsCurrent(t *testing.T) {
	checkBundle(t, "observer.bundle.js", observerBundle, esbuild.BuildOptions{EntryPoints: []string{"observer/main.js"}, Format: esbuild.FormatESModule})
	checkBundle(t, "print.bundle.js", printBundle, esbuild.BuildOptions{EntryPoints: []string{"observer/print.js"}, Format: esbuild.FormatIIFE, GlobalName: "printing"})
}

func checkBundle(t *testing.T, file, embedded string, options esbuild.BuildOptions) {
	options.Bundle, options.TsconfigRaw = true, "{}"
	options.Banner = map[string]string{"js": "// Code generated from observer/ by go generate. DO NOT EDIT."}
	built := esbuild.Build(options)
	if problems := slices.Concat(built.Errors, built.Warnings); len(problems) > 0 {
		t.Fatal(esbuild.FormatMessages(problems, esbuild.FormatMessagesOptions{}))
	}
	bundle := built.OutputFiles[0].Contents
	if *update {
		if err := os.WriteFile(file, bundle, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(bundle) != embedded {
		t.Error(file, "is stale: run go generate ./internal/surface/browser")
	}
}
