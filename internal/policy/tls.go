package policy

import "interlock/internal/change/wire"

// TLS says how connections to the target's own origins differ from the usual.
type TLS struct {
	// Certificate, Key and Password say where each is kept. The certificate is PEM or PKCS #12, and may hold its key.
	Certificate string `yaml:"certificate" json:",omitempty"`
	Key         string `yaml:"key" json:",omitempty"`
	Password    string `yaml:"password" json:",omitempty"`
	Weak        bool   `yaml:"weak" json:",omitempty"`
}

func (t TLS) check(at place) {
	for _, s := range [][2]string{{"certificate", t.Certificate}, {"key", t.Key}, {"password", t.Password}} {
		if s[1] != "" {
			checkSecret(at.key(s[0]), s[1])
		}
	}
	if t.Certificate == "" && t.Key+t.Password != "" {
		at.fail("key and password go with a certificate")
	}
	if t.Weak {
		at.key("weak").warn("weak admits TLS 1.0, TLS 1.1 and 3DES, which browsers refuse; remove it once the server is updated")
	}
}

// Lists reports whether the policy file itself names u's origin. Only those get the target's TLS settings.
func (t *Target) Lists(u wire.URL) bool { return admits(t.origins, u) }
