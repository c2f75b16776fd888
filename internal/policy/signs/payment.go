package signs

import (
	"regexp"
)

var (
	payWords   = load("pay")
	payCommand = regexp.MustCompile(`(?i)^\W*((confirm (and|&) )?pay( now| securely| (with|by|via) (card|credit|debit|bank|paypal|apple|google|crypto).*|( now)?\W+(eur|usd|gbp)? ?\d.*)?|` +
		`(buy|check ?out|donate) with (paypal|apple pay|google pay|g pay)|apple pay|google pay|(send|transfer|wire|withdraw) (money|funds)|` +
		`(send|make|authori[sz]e) (a )?payment|connect (a |your )?wallet)\W*$`)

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
	methodName   = anyWord(`payment (method|source)|card`)
	sourceName   = anyWord(`source|token`)
	gatewayToken = regexp.MustCompile(`^(pm|tok|src)_[A-Za-z\d_]{4,}$`)

	walletSecret  = anyWord(`seed phrase|secret recovery phrase|wallet (seed|mnemonic|private key)`)
	walletName    = anyWord(`wallet|(btc|eth|bitcoin|ethereum|crypto|withdrawal) address`)
	walletAddress = whole(`0x[\da-fA-F]{40}|bc1[a-z\d]{25,60}|[13][a-km-zA-HJ-NP-Z1-9]{25,34}`)
	addressName   = anyWord(`to|address|recipient|destination|wallet`)
	valueName     = anyWord(`value`)
)

var paymentServices = []string{"api.stripe.com", "checkout.stripe.com", "paypal.com", "pay.google.com", "braintreegateway.com", "braintree-api.com", "adyenpayments.com", "venmo.com", "cash.app"}

// MovesMoney reports whether a write is a charge, a transfer or a wallet's payment.
func (w Request) MovesMoney() bool {
	if w.isAt(paymentServices...) || w.says(chargeCommand) || w.has(tokenName) || w.holds(methodName, gatewayToken) || w.has(walletSecret) {
		return true
	}
	hasAmount := w.holds(amountName, amount)
	if w.holds(addressName, walletAddress) && (hasAmount || w.has(valueName)) {
		return true
	}
	if !hasAmount {
		return false
	}
	if w.holds(sourceName, gatewayToken) { // any app may spell its own tokens so
		return true
	}
	toBank := w.has(bankName) || w.holds(payeeName, iban)
	if w.says(transferCommand) {
		return toBank || w.endsIn(payPath) || w.has(walletName) || w.has(payeeName) && w.has(currency) && !w.has(goods) && !w.says(goods) && !w.has(bookkeeping)
	}
	return toBank && !w.says(bookkeeping) && !w.has(bookkeeping)
}

// IsPayButton reports whether a button of this name pays.
func IsPayButton(name string) bool { return payCommand.MatchString(name) || payWords.is(words(name)) }

// EntersPayment reports whether the input is part of a card, a transfer or a wallet.
func (a Input) EntersPayment() bool {
	name := words(a.Label)
	if a.entersCard() || walletSecret.MatchString(name) {
		return true
	}
	if !amountName.MatchString(name) && !bankName.MatchString(name) && !walletName.MatchString(name) {
		return false
	}
	w := a.form()
	return w.has(amountName) && (w.has(walletName) || w.has(bankName) && w.says(transferCommand))
}
