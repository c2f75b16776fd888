package policy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"interlock/internal/change/wire"
)

// An entry admits its own address and its own spelling again, and never a host that only resembles it.
func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{"https://Shop.test/", "*.shop.test:*", "localhost:8080", "http://[::1]:1", "0x7f.1", "bücher.test."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		origins, err := parseOrigin(entry)
		if err != nil {
			return
		}
		for _, o := range origins {
			own := wire.URL{Scheme: o.scheme, Host: o.host, Port: strings.Replace(o.port, "*", "81", 1)}
			under, before, after := own, own, own
			under.Host, before.Host, after.Host = "a."+o.host, "a"+o.host, o.host+".evil.test"
			if admits(origins, own) == o.subdomains || admits(origins, under) != o.subdomains || admits(origins, before) || admits(origins, after) && !strings.HasSuffix(after.Host, "."+o.host) {
				t.Fatalf("%q is read as %+v", entry, o)
			}
			if base, exact := o.base(); exact {
				if again, err := parseOrigin(base); err != nil || len(again) != 1 || again[0] != o {
					t.Fatalf("%q is %+v, but %q is %+v, %v", entry, o, base, again, err)
				}
			}
		}
	})
}

// Whatever a rule would pass, the same rule would deny: no spelling of a path escapes the match that withholds.
func FuzzRule(f *testing.F) {
	for _, seed := range [][2]string{{"/orders/*", "/orders/7"}, {"/a/**", "/a/b%2fc"}, {"/*.php", "/index.php"}, {"/a/", "/a/"}, {"/a/*", "/a/"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, pattern, path string) {
		u, err := wire.ParseURL("https://shop.test/" + strings.TrimPrefix(path, "/"))
		if err != nil {
			return
		}
		r := wire.Request{Method: "POST", URL: u}
		decide := func(then string) Decision {
			p, err := Parse("", fmt.Appendf(nil, "version: 1\ntargets: {shop: {origins: [shop.test], level: 2, requests: [{match: %+q, then: %s}]}}", "POST "+pattern, then))
			if err != nil {
				return Decision{}
			}
			return p.Targets["shop"].Decide(r, r.Change(), Situation{Acting: true})
		}
		if decide("pass").Verdict == Pass && decide("deny").Verdict != Deny {
			t.Fatalf("%q passes %q, but would not deny it", pattern, u.Path)
		}
	})
}

// A file is refused with a place, or is read the same with Windows' line ends and mark.
func FuzzPolicy(f *testing.F) {
	f.Add(sample)
	f.Add(granted)
	files, _ := filepath.Glob("../../examples/*.yaml")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse("p.yaml", []byte(text))
		if err != nil {
			if problems, ok := errors.AsType[Problems](err); !ok || problems[0].Line < 1 || problems[0].Message == "" {
				t.Fatalf("the fault has no place: %v", err)
			}
			return
		}
		if strings.ContainsAny(text, "\r\ufeff\ufffd") {
			return
		}
		windows, err := Parse("p.yaml", []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")))
		for name, target := range p.Targets {
			if err != nil || windows.Targets[name].Revision() != target.Revision() {
				t.Fatalf("as Windows saves it, %s differs: %v", name, err)
			}
		}
	})
}
