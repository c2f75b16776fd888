package upstream

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/icholy/digest"

	"interlock/internal/fault"
)

// A nonce is a server's challenge, and how often it has been answered.
type nonce struct {
	challenge *digest.Challenge
	client    string
	count     int
}

// digestState has the latest nonce, which saves most reads their first round trip.
type digestState struct {
	mu     sync.Mutex
	latest *nonce
}

// sessionMD5 is what IIS asks for. The library lacks it.
const sessionMD5 = "MD5-sess"

func nonceOf(response *http.Response) (*nonce, error) {
	if !slices.Contains(Schemes(response), Digest) {
		return nil, nil
	}
	for _, line := range response.Header.Values("WWW-Authenticate") {
		c, err := digest.ParseChallenge(line[max(0, strings.Index(line, digest.Prefix)):])
		if err != nil {
			continue
		}
		for i := range c.QOP {
			c.QOP[i] = strings.TrimSpace(c.QOP[i])
		}
		if digest.CanDigest(c) || strings.EqualFold(c.Algorithm, sessionMD5) {
			return &nonce{challenge: c, client: rand.Text()}, nil
		}
	}
	return nil, fault.New(fault.LoginFailed, "it asks for a kind of Digest that Interlock lacks").Next("Have it offer MD5, MD5-sess, SHA-256 or SHA-512-256.")
}

func (d *digestState) answer(n *nonce, r *http.Request, account Account) (string, error) {
	d.mu.Lock()
	n.count++
	options := digest.Options{Method: r.Method, URI: pathAndQuery(r), Count: n.count, Username: account.User, Password: account.Password, Cnonce: n.client}
	d.mu.Unlock()
	if r.Body != nil {
		options.GetBody = func() (io.ReadCloser, error) { return again(r, "").Body, nil }
	}
	challenge := *n.challenge
	if strings.EqualFold(challenge.Algorithm, sessionMD5) {
		hash := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
		challenge.Algorithm, options.A1 = "MD5", hash(hash(account.User, challenge.Realm, account.Password), challenge.Nonce, n.client)
	}
	credentials, err := digest.Digest(&challenge, options)
	if err != nil {
		return "", err
	}
	credentials.Algorithm = n.challenge.Algorithm
	return credentials.String(), nil
}

func (c *Client) readWithDigest(r *http.Request, account Account) (*http.Response, error) {
	d := &c.digest
	read := func(n *nonce) (*http.Response, error) {
		if n == nil {
			return c.read(r)
		}
		authorization, err := d.answer(n, r, account)
		if err != nil {
			return nil, err
		}
		return c.read(again(r, authorization))
	}
	var known *nonce
	if r.Header.Get("Authorization") == "" {
		d.mu.Lock()
		known = d.latest
		d.mu.Unlock()
	}
	response, err := read(known)
	if err != nil {
		return nil, err
	}
	fresh, err := nonceOf(response)
	if fresh == nil && err == nil {
		return response, nil
	}
	if discard(response); err != nil {
		return nil, err
	}
	c.challenged.note(r)
	if response, err = read(fresh); err == nil && response.StatusCode != http.StatusUnauthorized {
		d.mu.Lock()
		d.latest = fresh
		d.mu.Unlock()
	}
	return response, err
}

// prepareDigest gets a write its own nonce, since a stale one would have it refused.
func (c *Client) prepareDigest(probe *http.Request, account Account) (func(*http.Request) (string, error), error) {
	if probe == nil {
		return nil, nil
	}
	response, err := c.read(probe)
	if err != nil {
		return nil, err
	}
	defer discard(response)
	n, err := nonceOf(response)
	if n == nil {
		return nil, cmp.Or(err, noChallenge(response))
	}
	return func(r *http.Request) (string, error) { return c.digest.answer(n, r, account) }, nil
}
