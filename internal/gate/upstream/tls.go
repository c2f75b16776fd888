package upstream

import (
	"crypto/tls"
	"slices"
	"strings"
)

// chromiumSuites are those that Chromium offers below TLS 1.3. Go's default lacks the last four, and prefers any other to them.
var chromiumSuites = []uint16{
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,
	tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384,
	tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256,
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA,
	tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA, tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA,
	tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384, tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
}

var weakSuites = []uint16{
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256, tls.TLS_RSA_WITH_AES_128_CBC_SHA256,
	tls.TLS_ECDHE_RSA_WITH_3DES_EDE_CBC_SHA, tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA,
}

// applyTo makes a configuration take what Chromium takes, and what the target adds.
func (a Access) applyTo(config *tls.Config) {
	// Servers renegotiate to ask for a certificate on some paths only.
	config.CipherSuites, config.Renegotiation = chromiumSuites, tls.RenegotiateFreelyAsClient
	if a.WeakTLS {
		config.MinVersion, config.CipherSuites = tls.VersionTLS10, slices.Concat(chromiumSuites, weakSuites)
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		if a.Certificate != nil {
			if certificate := a.Certificate(); certificate != nil {
				return certificate, nil
			}
		}
		return &tls.Certificate{}, nil // the server may go on without
	}
}

// explainTLS returns the next step after a failed handshake, or "". Go gives TLS alerts no exported type.
func explainTLS(err error) string {
	const (
		certificate = "If it wants a client certificate, the user can give the target one with `tls: {certificate: \"file:/path\"}`."
		weak        = "If it has only weak TLS (1.0, 1.1 or 3DES), the user can admit that with `tls: {weak: true}` in the target."
	)
	says := func(texts ...string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(err.Error(), "tls: "+text) })
	}
	switch {
	case says("certificate required"):
		return certificate
	case says("bad certificate", "unknown certificate", "expired certificate", "revoked certificate", "unsupported certificate", "access denied"):
		return "It refused the client certificate, or got none. Check `tls.certificate` in the target: its issuer and its dates."
	case says("protocol version not supported", "server selected unsupported protocol version"):
		return weak
	case says("handshake failure", "insufficient security"):
		return certificate + " " + weak
	}
	return ""
}
