package readback

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"interlock/internal/change/wire"
	"interlock/internal/fault"
	"interlock/internal/gate/broker"
	"interlock/internal/gate/upstream"
	"interlock/internal/policy"
)

type httpQuery struct {
	network upstream.Network
	tls     policy.TLS
	first   request
	source  *policy.HTTPSource
	key     string
}

func (q httpQuery) String() string {
	if q.first.body != nil {
		return "POST " + q.first.url.String() + " " + jsonText(q.first.body)
	}
	return "GET " + q.first.url.String()
}

func (q httpQuery) Rows(ctx context.Context) (Rows, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	header := http.Header{"Accept": {"application/json"}, "Cache-Control": {"no-cache"}, "User-Agent": {"interlock-readback"}}
	if q.first.body != nil {
		header.Set("Content-Type", "application/json")
	}
	for name, value := range q.source.Headers {
		header.Set(name, value)
	}
	secret, err := q.authorise(ctx, header)
	if err != nil {
		return nil, err
	}
	client, err := q.client(ctx, secret)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	unread := &io.LimitedReader{N: maxReply} // of all the pages together
	return q.readPages(func(r request) (reply, error) {
		asked := wire.Request{Method: http.MethodGet, URL: r.url, Header: header.Clone()}
		if r.body != nil {
			asked.Method, asked.Body = http.MethodPost, []byte(jsonText(r.body))
		}
		// No redirect is followed: one usually leads to a login page, and would carry the credential away.
		response, err := client.RoundTrip(q.network.Request(ctx, asked))
		if err != nil {
			return reply{}, upstream.Explain(r.url.Origin(), err)
		}
		defer func() { _ = response.Body.Close() }()
		// Only the record's own address can say that it is missing. A later page cannot, nor an endpoint for all queries.
		isGone := response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusGone
		if isGone && r.body == nil && r.url == q.first.url {
			return q.missing("with status " + response.Status[:3])
		}
		if response.StatusCode != http.StatusOK {
			return reply{}, q.unusable("with status " + response.Status[:3])
		}
		if unread.R, err = upstream.Decoded(response); err != nil {
			return reply{}, q.unusable("in an encoding that cannot be read")
		}
		return q.decode(broker.ScrubberOf(secret, upstream.Proof(response)).Reader(unread), response.Header)
	})
}

// client has the target's TLS settings, and the readback's own account.
func (q httpQuery) client(ctx context.Context, secret string) (*upstream.Client, error) {
	certificate, err := broker.LoadCertificate(ctx, q.tls)
	if err != nil {
		return nil, err
	}
	return q.network.NewClient(upstream.Access{
		WeakTLS: q.tls.Weak, HTTP1: certificate != nil, Certificate: func() *tls.Certificate { return certificate },
		Account: func(origin string) upstream.Account {
			if auth := q.source.Auth; auth != nil && origin == q.first.url.Origin() {
				return upstream.Account{Scheme: auth.Scheme, User: auth.User, Password: secret}
			}
			return upstream.Account{}
		},
	}), nil
}

func (q httpQuery) decode(body io.Reader, header http.Header) (reply, error) {
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	r := reply{header: header}
	if decoder.Decode(&r.value) != nil || decoder.More() {
		return r, q.unusable("with something other than one JSON value of at most 8 MiB")
	}
	// GraphQL and JSON-RPC fail with status 200, and may give some of the records too.
	failures, _ := valueAt(r.value, "errors").([]any)
	if q.first.body != nil && (len(failures) > 0 || valueAt(r.value, "error") != nil) {
		return r, q.unusable("with an error")
	}
	var found bool
	if r.rows, found = rowsAt(r.value, q.source.Rows); found {
		_, r.isList = valueAt(r.value, q.source.Rows).([]any)
		return r, nil
	}
	if isNullAt(r.value, q.source.Rows) {
		return q.missing("with null where rows points")
	}
	return r, q.unusable("with no list or object where rows points")
}

// isNullAt tells a null on the way along a path from a member that is not there, which may be misspelt.
func isNullAt(value any, path string) bool {
	for key := range strings.FieldsFuncSeq(path, isDot) {
		object, _ := value.(map[string]any)
		member, present := object[key]
		if value = member; value == nil {
			return present
		}
	}
	return value == nil
}

func (q httpQuery) missing(how string) (reply, error) {
	if q.source.Missing == "empty" {
		return reply{rows: Rows{}}, nil
	}
	return reply{}, fault.New(fault.Unreachable, "the readback %s was answered %s", q, how).
		Next("Check the readback's url, rows and auth in the policy. If that answer means no records, add missing: empty.")
}

func (q httpQuery) authorise(ctx context.Context, header http.Header) (secret string, err error) {
	auth := q.source.Auth
	if auth == nil {
		return "", nil
	}
	if secret, err = broker.Resolve(ctx, auth.Secret); err != nil {
		return "", err
	}
	switch {
	case auth.Scheme == upstream.Digest || auth.Scheme == upstream.NTLM: // the client answers their challenges
	case auth.User != "":
		(&http.Request{Header: header}).SetBasicAuth(auth.User, secret)
	case auth.Header != "":
		header.Set(auth.Header, secret)
	default:
		header.Set("Authorization", "Bearer "+secret)
	}
	return secret, nil
}

func (q httpQuery) unusable(how string) error {
	return fault.New(fault.Unreachable, "the readback %s was answered %s", q, how).
		Next("Check the readback's url, rows and auth in the policy.")
}
