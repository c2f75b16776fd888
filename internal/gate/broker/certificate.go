package broker

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"interlock/internal/fault"
	"interlock/internal/policy"
)

// UseCertificate reads the target's client certificate, if it has one, for Certificate to return.
func (b *Broker) UseCertificate(ctx context.Context, settings policy.TLS) error {
	certificate, err := LoadCertificate(ctx, settings)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.forgotten {
		b.certificate = certificate
	}
	return err
}

// Certificate returns the client certificate, or nil.
func (b *Broker) Certificate() *tls.Certificate {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.certificate
}

// LoadCertificate returns a target's client certificate, or nil if it has none.
func LoadCertificate(ctx context.Context, settings policy.TLS) (*tls.Certificate, error) {
	if settings.Certificate == "" {
		return nil, nil
	}
	data, err := resolveBytes(ctx, settings.Certificate)
	key, password := data, ""
	if err == nil && settings.Key != "" {
		key, err = resolveBytes(ctx, settings.Key)
	}
	if err == nil && settings.Password != "" {
		password, err = Resolve(ctx, settings.Password)
	}
	if err != nil {
		return nil, err
	}
	certificate, err := parseCertificate(data, key, password)
	if err == nil && time.Now().After(certificate.Leaf.NotAfter) {
		err = fmt.Errorf("it expired on %s", certificate.Leaf.NotAfter.Format(time.DateOnly))
	}
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the client certificate %s cannot be used: %v", Describe(settings.Certificate), err).
			Next("Give a valid PKCS #12 file (.p12, .pfx) with tls.password, or PEM with its key unencrypted, in the same file or under tls.key.")
	}
	return &certificate, nil
}

func parseCertificate(data, key []byte, password string) (tls.Certificate, error) {
	if bytes.Contains(data, []byte("-----BEGIN ")) {
		if bytes.Contains(key, []byte("ENCRYPTED PRIVATE KEY")) || bytes.Contains(key, []byte("4,ENCRYPTED")) {
			return tls.Certificate{}, errors.New("its PEM key is encrypted")
		}
		withoutBOMs := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\ufeff"), nil) }
		return tls.X509KeyPair(withoutBOMs(data), withoutBOMs(key))
	}
	private, leaf, issuers, err := pkcs12.DecodeChain(data, password)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return tls.Certificate{}, errors.New("its password is wrong or missing")
	} else if err != nil {
		return tls.Certificate{}, errors.New("it is neither PEM nor a PKCS #12 file with one key")
	}
	certificate := tls.Certificate{PrivateKey: private, Leaf: leaf, Certificate: [][]byte{leaf.Raw}}
	for _, issuer := range issuers {
		certificate.Certificate = append(certificate.Certificate, issuer.Raw)
	}
	return certificate, nil
}
