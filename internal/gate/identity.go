package gate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"net"
	"time"
)

// An identity is the session's TLS key. A browser trusts that key for every host, and other
// programs the certificate that it gives itself. Nothing is installed outside the sandbox.
type identity struct {
	key       *ecdsa.PrivateKey
	authority *x509.Certificate
}

func newIdentity() (id *identity, err error) {
	id = &identity{}
	if id.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Interlock gate"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(48 * time.Hour),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
	}
	encoded, err := x509.CreateCertificate(rand.Reader, template, template, id.key.Public(), id.key)
	if err == nil {
		id.authority, err = x509.ParseCertificate(encoded)
	}
	return id, err
}

func (id *identity) configFor(host string) *tls.Config {
	return &tls.Config{
		NextProtos: []string{"h2", "http/1.1"}, // with h2, held writes do not use up connections
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			template := &x509.Certificate{
				Subject: pkix.Name{CommonName: "Interlock"}, NotBefore: id.authority.NotBefore, NotAfter: id.authority.NotAfter,
				KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, DNSNames: []string{host},
			}
			if ip := net.ParseIP(host); ip != nil {
				template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
			}
			leaf, err := x509.CreateCertificate(rand.Reader, template, id.authority, id.key.Public(), id.key)
			return &tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: id.key}, err
		},
	}
}

// Pin returns the base64 SHA-256 of the public key that the gate presents.
func (g *Gate) Pin() string {
	sum := sha256.Sum256(g.identity.authority.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// Authority returns the CA certificate for that key, as PEM.
func (g *Gate) Authority() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: g.identity.authority.Raw}))
}
