package upstream

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"interlock/internal/fault"
)

// A fakeNet answers DNS in memory, and stops every dial before it connects.
type fakeNet struct {
	answer netip.Addr // for every name
	dead   string     // a DNS server that cannot be reached

	mu      sync.Mutex
	asked   []string
	dialled []string
}

var errNotConnecting = errors.New("the test connects to nothing")

func (f *fakeNet) serveDNS(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	var size uint16
	_ = binary.Read(conn, binary.BigEndian, &size)
	query := make([]byte, size)
	var m dnsmessage.Message
	if _, err := io.ReadFull(conn, query); err != nil || m.Unpack(query) != nil {
		return
	}
	m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
	header := dnsmessage.ResourceHeader{Name: m.Questions[0].Name, Class: dnsmessage.ClassINET}
	if kind := m.Questions[0].Type; kind == dnsmessage.TypeA && f.answer.Is4() {
		m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: f.answer.As4()}}}
	} else if kind == dnsmessage.TypeAAAA && f.answer.Is6() {
		m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AAAAResource{AAAA: f.answer.As16()}}}
	}
	reply, _ := m.Pack()
	_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
}

// get returns how a request ends on the fake.
func (f *fakeNet) get(t *testing.T, n Network, address string) *fault.Error {
	t.Helper()
	note := func(list *[]string, entry string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		*list = append(*list, entry)
	}
	n.DNS = []netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:53"), netip.MustParseAddrPort("192.0.2.2:53")}
	n.OwnPorts = func() []uint16 { return []uint16{7744} }
	n.dialDNS = func(_ context.Context, _, server string) (net.Conn, error) {
		note(&f.asked, server)
		if server == f.dead {
			return nil, errNotConnecting
		}
		client, other := net.Pipe()
		go f.serveDNS(other)
		return client, nil
	}
	n.beforeConnect = func(address string) error {
		note(&f.dialled, address)
		return errNotConnecting
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = n.NewTransport().RoundTrip(request)
	return Explain(address, err)
}

func (f *fakeNet) want(t *testing.T, n Network, address, refusal string) {
	t.Helper()
	got := f.get(t, n, address)
	if admitted := refusal == ""; admitted != (len(f.dialled) > 0) || !admitted && (got.Code != fault.DestinationDenied || !strings.Contains(got.Message, refusal)) {
		t.Errorf("%s at %s: dialled %v and got %v; want refusal %q", address, f.answer, f.dialled, got, refusal)
	}
}

func TestWhereANameMayLead(t *testing.T) {
	const private, never = "not a public address", "link-local"
	office := Network{}.Admitting([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")})
	anywhere := Network{}.Admitting([]netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")})
	for _, c := range []struct {
		network          Network
		answers, refusal string
	}{
		{Network{}, "11.0.0.1 64:ff9b::b00:1 2a00::1", ""},
		{Network{}, "10.1.2.3 172.16.0.1 192.168.1.1 127.0.0.1 0.0.0.0 100.64.0.1 198.18.0.1 255.255.255.255 ::1 fd00::1 fec0::1", private},
		{Network{}, "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1 2001::1", private},
		{office, "10.1.2.3 64:ff9b::a01:203", ""},
		{office, "10.2.0.1 127.0.0.1", private},
		{anywhere, "10.2.0.1 127.0.0.1 fd00::1", ""},
		{anywhere, "169.254.1.1 fe80::1 ::ffff:169.254.1.1 64:ff9b::a9fe:101 64:ff9b:1::a9fe:101 2002:a9fe:101:: 224.0.0.1", never},
	} {
		for answer := range strings.FieldsSeq(c.answers) {
			(&fakeNet{answer: netip.MustParseAddr(answer)}).want(t, c.network, "https://app.test.", c.refusal)
		}
	}
	(&fakeNet{answer: netip.MustParseAddr("127.0.0.1")}).want(t, anywhere, "http://app.test.:7744", "own port")
}

func TestAddressesThatNeedNoDNS(t *testing.T) {
	proxied := Network{Proxy: func(*url.URL) (*url.URL, error) { return url.Parse("http://proxy.test.:3128") }}
	for host, refusal := range map[string]string{
		"10.0.0.1": "", "10.0.0.1:7744": "", "127.0.0.1:8080": "", "169.254.1.1": "link-local", "[64:ff9b::a9fe:101]": "link-local",
		"127.0.0.1:7744": "own port", "[::1]:7744": "own port", "0.0.0.0:7744": "own port",
	} {
		(&fakeNet{}).want(t, Network{}, "http://"+host, refusal)
		(&fakeNet{answer: netip.MustParseAddr("10.9.9.9")}).want(t, proxied, "http://"+host, refusal)
	}
	(&fakeNet{answer: netip.MustParseAddr("10.9.9.9")}).want(t, proxied, "http://app.localhost:7744", "own port")
	if loopback := netip.IPv6Loopback(); (Network{}).checkPrivate("app.localhost", loopback) != nil || (Network{}).checkPrivate("notlocalhost", loopback) == nil {
		t.Error("only localhost and the names under it say by themselves that they are on loopback")
	}
}

func TestApprovedDNSServersAreAskedInOrder(t *testing.T) {
	for dead, want := range map[string][]string{"": {"192.0.2.1:53"}, "192.0.2.1:53": {"192.0.2.1:53", "192.0.2.2:53"}} {
		f := &fakeNet{answer: netip.MustParseAddr("11.0.0.1"), dead: dead}
		f.want(t, Network{}, "https://app.test.", "")
		if !slices.Equal(slices.Compact(f.asked), want) {
			t.Errorf("asked %v, want %v", f.asked, want)
		}
	}
}
