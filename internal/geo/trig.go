package geo

import (
	"math"

	"github.com/golang/geo/r2"
	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"
)

// BigQuery prints coordinates to 15 digits, which shows the last bits of its sines. Those of package math are
// often one bit off, so the functions here round correctly, as BigQuery's nearly always do.

// Position is a longitude X and a latitude Y, in degrees.
type Position = r2.Point

const radiansPerDegree, degreesPerRadian = float64(math.Pi) / 180, 180 / float64(math.Pi)

func toPoint(at Position) s2.Point {
	sinLng, cosLng := sincos(math.Remainder(at.X, 360) * radiansPerDegree)
	sinLat, cosLat := sincos(at.Y * radiansPerDegree)
	return s2.Point{Vector: r3.Vector{X: cosLng.high * cosLat.high, Y: sinLng.high * cosLat.high, Z: sinLat.high}}
}

func toPosition(p s2.Point) Position {
	// Adding zero turns -0 into 0.
	lng, lat := atan2(p.Y+0, p.X+0), atan2(p.Z+0, math.Sqrt(float64(p.X*p.X)+float64(p.Y*p.Y)))
	return Position{X: lng * degreesPerRadian, Y: lat * degreesPerRadian}
}

// twofold is a number with twice the digits of a float64: the sum of its parts.
type twofold struct{ high, low float64 }

func exactSum(a, b float64) twofold {
	sum := a + b
	part := sum - a
	return twofold{sum, (a - (sum - part)) + (b - part)}
}

func (a twofold) plus(b twofold) twofold {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+(a.low+b.low))
}

func (a twofold) times(b twofold) twofold {
	product := float64(a.high * b.high) // the conversion forbids fusing
	return exactSum(product, math.FMA(a.high, b.high, -product)+(a.high*b.low+a.low*b.high))
}

func (a twofold) over(b float64) twofold {
	quotient := a.high / b
	return exactSum(quotient, (math.FMA(-quotient, b, a.high)+a.low)/b)
}

func (a twofold) negated() twofold { return twofold{-a.high, -a.low} }

// sincos takes an angle of at most a few turns.
func sincos(angle float64) (sin, cos twofold) {
	quarters := math.Round(angle / (math.Pi / 2))
	x := twofold{high: angle}
	for _, part := range [...]float64{1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33} {
		x = x.plus(twofold{high: part}.times(twofold{high: -quarters}))
	}
	// Taylor series, from the smallest term.
	square, one := x.times(x).negated(), twofold{high: 1}
	sin, cos = one, one
	for n := 20.0; n > 0; n -= 2 {
		sin = one.plus(sin.times(square).over(n * (n + 1)))
		cos = one.plus(cos.times(square).over(n * (n - 1)))
	}
	sin = sin.times(x)
	for range int(quarters) & 3 {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}

func sine(angle float64) float64 {
	sin, _ := sincos(angle)
	return sin.high
}

func cosine(angle float64) float64 {
	_, cos := sincos(angle)
	return cos.high
}

func tangent(angle float64) float64 {
	sin, cos := sincos(angle)
	quotient := sin.over(cos.high)
	return quotient.high + (quotient.low - quotient.high*cos.low/cos.high)
}

// atan2 improves on math.Atan2 by one step of Newton's method.
func atan2(y, x float64) float64 {
	angle := math.Atan2(y, x)
	if angle == 0 {
		return 0
	}
	sin, cos := sincos(angle)
	across := cos.times(twofold{high: y}).plus(sin.times(twofold{high: -x}))
	return angle + across.high/(x*cos.high+y*sin.high)
}

func arcsine(x float64) float64 {
	angle := math.Asin(x)
	sin, cos := sincos(angle)
	if cos.high < 1e-6 {
		return angle
	}
	return angle + ((x-sin.high)-sin.low)/cos.high
}

func arccosine(x float64) float64 {
	angle := math.Acos(x)
	sin, cos := sincos(angle)
	if sin.high == 0 {
		return angle
	}
	return angle - ((x-cos.high)-cos.low)/sin.high
}

// angleBetween is the length of an edge, in radians.
func angleBetween(a, b s2.Point) float64 { return atan2(a.Cross(b.Vector).Norm(), a.Dot(b.Vector)) }

// chordOf is the squared length of the chord under an angle, which is how S2 holds distances.
func chordOf(angle float64) float64 {
	length := 2 * sine(min(angle, math.Pi)/2)
	return length * length
}

func angleOfChord(chord float64) float64 { return 2 * arcsine(math.Sqrt(min(chord, 4))/2) }

// along returns the point that is an angle from a towards b.
func along(a, b s2.Point, angle float64) s2.Point {
	sin, cos := sincos(angle)
	return mix(a, cos.high, s2.Point{Vector: a.PointCross(b).Cross(a.Vector).Normalize()}, sin.high)
}

func mix(a s2.Point, ofA float64, b s2.Point, ofB float64) s2.Point {
	return s2.Point{Vector: a.Mul(ofA).Add(b.Mul(ofB)).Normalize()}
}
