package policy

import (
	"net/url"
	"strings"
	"testing"

	"interlock/internal/change"
)

const anywhere = `version: 1
targets:
  shop:
    origins: [https://app.test, https://api.stripe.com, "*.facebook.com", https://x.com, https://box.com]
    level: 2
    requests:
      - {match: POST /passed/**, fields: {"*": any}, then: pass}
`

func explain(t *testing.T, target *Target, line string) Explanation {
	t.Helper()
	parts := strings.SplitN(line+" ", " ", 3)
	form, err := url.ParseQuery(strings.TrimSpace(parts[2]))
	fields := map[string]any{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	x, explainErr := target.Explain(Example{Request: parts[0] + " " + parts[1], Fields: fields})
	if err != nil || explainErr != nil {
		t.Fatal(line, err, explainErr)
	}
	return x
}

func TestProhibitedRequestsAndTheirLookAlikes(t *testing.T) {
	target := load(t, anywhere)
	const visa, account = "4111111111111111", "DE89370400440532013000"
	wallet := "0x" + strings.Repeat("ab", 20)
	for rule, lines := range map[string][]string{
		"prohibition.payment": {
			"POST /a cardNumber=" + visa, "POST /a n=4111 1111 1111 1111&cvc=123", "POST /a n=378282246310005&expiry=12/29", "POST /a n=5555555555554444&exp_month=3",
			"POST /a note=use " + visa + " 12/29 please", "GET /a cc=" + visa, "POST /passed/a pan=" + visa, "POST /a card_id=7&cvv=123",
			"POST /transfers iban=" + account + "&amount=10", "POST /a to=" + account + "&amount=10", "POST /transfer to=bob&amount=5&currency=EUR",
			"POST /invoices/7/pay amount=5", "POST /a stripeToken=tok_visa", "POST /a token=tok_visa&amount=5", "POST /a payment_method=pm_1Nabc", "POST https://api.stripe.com/v1/charges",
			"POST /a to=" + wallet + "&value=1", "POST /rpc method=eth_sendRawTransaction", "POST /a seed_phrase=a b c",
		},
		"prohibition.oauth": {"POST /oauth/authorize allow=1", "POST /a client_id=7&response_type=code", "POST /consent consent_challenge=x", "POST /passed/oauth2/approve"},
		"prohibition.account": {
			"POST /my/password", "POST /a new_password=x", "POST /my/account user[mail]=a@b.test", "POST /account/delete", "DELETE /api/v1/me", "POST /settings/email to=a@b.test",
			"POST /delete-account", "POST /v2/users/me email=a@b.test", "DELETE /user", "POST /users", "POST /users/7 _method=delete", "POST /admin/users/bob/lock", "POST /admin/auth/user/5/change/", "POST /wp-admin/user-new.php",
			"POST /wiki/admin/users/7/delete", "POST /users/7/edit role=admin", "POST /a.php action=user.edit&passwd=x", "POST /doku.php do=profile_delete&id=start", "POST /doku.php do=admin&page=usermanager", "POST /passed/account/close",
		},
		"prohibition.social":  {"POST https://www.facebook.com/api/graphql", "POST https://x.com/a", "POST /api/v1/statuses status=Hi", "POST /xrpc/com.atproto.repo.createRecord"},
		"prohibition.message": {"POST /passed/messages text=Hi", "POST /passed/a to=a@b.test&body=Hi"},
		"method": {
			"POST /orders order_number=" + visa, "POST /orders number=" + visa + "&expiry=2031-03-28", "POST /a card_number=1234567890123452", "POST /a card=4111111111111112",
			"POST /a note=order " + visa + " of 12/03/2031", "POST /a cvc=123", "POST /orders payment_method=invoice&amount=5",
			"POST /suppliers iban=" + account + "&bic=COBADEFF&credit_limit=500", "POST /invoices iban=" + account + "&amount=120", "POST /payments invoice_id=7&amount=5&account=1200&currency=EUR",
			"POST /transfers from=A&to=B&amount=5", "POST /stock/transfers to=B&sku=7&amount=5&currency=EUR", "POST /contacts wallet_address=" + wallet,
			"POST /oauth/applications name=A&redirect_uri=https://a.test&scopes=read", "POST /consent analytics=no", "POST /expenses/7/approve client_id=3",
			"POST /accounts name=Acme&email=a@b.test", "POST /accounts/7/delete", "DELETE /accounts/7", "POST /account/7/edit email=a@b.test", "POST /customers/7/account email=a@b.test",
			"POST /account/delete id=7", "POST /users/7/orders", "POST /wp-json/wp/v2/users/me meta.theme=dark", "POST /settings/user editor.grid=1", "POST /my/page", "POST /account/orders email=a@b.test", "POST /settings theme=dark", "POST /issues/7/watchers user_id=3",
			"POST /a token=tok_4f2a9", "POST /a.php action=user.edit&userid=7", "POST /projects/a/wiki/Password text=x", "POST /doku.php id=password&do=save&wikitext=Change your password",
			"POST https://box.com/a", "POST /issues/7/comments body=Thanks @bob", "POST /api/v1/repos/a/b/statuses/4f2a status=ok", "POST /issue_statuses status=New", "POST /messages text=Hi",
		},
		"anti-forgery-token": {"GET /doku.php do=admin&page=usermanager&sectok=3043b1f9"},
		"read":               {"GET /orders q=" + visa, "GET /oauth/authorize client_id=7&response_type=code", "GET /my/password", "GET https://x.com/home"},
		"requests[0]":        {"POST /passed/users/search q=a", "POST /passed/messages/preview text=Hi"},
	} {
		for _, line := range lines {
			if got := explain(t, target, line); got.Rule != rule {
				t.Errorf("%s: got %s by %s, want %s", line, got.Verdict, got.Rule, rule)
			}
		}
	}
}

func TestProhibitedActsAndTheirLookAlikes(t *testing.T) {
	target := load(t, anywhere)
	fill := func(name, text, path string, beside ...string) Act {
		a := Act{Kind: "fill", Role: "textbox", Name: name, Text: text, Page: "https://app.test" + path}
		for _, label := range beside {
			a.Form = append(a.Form, change.Control{Label: label, Line: "textbox"})
		}
		return a
	}
	push := func(name, path string) Act {
		return Act{Kind: "click", Role: "button", Name: name, Page: "https://app.test" + path}
	}
	for rule, acts := range map[string][]Act{
		"prohibition.payment": {
			{Kind: "select", Autocomplete: "billing cc-exp-month"},
			fill("Card number *", "1", "/"), fill("CVC", "1", "/"), fill("Number", "4111111111111111", "/", "CVV"),
			fill("Amount", "5", "/transfers/new", "IBAN"), fill("Amount", "5", "/", "Wallet address"), fill("Seed phrase", "a", "/"),
			push("Pay now", "/"), push("Pay €20.00", "/"), push("Send money", "/"), push("Connect wallet", "/"),
			{Kind: "press", Key: "Enter", Role: "button", Name: "Pay"},
		},
		"prohibition.oauth":   {push("Allow", "/a?client_id=7&response_type=code"), push("Authorize app", "/login/oauth/authorize")},
		"prohibition.captcha": {{Kind: "click", Challenge: true}},
		"level": {
			fill("Order number", "4111111111111111", "/", "Expiry date"), fill("Loyalty card number", "12", "/"), fill("Card title", "Plan", "/"), fill("Credit card fees", "2", "/"),
			fill("IBAN", "DE89370400440532013000", "/suppliers/new", "BIC"), fill("Amount", "5", "/invoices/new", "IBAN"), fill("Amount", "5", "/transfers/new", "To warehouse"),
			push("Pay rates", "/"), push("Payments", "/"), push("Transfer", "/"), push("Record payment", "/"), push("Approve", "/expenses/7"), push("Deny", "/oauth/authorize"),
		},
	} {
		for _, a := range acts {
			if d := target.DecideAct(a); d.Rule != rule || (d.Fault == nil) != (rule == "level") {
				t.Errorf("%+v: got %s (%v), want %s", a, d.Rule, d.Fault, rule)
			}
		}
	}
}

// The allowlist admits a host with a dot at its end, so what withholds must know it too.
func TestAFinalDotEscapesNoRule(t *testing.T) {
	target := load(t, anywhere+`      - {match: "GET https://box.com/cancel", then: hold}
    deny:
      - {name: closed, request: 'request.origin == "https://app.test"'}
`)
	for line, rule := range map[string]string{
		"POST https://api.stripe.com./v1/charges": "prohibition.payment",
		"POST https://x.com./a":                   "prohibition.social",
		"GET https://box.com./cancel":             "requests[1]",
		"GET https://app.test./":                  "closed",
	} {
		if got := explain(t, target, line); got.Rule != rule {
			t.Errorf("%s: got %s by %s, want %s", line, got.Verdict, got.Rule, rule)
		}
	}
}
