package policy

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"interlock/internal/change"
	"interlock/internal/change/wire"
	"interlock/internal/fault"
)

// DefaultMaxResponse bounds a response, once decompressed, that is not an event stream and whose grant sets no size.
const DefaultMaxResponse = 256 << 20

// A Network says how far a target's connections reach.
type Network struct {
	Grants  []*Grant `yaml:"grants" json:",omitempty"`
	Private any      `yaml:"private" json:",omitempty"` // a boolean, or a list of ranges

	private []netip.Prefix
}

// A Grant admits requests by origin, method, path and size. Once a target lists any, all others are denied.
type Grant struct {
	Match       string `yaml:"match"`
	MaxRequest  string `yaml:"max_request"`
	MaxResponse string `yaml:"max_response"`

	method                  string
	origins                 []origin
	path                    pathPattern
	maxRequest, maxResponse int64
}

// PrivateRanges returns the addresses, beside public ones, to which the target's names may lead.
func (n *Network) PrivateRanges() []netip.Prefix { return n.private }

func checkNetwork(t *Target, at place) {
	t.private = parsePrivate(at.key("private"), t.Private)
	if at.key("grants").node != nil && len(t.Grants) == 0 {
		at.key("grants").fail("grants is empty; list at least one, or remove the key to admit all of the origins")
	}
	for i, g := range t.Grants {
		if g == nil {
			at.key("grants").index(i).fail("a grant needs match, as in GET /docs/**")
			continue
		}
		g.check(at.key("grants").index(i), t)
	}
}

func parsePrivate(at place, value any) (ranges []netip.Prefix) {
	list, isList := value.([]any)
	switch {
	case value == true:
		return []netip.Prefix{netip.PrefixFrom(netip.IPv4Unspecified(), 0), netip.PrefixFrom(netip.IPv6Unspecified(), 0)}
	case !isList && value != nil && value != false:
		at.fail("private is true, or a list of addresses and ranges, as in [10.0.0.0/8]")
	}
	for i, item := range list {
		text := strings.TrimSpace(fmt.Sprint(item))
		prefix, err := netip.ParsePrefix(text)
		if ip, isOne := wire.LiteralAddress(text); isOne {
			prefix, err = ip.Prefix(ip.BitLen())
		}
		switch {
		case err != nil || prefix.Addr().Is4In6():
			at.index(i).fail("%q is not an address or a range, such as 10.0.0.0/8", text)
		case wire.IsForbidden(prefix.Addr()):
			at.index(i).fail("%s is link-local, multicast or a cloud's metadata service, which no policy admits", text)
		}
		ranges = append(ranges, prefix)
	}
	return ranges
}

func (g *Grant) check(at place, t *Target) {
	g.maxRequest = parseSize(at.key("max_request"), g.MaxRequest, wire.MaxBody)
	g.maxResponse = parseSize(at.key("max_response"), g.MaxResponse, 1<<40)
	parts := splitRoute(at.key("match"), g.Match)
	if parts == nil {
		return
	}
	g.method, g.path = strings.ToUpper(parts[1]), parsePath(at.key("match"), parts[3])
	g.path.checkParams(at.key("match"), nil)
	var err error
	if entry := cmp.Or(parts[2], t.Base()); entry == "" {
		g.origins = t.origins
	} else if g.origins, err = parseOrigin(entry); err != nil {
		at.key("match").fail("%q is not an origin: %v", entry, err)
	}
}

// parseSize returns 0 for a size that is not given.
func parseSize(at place, text string, most uint64) int64 {
	if at.node == nil {
		return 0
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || strings.Contains(text, ",") || size < 1 || size > most {
		at.fail("this must be a size of at most %s, such as 500KiB or 1.5MiB", humanize.IBytes(most))
	}
	return int64(size)
}

// grantFor returns the index of the first grant that covers a method and an address, or -1.
func (n *Network) grantFor(method string, u wire.URL) int {
	return slices.IndexFunc(n.Grants, func(g *Grant) bool {
		return (g.method == method || g.method == "GET" && method == "HEAD") && admits(g.origins, u) && g.path.exactly(u.Path)
	})
}

// outsideGrants returns a denial, or nil. A server may or may not obey an override, so both methods need a grant.
func (n *Network) outsideGrants(r wire.Request, c change.Change) *Decision {
	if len(n.Grants) == 0 {
		return nil
	}
	for _, method := range []string{r.Method, cmp.Or(c.Override, r.Method)} {
		i := n.grantFor(method, r.URL)
		if i < 0 {
			return new(denied("grants", fault.New(fault.DestinationDenied, "no grant covers %s", fault.Clip(method+" "+c.Origin+c.Path, 200)).
				Next("Only the user can admit it, under the target's grants.")))
		}
		if g, size := n.Grants[i], int64(len(r.URL.Query)+len(r.Body)); g.maxRequest > 0 && size > g.maxRequest {
			return new(denied(fmt.Sprintf("grants[%d]", i), fault.New(fault.LimitReached, "%s has %d bytes, and its grant's max_request is %s", fault.Clip(c.Summary(), 200), size, g.MaxRequest).
				Next("Nothing was sent. Send less at a time.")))
		}
	}
	return nil
}

// MaxResponse returns how many bytes may answer a request. An event stream is endless, unless its grant says otherwise.
func (n *Network) MaxResponse(r wire.Request, eventStream bool) int64 {
	if i := n.grantFor(r.Method, r.URL); i >= 0 && n.Grants[i].maxResponse > 0 {
		return n.Grants[i].maxResponse
	}
	if eventStream {
		return math.MaxInt64
	}
	return DefaultMaxResponse
}
