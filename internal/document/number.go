package document

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxPadding is how many zeros CanonicalNumber writes out before it uses an exponent.
const maxPadding = 32

// ParseNumber returns the number that text spells in JSON's grammar, with its digits kept.
func ParseNumber(text string) (Value, bool) {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || !isDigit(digits[0]) || !isDigit(text[len(text)-1]) || !gjson.Valid(text) {
		return Value{}, false
	}
	return Value{kind: Number, text: text}, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// CanonicalNumber returns the one spelling that all JSON numbers of the same
// value share: "5" for 5.0 and for 0.5e1. It never rounds.
func CanonicalNumber(number string) string {
	if number != "-0" && len(number) <= maxPadding && !strings.ContainsAny(number, ".eE") {
		return number
	}
	mantissa, exponentText, scaled := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.ParseInt(exponentText, 10, 32)
	if scaled && err != nil {
		return number
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	sign := mantissa[:len(mantissa)-len(unsigned)]
	whole, fraction, _ := strings.Cut(unsigned, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	shift := int(exponent) - len(fraction) + len(padded) - len(digits)
	switch {
	case digits == "":
		return "0"
	case 0 <= shift && shift <= maxPadding:
		return sign + digits + strings.Repeat("0", shift)
	}
	return sign + digits + "e" + strconv.Itoa(shift)
}
