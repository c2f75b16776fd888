package policy

import (
	"regexp"
	"slices"
	"strings"
)

var (
	digitRun = regexp.MustCompile(`\b(\d{13,19}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{4}([ -]\d{4}){3})\b`)
	// Visa, Mastercard, American Express, Diners Club, Discover, JCB, UnionPay, Maestro and Mir, each at its lengths.
	issued = whole(`4\d{12}(\d{3}){0,2}|(5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|220[0-4])\d{12}|3[47]\d{13}|3(0[0-5]|[689]\d)\d{11}|` +
		`(6011|64[4-9]\d|65\d\d|62\d\d|352[89]|35[3-8]\d|5018|5020|5038|5893|6304|6759|676[1-3])\d{12,15}`)

	cardName = anyWord(`card|cc|pan|(credit|debit)card|(card|cc)(number|num|no)|(kredit)?kartennummer|carte|tarjeta|kortin numero`)
	// cardLabel leaves out the numbers of loyalty, identity and SIM cards.
	cardLabel = regexp.MustCompile(`^(your |enter )?(card (number|no)|name on (the )?card|card ?holder( s)?( name)?|kartennummer|numéro de carte|número de (la )?tarjeta)( required)?$|` +
		`\b(credit|debit|payment|bank) card( (number|no)\b|$)|kreditkartennummer|\bcard (expir\w+|security code|verification)\b|^(cvc|cvv)( 2)?( (code|cvc|cvv|number|required))?$`)
	securityCodeName = anyWord(`cvc|cvv|csc|cvn|(card )?security code|card (code|verification)`)
	securityCode     = whole(`\d{3,4}`)
	expiryName       = anyWord(`exp|expiry|expires|expiration|exp(date|month)|valid (thru|until)|mm yy`)
	// A card expires in a month. A quotation or a batch expires on a day.
	expiry        = whole(`(0?[1-9]|1[0-2]) ?[/-] ?(20)?\d\d|(0[1-9]|1[0-2])\d\d|20\d\d-(0[1-9]|1[0-2])`)
	expiryMonth   = anyWord(`exp(iry|iration)? ?(month|mm)`)
	restOfTheCard = regexp.MustCompile(`(?i)^[^/]{0,30}?(\b(0[1-9]|1[0-2]) ?/ ?(20)?\d\d([^/\d]|$)|\b(cvc|cvv)\W{0,3}\d{3})`)
)

// cardIn returns where the first payment card number in the text ends, or -1.
func cardIn(text string) int {
	const shortest = 13
	digits := 0
	for i := 0; i < len(text) && digits < shortest; i++ { // far cheaper than the pattern, and nearly all text fails it
		if c := text[i]; c >= '0' && c <= '9' {
			digits++
		} else if c != ' ' && c != '-' {
			digits = 0
		}
	}
	if digits < shortest {
		return -1
	}
	for _, at := range digitRun.FindAllStringIndex(text, -1) {
		if number := strings.ReplaceAll(strings.ReplaceAll(text[at[0]:at[1]], " ", ""), "-", ""); passesLuhn(number) && issued.MatchString(number) {
			return at[1]
		}
	}
	return -1
}

func passesLuhn(number string) bool {
	sum := 0
	for i := range len(number) {
		digit := int(number[len(number)-1-i]-'0') * (1 + i%2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

// carriesCard needs more than the number, since one in ten of all long numbers passes Luhn's check.
func (w wording) carriesCard() bool {
	hasNumber := false
	for _, f := range w.fields {
		end := cardIn(f.value)
		if end >= 0 && (f.called(cardName) || restOfTheCard.MatchString(f.value[end:min(len(f.value), end+60)])) {
			return true
		}
		hasNumber = hasNumber || end >= 0
	}
	if hasNumber {
		return w.holds(securityCodeName, securityCode) || w.holds(expiryName, expiry) || w.has(expiryMonth)
	}
	// A stored or encrypted card still asks for its code.
	return w.holds(securityCodeName, securityCode) && w.has(cardName)
}

func (a Act) entersCard() bool {
	name := words(a.Name)
	if slices.ContainsFunc(strings.Fields(strings.ToLower(a.Autocomplete)), func(token string) bool { return strings.HasPrefix(token, "cc-") }) || cardLabel.MatchString(name) {
		return true
	}
	if cardIn(a.Text) < 0 {
		return false
	}
	w := a.formWording()
	return w.has(securityCodeName) || w.carriesCard()
}
