// Package webhook tells a chat room, or any other receiver, that a person is needed.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"interlock/internal/core/alert"
	"interlock/internal/lib/pulse"
)

// A Hook posts signed messages to one address.
type Hook struct {
	URL, Secret string
	Client      *http.Client
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

const (
	// patience is how long a message is tried for, and longestPause the most between two tries unless the receiver asks for more.
	patience, longestPause = time.Hour, time.Minute
	// maxText is the length that Slack advises, in characters.
	maxText = 4000
	// never is a wait that ends the tries.
	never = patience + 1
)

// Post delivers an alert, trying again for an hour and never sooner than the receiver asks. It is signed as Standard Webhooks has it.
func (h Hook) Post(ctx context.Context, a alert.Alert) error {
	text := slackEscapes.Replace("Interlock: " + a.Text + ": " + a.URL)
	for line := range strings.Lines(a.Details) {
		if line = slackEscapes.Replace(line); len(text)+len(line) <= maxText {
			text += line
		}
	}
	body, _ := json.Marshal(struct { // plain data
		Text string `json:"text"`
		alert.Alert
	}{text, a})
	id, deadline := "msg_"+rand.Text(), time.Now().Add(patience)
	for pause := time.Second; ; pause = min(5*pause, longestPause) {
		asked, err := h.try(ctx, id, body)
		if wait := max(pause, asked); err == nil || wait > time.Until(deadline) || !pulse.Sleep(ctx, wait) {
			return err
		}
	}
}

// retryAfter reads that header, which is a number of seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

func (h Hook) try(ctx context.Context, id string, body []byte) (wait time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL, bytes.NewReader(body))
	if err != nil {
		return never, errors.New("--webhook is not a URL")
	}
	key, now := []byte(h.Secret), strconv.FormatInt(time.Now().Unix(), 10)
	if encoded, isEncoded := strings.CutPrefix(h.Secret, "whsec_"); isEncoded {
		if key, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return never, errors.New("--webhook-secret starts with whsec_, but is not base64")
		}
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + now + "." + string(body)))
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "Webhook-Id": {id}, "Webhook-Timestamp": {now},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	response, err := h.Client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // the address is itself a secret at Slack
		return 0, failure.Err
	}
	defer func() { _ = response.Body.Close() }()
	status := response.StatusCode
	if status < http.StatusMultipleChoices {
		return 0, nil
	}
	said, _ := io.ReadAll(io.LimitReader(response.Body, 80)) // Slack names the cause there
	err = fmt.Errorf("the webhook answered %d %q", status, bytes.TrimSpace(said))
	if status < http.StatusInternalServerError && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout {
		return never, err
	}
	return retryAfter(response.Header.Get("Retry-After")), err
}
