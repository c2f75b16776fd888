package wire

import (
	"net/netip"
	"slices"
	"strings"
)

// LiteralAddress returns the address that a host is, if it is not a name.
func LiteralAddress(host string) (netip.Addr, bool) {
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return ip, err == nil
}

// IsLocalName reports whether a host is one that means this machine, whatever DNS says.
func IsLocalName(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
}

func prefixes(list string) (all []netip.Prefix) {
	for text := range strings.FieldsSeq(list) {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

// Within reports whether one of the ranges has the address.
func Within(ranges []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(ip) })
}

var (
	// Mapped, translated, NAT64 and compatible addresses end in the IPv4 address that they lead to.
	endsInIPv4 = prefixes("::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b::/96 64:ff9b:1::/48 ::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
	// Two clouds serve their machines' credentials from outside the link-local ranges.
	cloudMetadata = prefixes("fd00:ec2::254/128 100.100.100.200/32")
	globalIPv6    = netip.MustParsePrefix("2000::/3")
	reserved      = prefixes(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
		240.0.0.0/4 2001::/23 2001:db8::/32 3fff::/20`)
)

// Destination returns where an address leads: the IPv4 address inside it, if it has one.
func Destination(ip netip.Addr) netip.Addr {
	ip = ip.WithZone("")
	switch octets := ip.As16(); {
	case ip.IsLoopback() || ip.IsUnspecified():
		return ip.Unmap()
	case Within(endsInIPv4, ip):
		return netip.AddrFrom4([4]byte(octets[12:]))
	case sixToFour.Contains(ip):
		return netip.AddrFrom4([4]byte(octets[2:]))
	}
	return ip
}

// IsForbidden reports whether no policy can admit an address: it is link-local or multicast, or serves a cloud's credentials.
func IsForbidden(ip netip.Addr) bool {
	ip = Destination(ip)
	return ip.IsLinkLocalUnicast() || ip.IsMulticast() || Within(cloudMetadata, ip)
}

// IsPublic reports whether an address is one of the open internet.
func IsPublic(ip netip.Addr) bool {
	ip = Destination(ip)
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !Within(reserved, ip) && (ip.Is4() || globalIPv6.Contains(ip))
}
