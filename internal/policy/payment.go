package policy

import (
	"regexp"
	"slices"

	"interlock/internal/change"
	"interlock/internal/wire"
)

var (
	activatingKey = regexp.MustCompile(`(?i)(^|\+)(enter|return|space| )$`)
	payCommand    = regexp.MustCompile(`(?i)^\W*((confirm (and|&) )?pay( now| securely| (with|by|via) (card|credit|debit|bank|paypal|apple|google|crypto).*|( now)?\W+(eur|usd|gbp)? ?\d.*)?|` +
		`(buy|check ?out|donate) with (paypal|apple pay|google pay|g pay)|apple pay|google pay|(send|transfer|wire|withdraw) (money|funds)|` +
		`(send|make|authori[sz]e) (a )?payment|connect (a |your )?wallet|jetzt (be)?zahlen|payer maintenant|pagar ahora)\W*$`)

	amountName = anyWord(`amount|amt|sum|betrag|montant|importe|summa`)
	amount     = regexp.MustCompile(`^\D{0,4}[\d., ]*[1-9]`)
	bankName   = anyWord(`iban|routing (number|no)|sort code|(to|destination|target|recipient|beneficiary|payee|creditor|bank) (account|acct)`)
	iban       = regexp.MustCompile(`^(?i)[a-z]{2}\d\d( ?[a-z\d]{4}){2,7}( ?[a-z\d]{1,3})?$`)
	payeeName  = anyWord(`to|recipient|beneficiary|payee|destination|account`)
	currency   = anyWord(`currency|ccy`)

	transferCommand = oneOf(`(bank|wire|money|sepa|funds?|credit)?transfers?|transfer(money|funds)|(send|make)(money|payment)|pay|payments?|payouts?|wires?|sepa|remittances?|withdraw(als?)?`)
	chargeCommand   = oneOf(`paynow|sendmoney|transfer(money|funds)|paymentintents|ethsend(raw)?transaction|send(raw)?transaction|sendtoaddress`)
	payPath         = oneOf(`pay|payouts?`)
	// A record that names an account and a sum, such as an invoice, moves nothing.
	bookkeeping = anyWord(`(invoice|bill|supplier|vendor|customer|employee|expense|claim|contract|order|journal|ledger|budget|mandate)s?`)
	goods       = anyWord(`sku|(item|product|article|warehouse|stock|inventory|bin|location)s?`)

	tokenName    = anyWord(`stripe token|payment (method )?(nonce|token)|(apple|google) ?pay (token|data|payload)|encrypted card number`)
	sourceName   = anyWord(`payment method|source|token`)
	gatewayToken = regexp.MustCompile(`^(pm|tok|src)_[A-Za-z\d_]{4,}$`)

	walletSecret  = anyWord(`seed phrase|secret recovery phrase|wallet (seed|mnemonic|private key)`)
	walletName    = anyWord(`wallet|(btc|eth|bitcoin|ethereum|crypto|withdrawal) address`)
	walletAddress = whole(`0x[\da-fA-F]{40}|bc1[a-z\d]{25,60}|[13][a-km-zA-HJ-NP-Z1-9]{25,34}`)
	addressName   = anyWord(`to|address|recipient|destination|wallet`)
	valueName     = anyWord(`value`)
)

var paymentServices = []string{"api.stripe.com", "checkout.stripe.com", "paypal.com", "pay.google.com", "braintreegateway.com", "braintree-api.com", "adyenpayments.com", "venmo.com", "cash.app"}

// movesMoney reports whether a write is a charge, a transfer or a wallet's payment.
func (w wording) movesMoney() bool {
	if w.isAt(paymentServices...) || w.says(chargeCommand) || w.has(tokenName) || w.holds(sourceName, gatewayToken) || w.has(walletSecret) {
		return true
	}
	hasAmount := w.holds(amountName, amount)
	if w.holds(addressName, walletAddress) && (hasAmount || w.has(valueName)) {
		return true
	}
	if !hasAmount {
		return false
	}
	toBank := w.has(bankName) || w.holds(payeeName, iban)
	if w.says(transferCommand) {
		return toBank || w.endsIn(payPath) || w.has(walletName) || w.has(payeeName) && w.has(currency) && !w.has(goods) && !w.says(goods) && !w.has(bookkeeping)
	}
	return toBank && !w.says(bookkeeping) && !w.has(bookkeeping)
}

func (a Act) entersPayment() bool {
	name := words(a.Name)
	if a.entersCard() || walletSecret.MatchString(name) {
		return true
	}
	if !amountName.MatchString(name) && !bankName.MatchString(name) && !walletName.MatchString(name) {
		return false
	}
	w := a.formWording()
	return w.has(amountName) && (w.has(walletName) || w.has(bankName) && w.says(transferCommand))
}

// formWording is the page and its form as they would be with the action's text in. Unlike a request's, it has the empty fields too.
func (a Act) formWording() wording {
	page, _ := wire.ParseURL(a.Page) // a blank page has no path
	w := wordingOf(change.Change{Path: page.Path})
	w.fields = []wordedField{{label: words(a.Name), value: a.Text}}
	for _, control := range slices.DeleteFunc(slices.Clone(a.Form), func(c change.Control) bool { return c.Line == "" }) {
		w.fields = append(w.fields, wordedField{label: words(control.Label), value: control.Value})
	}
	return w
}
