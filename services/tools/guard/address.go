package guard

import (
	"net/netip"
	"strings"
	"sync"
)

type block struct {
	netip.Prefix
	class string
}

const (
	fakeIPv4 = "benchmarking or fake-IP"
	fakeIPv6 = "fake-IP"
)

// specialBlocks is IANA's special-purpose registries, multicast, and the IPv6
// pools of mihomo and sing-box. The first match names an address.
var specialBlocks = sync.OnceValue(func() (blocks []block) {
	for _, row := range [][2]string{
		{"unspecified", "0.0.0.0/8 ::/128"},
		{"loopback", "127.0.0.0/8 ::1/128"},
		{fakeIPv4, "198.18.0.0/15"},
		{fakeIPv6, "fdfe:dcba:9876::/64 fc00::/18"},
		{"private", "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7"},
		{"carrier-grade NAT", "100.64.0.0/10"},
		{"link-local", "169.254.0.0/16 fe80::/10"},
		{"documentation", "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20"},
		{"6to4", "192.88.99.0/24 2002::/16"},
		{"multicast", "224.0.0.0/4 ff00::/8"},
		// The last three are all that lies outside 2000::/3.
		{"reserved", "192.0.0.0/24 240.0.0.0/4 2001::/23 ::/3 4000::/2 8000::/1"},
	} {
		for prefix := range strings.FieldsSeq(row[1]) {
			blocks = append(blocks, block{netip.MustParsePrefix(prefix), row[0]})
		}
	}
	return blocks
})

// classify names the kind of an address that is not public, and is "" for one that is.
func classify(addr netip.Addr) string {
	addr = addr.Unmap().WithZone("") // a prefix contains no mapped or zoned address
	if netip.MustParsePrefix("64:ff9b::/96").Contains(addr) {
		nat64 := addr.As16()
		addr = netip.AddrFrom4([4]byte(nat64[12:]))
	}
	for _, b := range specialBlocks() {
		if b.Contains(addr) {
			return b.class
		}
	}
	return ""
}

// checkHost judges a host as it is written, in lower-case ASCII.
func checkHost(host string) *Refusal {
	if addr, err := netip.ParseAddr(host); err == nil {
		if class := classify(addr); class != "" {
			return refuse("%s is not a public address (%s)", host, class)
		}
		return nil
	}
	name := strings.TrimRight(host, ".")
	last := name[strings.LastIndex(name, ".")+1:]
	switch {
	case strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x"):
		// Resolvers and proxies disagree on what 0177.1 or 0x7f000001 means.
		return refuse("%s is a numeric address in an unusual form", host)
	case last == name, last == "localhost", last == "local", last == "localdomain", last == "internal", last == "lan", last == "arpa":
		return refuse("%s is a local name", host)
	}
	return nil
}
