package readback

import (
	"context"
	"encoding/json"
	"io"
	"net/http"

	"interlock/internal/broker"
	"interlock/internal/fault"
	"interlock/internal/policy"
	"interlock/internal/upstream"
	"interlock/internal/wire"
)

type httpQuery struct {
	network upstream.Network
	url     wire.URL
	source  *policy.HTTPSource
}

func (q httpQuery) String() string { return "GET " + q.url.String() }

// Rows follows no redirect: one usually leads to a login page, and would carry the credential away.
func (q httpQuery) Rows(ctx context.Context) (Rows, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	request := q.network.Request(ctx, wire.Request{Method: http.MethodGet, URL: q.url, Header: http.Header{
		"Accept": {"application/json"}, "Cache-Control": {"no-cache"}, "User-Agent": {"interlock-readback"},
	}})
	for name, value := range q.source.Headers {
		request.Header.Set(name, value)
	}
	secret, err := q.authorise(request)
	if err != nil {
		return nil, err
	}
	transport := q.network.NewTransport()
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, upstream.Explain(q.url.Origin(), err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, q.unusable("with status " + response.Status[:3])
	}
	decoder := json.NewDecoder(broker.ScrubberOf(secret).Reader(io.LimitReader(response.Body, maxReply)))
	decoder.UseNumber()
	var reply any
	if decoder.Decode(&reply) != nil || decoder.More() {
		return nil, q.unusable("with something other than one JSON value of at most 8 MiB")
	}
	if rows, found := rowsAt(reply, q.source.Rows); found {
		return rows, nil
	}
	return nil, q.unusable("with no list or object where rows points")
}

func (q httpQuery) authorise(request *http.Request) (secret string, err error) {
	auth := q.source.Auth
	if auth == nil {
		return "", nil
	}
	if secret, err = broker.Resolve(request.Context(), auth.Secret); err != nil {
		return "", err
	}
	switch {
	case auth.User != "":
		request.SetBasicAuth(auth.User, secret)
	case auth.Header != "":
		request.Header.Set(auth.Header, secret)
	default:
		request.Header.Set("Authorization", "Bearer "+secret)
	}
	return secret, nil
}

func (q httpQuery) unusable(how string) error {
	return fault.New(fault.Unreachable, "the readback %s was answered %s", q, how).
		Next("Check the readback's url, rows and auth in the policy.")
}
