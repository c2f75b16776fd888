package console

import (
	"cmp"
	"testing"
)

func TestAnAddressIsSpeltOutOnlyWhereThatCannotMislead(t *testing.T) {
	for address, want := range map[string]string{
		"/notes/%D0%A6%D0%B5%D0%BD%D0%B0%20%E6%9D%B1%e4%ba%ac": "/notes/Цена%20東京",
		"/caf%C3%A9%2Fx%3Fy": "/café%2Fx%3Fy",
		"/a%E2%80%AEb":       "", // reverses the line
		"/a%E3%85%A4b":       "", // a blank letter
		"/a%E2%88%95b":       "", // looks like a slash
		"/%D7%90/1/2":        "", // right to left
		"/caf%E9":            "", // not UTF-8
	} {
		if got := readableAddress(address); got != cmp.Or(want, address) {
			t.Errorf("%s reads as %s", address, got)
		}
	}
}
