package signs

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	digitRun = regexp.MustCompile(`\b(\d{13,19}|\d{4}[ .-]\d{6}[ .-]\d{4,5}|\d{4}([ .-]{1,3}\d{4}){3})\b`)
	// Visa, Mastercard, American Express, Diners Club, Discover, JCB, UnionPay, Maestro and Mir, each at its lengths.
	issued = whole(`4\d{12}(\d{3}){0,2}|(5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|220[0-4])\d{12}|3[47]\d{13}|3(0[0-5]|[689]\d)\d{11}|` +
		`(6011|64[4-9]\d|65\d\d|62\d\d|352[89]|35[3-8]\d|5018|5020|5038|5893|6304|6759|676[1-3])\d{12,15}`)

	cardName = anyWord(`card|cc|pan|(credit|debit)card|(card|cc)(number|num|no)|(kredit)?kartennummer|carte|tarjeta|kortin numero`)
	// cardLabel leaves out the numbers of loyalty, identity and SIM cards.
	cardLabels   = load("card-number")
	otherNumbers = load("other-number")
	cardLabel    = regexp.MustCompile(`^(your |enter )?(card (number|no)|name on (the )?card|card ?holder( s)?( name)?)( required)?$|` +
		`\b(credit|debit|payment|bank) card( (number|no)\b|$)|\bcard (expir\w+|security code|verification)\b|^(cvc|cvv)( 2)?( (code|cvc|cvv|number|required))?$`)
	securityCodeName = anyWord(`cvc|cvv|csc|cvn|(card )?security code|card (code|verification)`)
	securityCode     = whole(`\d{3,4}`)
	expiryName       = anyWord(`exp|expiry|expires|expiration|exp(date|month)|valid (thru|until)|mm yy`)
	// A card expires in a month. A quotation or a batch expires on a day.
	expiry        = whole(`(0?[1-9]|1[0-2]) ?[/-] ?(20)?\d\d|(0[1-9]|1[0-2])\d\d|20\d\d-(0[1-9]|1[0-2])`)
	slashedExpiry = whole(`(0[1-9]|1[0-2]) ?/ ?(20)?[2-4]\d`)
	month         = whole(`0?[1-9]|1[0-2]`)
	year          = whole(`(20)?[2-4]\d`)
	fourDigits    = whole(`\d{4}`)
	asPrinted     = whole(`\d{4}[ .-]\d{6}[ .-]\d{4,5}|\d{4}([ .-]{1,3}\d{4}){3}`)
	grouping      = strings.NewReplacer(" ", "", "-", "", ".", "")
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
		} else if c != ' ' && c != '-' && c != '.' {
			digits = 0
		}
	}
	if digits < shortest {
		return -1
	}
	for _, at := range digitRun.FindAllStringIndex(text, -1) {
		if number := grouping.Replace(text[at[0]:at[1]]); passesLuhn(number) && issued.MatchString(number) {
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

func (f wordedField) isOtherNumber() bool {
	return !f.called(cardName) && (otherNumbers.in(f.name) || otherNumbers.in(f.label))
}

// CarriesCard needs more than the number, since one in ten of all long numbers passes Luhn's check:
// a name for cards, the way that cards print it, or the rest of a card beside it.
func (w Request) CarriesCard() bool {
	hasNumber, unexplained := false, w.hasSplitNumber()
	for _, f := range w.fields {
		value := plainDigits(f.value)
		end := cardIn(value)
		if end < 0 {
			continue
		}
		if f.called(cardName) || cardLabels.is(f.label) || restOfTheCard.MatchString(value[end:min(len(value), end+60)]) || !f.isOtherNumber() && asPrinted.MatchString(value) {
			return true
		}
		hasNumber, unexplained = true, unexplained || !f.isOtherNumber()
	}
	if unexplained && (w.hasValue(slashedExpiry) || w.hasValue(securityCode) && w.hasExpiryValues()) {
		return true
	}
	if hasNumber || unexplained {
		return w.holds(securityCodeName, securityCode) || w.holds(expiryName, expiry) || w.has(expiryMonth)
	}
	// A stored or encrypted card still asks for its code.
	return w.holds(securityCodeName, securityCode) && w.has(cardName)
}

func (w Request) hasValue(test wordTest) bool {
	return slices.ContainsFunc(w.fields, func(f wordedField) bool { return len(f.value) < 30 && test.MatchString(plainDigits(f.value)) })
}

// hasExpiryValues reports whether one field holds a month and a year, or two in a row do.
func (w Request) hasExpiryValues() bool {
	for i := 1; i < len(w.fields); i++ {
		a, b := w.fields[i-1].value, w.fields[i].value
		if len(a)+len(b) < 8 && (month.MatchString(a) && year.MatchString(b) || year.MatchString(a) && month.MatchString(b)) {
			return true
		}
	}
	return w.hasValue(expiry)
}

// hasSplitNumber reports whether four fields in a row hold a card's number between them.
func (w Request) hasSplitNumber() bool {
	number := ""
	for _, f := range w.fields {
		if len(f.value) != 4 || !fourDigits.MatchString(f.value) {
			number = ""
		} else if number += f.value; len(number) >= 16 && cardIn(number[len(number)-16:]) >= 0 {
			return true
		}
	}
	return false
}

// plainDigits turns the digits, spaces and dashes of other scripts and keyboards into ordinary ones.
func plainDigits(text string) string {
	if len(text) > maxWorded {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Dash, r) {
			return '-'
		} else if !unicode.IsDigit(r) {
			return r
		}
		zero := r // each script's digits stand in a row, from its zero
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, norm.NFKC.String(text))
}

// MaskCards hides all but the last four digits of what may be card numbers, unless the field's name says what else they are.
func MaskCards(f Field) string {
	if cardIn(plainDigits(f.Value)) < 0 || (wordedField{name: words(f.Name), label: words(f.Label)}).isOtherNumber() {
		return f.Value
	}
	return digitRun.ReplaceAllStringFunc(plainDigits(f.Value), func(number string) string {
		if cardIn(number) < 0 {
			return number
		}
		return "•••• " + number[len(number)-4:]
	})
}

func (a Input) entersCard() bool {
	name, text := words(a.Label), plainDigits(strings.TrimSpace(a.Text))
	if slices.ContainsFunc(strings.Fields(strings.ToLower(a.Autocomplete)), func(token string) bool { return strings.HasPrefix(token, "cc-") }) ||
		cardLabel.MatchString(name) || cardLabels.is(name) {
		return true
	}
	if cardIn(text) >= 0 {
		w := a.form()
		return w.has(securityCodeName) || w.CarriesCard()
	}
	return (expiry.MatchString(text) || securityCode.MatchString(text)) && a.form().CarriesCard()
}

// HasCardNumber reports whether a text has a number that could be a card's.
func HasCardNumber(text string) bool { return cardIn(plainDigits(text)) >= 0 }
