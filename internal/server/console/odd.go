package console

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// fewestToCompare is how many values it takes for one of them to stand out.
const fewestToCompare = 4

// oddOnes says of each value in a column how it differs from the rest, if it does. It only draws the eye, and decides nothing.
func oddOnes(values []string) []string {
	odd := make([]string, len(values))
	if len(values) < fewestToCompare {
		return odd
	}
	var numbers, lengths []float64
	for _, value := range values {
		if n, isNumber := numberIn(value); isNumber {
			numbers = append(numbers, n)
		}
		lengths = append(lengths, float64(utf8.RuneCountInString(value)))
	}
	usualValue, usualKind, usualHost := usual(values, strings.TrimSpace), usual(values, kindOf), usual(values, hostIn)
	usualNumber, usualLength := median(numbers), median(slices.Clone(lengths))
	for i, value := range values {
		n, isNumber := numberIn(value)
		isNumber = isNumber && usualKind == "a number" && usualNumber != 0
		switch {
		case usualKind != "" && kindOf(value) != usualKind:
			odd[i] = "most are " + usualKind
		case isNumber && n/usualNumber < 0:
			odd[i] = "most have the other sign"
		case isNumber && n/usualNumber >= 8:
			odd[i] = "far larger than most"
		case isNumber && n/usualNumber <= 1.0/8:
			odd[i] = "far smaller than most"
		case usualHost != "" && hostIn(value) != usualHost:
			odd[i] = "most are at " + usualHost
		case usualValue != "" && strings.TrimSpace(value) != usualValue:
			odd[i] = "unlike most"
		case lengths[i] > 3*usualLength+20:
			odd[i] = "far longer than most"
		}
	}
	return odd
}

// usual returns the feature that three values in four share, or "".
func usual(values []string, feature func(string) string) string {
	counts := map[string]int{}
	for _, value := range values {
		f := feature(value)
		if counts[f]++; counts[f]*4 >= len(values)*3 {
			return f
		}
	}
	return ""
}

func median(all []float64) float64 {
	if slices.Sort(all); all == nil {
		return 0
	}
	return all[len(all)/2]
}

var (
	datePattern = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b`)
	hostPattern = regexp.MustCompile(`^(?:[^@\s]+@|https?://)([^\s/]+)\S*$`)
	// A number's last separator marks its fraction, unless three digits follow it.
	numberPattern = regexp.MustCompile(`^\p{Sc}?\s?([-−]?)\p{Sc}?(\d[\d.,'\p{Zs}]*?)(?:[.,](\d\d?|\d{4,}))?\s?(?:\p{Sc}|%|[A-Z]{3})?$`)
	notDigits     = regexp.MustCompile(`\D`)
)

func numberIn(text string) (float64, bool) {
	parts := numberPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(notDigits.ReplaceAllString(parts[2], "")+"."+cmp.Or(parts[3], "0"), 64)
	if parts[1] != "" {
		n = math.Copysign(n, -1)
	}
	return n, err == nil
}

func hostIn(text string) string {
	if parts := hostPattern.FindStringSubmatch(text); parts != nil {
		return strings.ToLower(parts[1])
	}
	return ""
}

func kindOf(text string) string {
	switch _, isNumber := numberIn(text); {
	case strings.TrimSpace(text) == "":
		return "empty"
	case datePattern.MatchString(text):
		return "a date"
	case isNumber:
		return "a number"
	case hostIn(text) != "":
		return "an address"
	}
	return "text"
}
