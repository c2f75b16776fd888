package cli

import (
	"net/url"
	"strings"

	"interlock/internal/core/alert"
	"interlock/internal/fault"
	"interlock/internal/gate/upstream"
	"interlock/internal/report/webhook"
)

// publicAddress returns --public-url, or nil.
func (o *options) publicAddress() (*url.URL, error) {
	if o.publicURL == "" {
		return nil, nil
	}
	public, err := url.Parse(strings.TrimSuffix(o.publicURL, "/"))
	if err != nil || public.Host == "" || public.String() != public.Scheme+"://"+public.Host || public.Scheme != "https" && (public.Scheme != "http" || !o.plainHTTP) {
		return nil, fault.New(fault.InvalidInput, "--public-url is not an https origin").Next("Give one such as https://interlock.example.com, with no path. An http one needs --plain-http.")
	}
	return public, nil
}

// notifier returns what posts to --webhook, or nil.
func (o *options) notifier(network upstream.Network) (alert.Notifier, error) {
	if o.webhook == "" {
		return nil, nil
	}
	if u, err := url.Parse(o.webhook); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || o.webhookSecret == "" {
		return nil, fault.New(fault.InvalidInput, "--webhook needs an http or https URL, and a secret to sign with").Next("Set INTERLOCK_WEBHOOK_SECRET to any long random text.")
	}
	return webhook.Hook{URL: o.webhook, Secret: o.webhookSecret, Client: operatorsClient(network)}.Post, nil
}
