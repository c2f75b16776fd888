package upstream

import "testing"

// The rule is tested as a function: nothing here connects.
func TestLinkLocalAddressesAreRefused(t *testing.T) {
	for address, refused := range map[string]bool{
		"169.254.1.1:80": true, "[::ffff:169.254.1.1]:80": true, "[fe80::1]:80": true, "127.0.0.1:80": false, "192.0.2.1:443": false,
	} {
		if err := checkAddress(address); (err != nil) != refused {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
