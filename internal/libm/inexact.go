package libm

import "math"

// BigQuery does not give the nearest float for these functions: its CBRT(27) is 3.0000000000000004.
// So they use the same well-known formulas as C libraries do, in the same order of operations.
// Each float64 conversion rounds a product, so that no processor fuses it with a sum.

// Cbrt refines a polynomial's estimate by one step of Halley's method.
func Cbrt(x float64) float64 {
	if x == 0 || !IsFinite(x) {
		return x
	}
	const rootOfTwo = 1.2599210498948731648
	fraction, twos := math.Frexp(math.Abs(x))
	var root float64
	for _, coefficient := range [...]float64{
		-0.145263899385486377, 0.784932344976639262, -1.83469277483613086, 2.44693122563534430,
		-2.11499494167371287, 1.50819193781584896, 0.354895765043919860,
	} {
		root = float64(root*fraction) + coefficient
	}
	cube := float64(root * root * root)
	factors := [...]float64{1 / float64(rootOfTwo*rootOfTwo), 1 / float64(rootOfTwo), 1, rootOfTwo, rootOfTwo * rootOfTwo}
	root = root * (cube + 2*fraction) / (2*cube + fraction) * factors[2+twos%3]
	return math.Copysign(math.Ldexp(root, twos/3), x)
}

func Log10(x float64) float64 {
	if x <= 0 || !IsFinite(x) {
		return math.Log(x)
	}
	const ofTwoHigh, ofTwoLow = 0x1.34413509f6p-2, 3.69423907715893078616e-13 // log10(2)
	fraction, twos := math.Frexp(x)
	if twos > 0 {
		fraction, twos = fraction*2, twos-1
	}
	return float64(float64(twos)*ofTwoLow) + float64(math.Log10E*Ln(fraction)) + float64(float64(twos)*ofTwoHigh)
}

func Asinh(x float64) float64 {
	if size := math.Abs(x); 2 < size && size <= 1<<28 {
		return math.Copysign(Ln(2*size+1/(math.Sqrt(float64(x*x)+1)+size)), x)
	}
	return math.Asinh(x)
}

func Acosh(x float64) float64 {
	if 2 < x && x < 1<<28 {
		return Ln(2*x - 1/(x+math.Sqrt(float64(x*x)-1)))
	}
	return math.Acosh(x)
}

func Sinh(x float64) float64 {
	size := math.Abs(x)
	switch t := math.Expm1(size); {
	case size < 1:
		return math.Copysign(0.5*(2*t-t*t/(t+1)), x)
	case size < 22:
		return math.Copysign(0.5*(t+t/(t+1)), x)
	default:
		return math.Copysign(halfExp(size), x)
	}
}

func Cosh(x float64) float64 {
	switch size := math.Abs(x); {
	case size < math.Ln2/2:
		t := math.Expm1(size)
		return 1 + t*t/(2*(1+t))
	case size < 22:
		t := Exp(size)
		return 0.5*t + 0.5/t
	default:
		return halfExp(size)
	}
}

// halfExp returns e^x / 2, even where e^x overflows.
func halfExp(x float64) float64 {
	if whole := Exp(x); IsFinite(whole) {
		return whole / 2
	}
	root := Exp(x / 2)
	return root / 2 * root
}

func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size >= 22:
		return math.Copysign(1, x)
	case size >= 1:
		return math.Copysign(1-2/(math.Expm1(2*size)+2), x)
	default:
		t := math.Expm1(-2 * size)
		return math.Copysign(t/(t+2), x)
	}
}
