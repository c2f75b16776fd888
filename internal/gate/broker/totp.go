package broker

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
)

// A oneTime makes a TOTP code, and remembers it for as long as a server might accept it.
type oneTime struct {
	key     string
	options totp.ValidateOpts
	code    string
	expires time.Time
}

// minKey is 80 bits in base32. It keeps a stored code from passing for a key.
const minKey = 16

// parseOneTime reads a base32 key or an otpauth: URL. Its errors may quote the key.
func parseOneTime(text string) (*oneTime, error) {
	if !strings.HasPrefix(text, "otpauth:") {
		text = "otpauth://totp/?secret=" + strings.Join(strings.Fields(text), "")
	}
	key, err := otp.NewKeyFromURL(text)
	if err != nil {
		return nil, err
	}
	o := &oneTime{key: key.Secret(), options: totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm()}}
	if key.Type() != "totp" || len(o.key) < minKey || key.Digits() < 6 || key.Digits() > 9 {
		return nil, errors.New("it is not a key for time-based codes of 6 to 9 digits")
	}
	_, err = totp.GenerateCodeCustom(o.key, time.Now(), o.options)
	return o, err
}

// placeholder is shaped like a code, since its field often takes nothing else. It has no leading zero, so it is also a JSON number.
func (o *oneTime) placeholder() string {
	digits := make([]byte, o.options.Digits.Length())
	_, _ = rand.Read(digits) // it never fails
	for i, b := range digits {
		digits[i] = '1' + b%9
	}
	return string(digits)
}

func (o *oneTime) makeCode(now time.Time) (code string, err error) {
	o.code, err = totp.GenerateCodeCustom(o.key, now, o.options)
	o.expires = now.Add(3 * time.Duration(o.options.Period) * time.Second)
	return o.code, err
}

// CodeScrubber returns a scrubber of the one-time codes that have been sent and may still be good.
// It is apart from Scrubber because a few digits also occur by chance, as in scripts.
func (b *Broker) CodeScrubber() *Scrubber {
	b.mu.Lock()
	defer b.mu.Unlock()
	var codes []string
	for _, s := range b.secrets {
		if s.oneTime != nil && time.Now().Before(s.oneTime.expires) {
			codes = append(codes, s.oneTime.code)
		}
	}
	if codes == nil {
		return idleScrubber
	}
	return ScrubberOf(codes...)
}

var idleScrubber = ScrubberOf()
