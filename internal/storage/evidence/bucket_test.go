package evidence

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"interlock/internal/fault"
)

// A recorder answers in place of any network.
type recorder struct{ last *http.Request }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	r.last = request
	_, err := io.Copy(io.Discard, request.Body)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}, err
}

func TestWhereABucketIs(t *testing.T) {
	setAWS(t, "AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret")
	for address, want := range map[string]struct {
		url, zone string
		outsideEU bool
	}{
		"https://acct.eu.r2.cloudflarestorage.com/shots/prod/": {"acct.eu.r2.cloudflarestorage.com/shots/prod/a/s/h", "auto", false},
		"https://acct.R2.cloudflarestorage.com/shots":          {"acct.r2.cloudflarestorage.com/shots/a/s/h", "auto", true},
		"https://acct.us.r2.cloudflarestorage.com/shots":       {"acct.us.r2.cloudflarestorage.com/shots/a/s/h", "auto", true},
		"https://s3.eu-west-1.amazonaws.com/shots":             {"eu-west-1.amazonaws.com/a/s/h", "eu-west-1", false},
		"https://s3.eu-west-2.amazonaws.com/shots":             {"eu-west-2.amazonaws.com/a/s/h", "eu-west-2", true},
		"https://s3.amazonaws.com/shots":                       {"us-east-1.amazonaws.com/a/s/h", "us-east-1", true},
		"https://s3.example.com/shots?region=north":            {"s3.example.com/shots/a/s/h", "north", false},
	} {
		sent := &recorder{}
		b, err := OpenBucket(address, sent)
		if err != nil || b.put(t.Context(), "a/s/h", []byte("x")) != nil {
			t.Fatalf("%s: %v", address, err)
		}
		signature := sent.last.Header.Get("Authorization")
		if !strings.HasSuffix(sent.last.URL.String(), want.url) || !strings.Contains(signature, "/"+want.zone+"/s3/") || b.Contradicts("eu") != want.outsideEU {
			t.Errorf("%s went to %s, signed %s; outside the EU: %v", address, sent.last.URL, signature, b.Contradicts("eu"))
		}
	}
}

func TestABadBucketAddressIsRefused(t *testing.T) {
	setAWS(t, "AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret")
	for _, address := range []string{"s3://shots", "/var/shots", "https://s3.example.com", "https://id:hunter2@s3.example.com/shots", "https://s3.example.com/shots?acl=x", "https:///shots"} {
		_, err := OpenBucket(address, &recorder{})
		if f, ok := errors.AsType[*fault.Error](err); !ok || f.Hint == "" || strings.Contains(f.Message, "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
	setAWS(t)
	if _, err := OpenBucket("https://s3.example.com/shots", &recorder{}); err == nil {
		t.Error("it needs no keys")
	}
}
