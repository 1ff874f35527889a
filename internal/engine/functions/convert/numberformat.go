package convert

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/sql/sqlerr"
	"github.com/bqproof/bqproof/internal/sql/value"
)

// numberModel is the format of CAST(number AS STRING FORMAT ...).
type numberModel struct {
	compact   bool   // FM
	blankZero bool   // B
	currency  string // as printed
	sign      string // S, MI, PR or none
	signFirst bool
	whole     string // of 0, 9 and commas, or of 0, X and x
	point     string // as printed, which for V is nothing
	scale     int
	exponent  string // E, e or none
	roman     string // RN as written, or none
}

var (
	// modelFlags may stand anywhere in a model.
	modelFlags   = lazy.Regexp(`(?i)FM|[$CLB]`)
	modelGrammar = lazy.Regexp(`^(?i:(S)?(?:(0*X[0X]*)|([09][09,G]*)?(?:([.DV])([09]*))?(EEEE)?)(S|MI|PR)?|(RN))$`)
)

func parseNumberModel(format string) (m numberModel, err error) {
	if strings.HasPrefix(strings.ToUpper(format), "TM") {
		return m, sqlerr.Unsupportedf("the numeric format element TM")
	}
	repeated := false
	for _, flag := range modelFlags().FindAllString(format, -1) {
		switch strings.ToUpper(flag) {
		case "FM":
			repeated, m.compact = repeated || m.compact, true
		case "B":
			repeated, m.blankZero = repeated || m.blankZero, true
		default:
			repeated = repeated || m.currency != ""
			m.currency = strings.NewReplacer("C", "USD", "c", "usd", "L", "$", "l", "$").Replace(flag)
		}
	}
	parts := modelGrammar().FindStringSubmatch(modelFlags().ReplaceAllString(format, ""))
	if parts == nil || repeated {
		return m, fmt.Errorf("Error in format string: an element of '%s' is invalid, repeated or out of place", format)
	}
	front, hex, whole, point, fraction, exponent, back := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]
	m.sign, m.signFirst, m.scale, m.roman = strings.ToUpper(front+back), front != "", len(fraction), parts[8]
	m.whole, m.exponent = hex+strings.ReplaceAll(strings.ToUpper(whole), "G", ","), exponent[:min(1, len(exponent))]
	if point != "" && !strings.EqualFold(point, "V") {
		m.point = "."
	}
	switch {
	case front != "" && back != "":
		err = errors.New("There can be at most one of 'S', 'MI', or 'PR'")
	case exponent != "" && strings.Contains(m.whole, ","):
		err = errors.New("',' or 'G' cannot appear together with 'EEEE'")
	case hex+m.roman != "" && (m.currency != "" || m.blankZero):
		err = errors.New("'X' or 'RN' cannot appear together with a currency or 'B'")
	case m.whole+fraction+m.roman == "":
		err = errors.New("Format string must contain at least one of 'X', '0' or '9'")
	case len(hex) > 16:
		err = errors.New("Max number of 'X' is 16")
	case m.scale > 10_000:
		err = errors.New("Format string too long")
	default:
		return m, nil
	}
	return m, fmt.Errorf("Error in format string: %w", err)
}

func formatNumber(v value.Value, format string) (string, error) {
	m, err := parseNumberModel(format)
	var text string
	switch {
	case err != nil:
		return "", err
	case m.roman != "":
		text, err = m.romanNumeral(v)
	case strings.ContainsAny(m.whole, "Xx"):
		text = m.hexadecimal(v)
	case !isFinite(v):
		text = m.nonFinite(v.Float64())
	default:
		text = m.decimal(v)
	}
	if m.compact {
		text = strings.TrimSpace(text)
	}
	return text, err
}

// signed puts the sign and the currency around a number, and pads the whole by the unused places.
func (m numberModel) signed(number string, negative bool, unused int) string {
	pick := func(minus, plus string) string {
		if negative {
			return minus
		}
		return plus
	}
	var prefix, suffix string
	switch {
	case m.signFirst:
		prefix = pick("-", "+")
	case m.sign == "S":
		suffix = pick("-", "+")
	case m.sign == "MI":
		suffix = pick("-", " ")
	case m.sign == "PR":
		prefix, suffix = pick("<", " "), pick(">", " ")
	default:
		prefix = pick("-", " ")
	}
	return strings.Repeat(" ", unused) + prefix + m.currency + number + suffix
}

// fill writes digits into places from the right, with zeros as far as the first 0, and with # if they do not fit.
func fill(places, digits string) (text string, overflow bool) {
	overflow = len(digits) > len(places)-strings.Count(places, ",")
	filled, i := []byte(places), len(places)
	for firstZero := strings.IndexByte(places+"0", '0'); i > 0 && (digits != "" || i > firstZero); i-- {
		if places[i-1] == ',' {
			continue
		}
		filled[i-1] = '0'
		if digits != "" {
			filled[i-1], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
		if overflow {
			filled[i-1] = '#'
		}
	}
	return string(filled[i:]), overflow
}

// digitsOf rounds a number to the model's scale, in its notation. A whole part of zero is empty.
func (m numberModel) digitsOf(v value.Value) (whole, fraction, exponent string) {
	d, mode, power := new(apd.Decimal).Abs(exactly(v)), apd.RoundHalfUp, int32(0)
	if v.Kind() == value.Float64 {
		mode = apd.RoundHalfEven
	}
	if m.exponent != "" && !d.IsZero() {
		power = int32(d.NumDigits()) + d.Exponent - 1
		d.Exponent -= power
	}
	d = value.RoundDecimal(d, int32(m.scale), mode)
	if m.exponent != "" {
		if d.NumDigits() > int64(m.scale)+1 { // Rounding carried to 10.
			d.Coeff.Set(value.PowerOfTen(int32(m.scale)))
			power++
		}
		exponent = fmt.Sprintf("%s%+03d", m.exponent, power)
	}
	whole, fraction, _ = strings.Cut(d.Text('f'), ".")
	if m.compact {
		fraction = strings.TrimRight(fraction, "0")
	}
	return strings.TrimLeft(whole, "0"), fraction, exponent
}

func (m numberModel) decimal(v value.Value) string {
	whole, fraction, exponent := m.digitsOf(v)
	blank := m.blankZero && whole == ""
	if m.exponent != "" {
		m.whole = m.whole[max(0, len(m.whole)-1):]
	}
	if whole == "" && m.whole != "" && (m.exponent != "" || fraction == "") {
		whole = "0"
	}
	whole, overflow := fill(m.whole, whole)
	if overflow {
		fraction, exponent = strings.Repeat("#", m.scale), strings.Repeat("####", len(m.exponent))
	}
	text := m.signed(whole+m.point+fraction+exponent, v.AsFloat64() < 0, len(m.whole)-len(whole))
	if blank {
		return strings.Repeat(" ", len(text))
	}
	return text
}

func (m numberModel) nonFinite(f float64) string {
	word := "INF"
	if math.IsNaN(f) {
		word = "NAN"
	}
	var text string
	switch {
	case m.exponent != "":
		text = m.signed(word, f < 0, min(1, len(m.whole))+len(m.point)+m.scale+1)
	case len(m.whole) < len(word):
		whole, _ := fill(m.whole, word)
		text = m.signed(whole+m.point+strings.Repeat("#", m.scale), f < 0, 0)
	case m.compact:
		text = m.signed(word, f < 0, 0)
	default:
		text = m.signed(word+strings.Repeat(" ", len(m.point)+m.scale), f < 0, len(m.whole)-len(word))
	}
	if math.IsNaN(f) {
		return strings.ReplaceAll(text, "+", " ")
	}
	return text
}

func (m numberModel) hexadecimal(v value.Value) string {
	digits := strings.Repeat("0", len(m.whole)+1) // Overflows.
	if isFinite(v) {
		digits = value.RoundDecimal(exactly(v), 0, apd.RoundHalfUp).Coeff.Text(16)
	}
	filled, _ := fill(m.whole, digits)
	text, unused := []byte(filled), len(m.whole)-len(filled)
	for i := range text {
		// A 0 takes the case of the next X.
		if !strings.HasPrefix(strings.TrimLeft(m.whole[unused+i:], "0"), "x") {
			text[i] = strings.ToUpper(filled[i : i+1])[0]
		}
	}
	return m.signed(string(text), v.AsFloat64() < 0, unused)
}

func (m numberModel) romanNumeral(v value.Value) (string, error) {
	n, err := toInt64(v)
	if err != nil || n.Int64() < 1 || n.Int64() > 3999 {
		return "", sqlerr.Unsupportedf("the format element RN for a number outside 1 to 3999")
	}
	var numeral string
	decimal := strconv.FormatInt(n.Int64(), 10)
	for i, digit := range decimal {
		symbols := "IVXLCDM"[2*(len(decimal)-1-i):] // One, five and ten of this place.
		for _, symbol := range [...]string{"", "0", "00", "000", "01", "1", "10", "100", "1000", "02"}[digit-'0'] {
			numeral += string(symbols[symbol-'0'])
		}
	}
	if m.roman[0] == 'r' {
		numeral = strings.ToLower(numeral)
	}
	return fmt.Sprintf("%15s", numeral), nil
}
