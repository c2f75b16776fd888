package upstream

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

var (
	quoted     = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	schemeName = regexp.MustCompile(`^\s*([\w-]{1,40})(?:\s*$|\s+[^=\s])`)
	digestHash = regexp.MustCompile(`\bresponse="(\w+)"`)
)

// Schemes lists, in lower case, the ways of signing in that a 401 asks for.
func Schemes(response *http.Response) (schemes []string) {
	if response.StatusCode != http.StatusUnauthorized {
		return nil
	}
	all := quoted.ReplaceAllString(strings.Join(response.Header.Values("WWW-Authenticate"), ","), `""`)
	for part := range strings.SplitSeq(strings.ToLower(all), ",") {
		if name := schemeName.FindStringSubmatch(part); name != nil && !slices.Contains(schemes, name[1]) {
			schemes = append(schemes, name[1])
		}
	}
	return schemes
}

// Proof returns what the response's request said to prove its password, or "". Guesses at the password can be checked against it.
func Proof(response *http.Response) string {
	switch scheme, rest, _ := strings.Cut(response.Request.Header.Get("Authorization"), " "); scheme {
	case "Digest":
		if hash := digestHash.FindStringSubmatch(rest); hash != nil {
			return hash[1]
		}
	case "NTLM", "Negotiate":
		return rest
	}
	return ""
}

const maxChallenged = 256

// challenged remembers, for each folder, one GET that the server answered with a challenge. A write's handshake
// repeats one of those, and never uses the write's own address: a server that leaves that open might act on any method.
type challenged struct {
	mu    sync.Mutex
	reads []challengedRead
}

type challengedRead struct {
	folder string
	url    *url.URL
}

func (c *challenged) note(r *http.Request) {
	path, _, _ := strings.Cut(pathAndQuery(r), "?")
	folder := path[:strings.LastIndexByte(path, '/')+1]
	c.mu.Lock()
	defer c.mu.Unlock()
	known := slices.ContainsFunc(c.reads, func(read challengedRead) bool { return read.folder == folder })
	if r.Method == http.MethodGet && !known && len(c.reads) < maxChallenged {
		c.reads = append(c.reads, challengedRead{folder, r.URL})
	}
}

// probeFor returns the challenged read nearest to a write, since realms go by folder, or nil.
// It has no cookies, so the server can only challenge it again.
func (c *challenged) probeFor(ctx context.Context, write wire.Request) *http.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.reads) == 0 {
		return nil
	}
	nearness := func(read challengedRead) int {
		shared := read.folder
		for !strings.HasPrefix(write.URL.Path, shared) {
			shared = shared[:strings.LastIndexByte(shared[:len(shared)-1], '/')+1]
		}
		if shared == read.folder { // a folder that holds the write goes before its neighbours
			return 2*len(shared) + 1
		}
		return 2 * len(shared)
	}
	u := slices.MaxFunc(c.reads, func(a, b challengedRead) int { return nearness(a) - nearness(b) }).url
	header := http.Header{"User-Agent": {write.Header.Get("User-Agent")}}
	return (&http.Request{Method: http.MethodGet, URL: u, Host: u.Host, Header: header}).WithContext(ctx)
}

// pathAndQuery leaves out the origin that a request to a proxy has.
func pathAndQuery(r *http.Request) string {
	return strings.TrimPrefix(r.URL.RequestURI(), r.URL.Scheme+"://"+r.URL.Host)
}

func noChallenge(response *http.Response) error {
	return fault.New(fault.Unreachable, "it gave status %d, and no challenge, to the read that signs a write in", response.StatusCode).
		Next("Nothing was sent. Try again once the target is well.")
}
