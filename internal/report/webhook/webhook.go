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

// longestWait is the most that a receiver can put a message off by. Past that it is given up.
const longestWait = time.Hour

// Post delivers an alert, with two more tries, none sooner than the receiver asks. It is signed as Standard Webhooks has it.
func (h Hook) Post(ctx context.Context, a alert.Alert) (err error) {
	body, _ := json.Marshal(struct { // plain data
		Text string `json:"text"`
		alert.Alert
	}{slackEscapes.Replace("Interlock: " + a.Text + ": " + a.URL), a})
	id := "msg_" + rand.Text()
	var asked time.Duration
	for _, wait := range []time.Duration{0, time.Second, 5 * time.Second} {
		if !pulse.Sleep(ctx, max(wait, asked)) {
			return ctx.Err()
		}
		if asked, err = h.try(ctx, id, body); err == nil || asked > longestWait {
			break
		}
	}
	return err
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
		return 0, errors.New("--webhook is not a URL")
	}
	key, now := []byte(h.Secret), strconv.FormatInt(time.Now().Unix(), 10)
	if encoded, isEncoded := strings.CutPrefix(h.Secret, "whsec_"); isEncoded {
		if key, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return 0, errors.New("--webhook-secret starts with whsec_, but is not base64")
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
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return retryAfter(response.Header.Get("Retry-After")), fmt.Errorf("the webhook answered %d", response.StatusCode)
	}
	return 0, nil
}
