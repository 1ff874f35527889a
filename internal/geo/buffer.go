package geo

import (
	"errors"
	"math"

	"github.com/golang/geo/s2"

	"github.com/bqproof/bqproof/internal/sqlerr"
)

// ErrorOfSegments is how far, as a fraction of the radius, a circle of so many segments in each quarter strays from the true one.
func ErrorOfSegments(perQuarter float64) float64 { return 1 - cosine(math.Pi/(4*perQuarter)) + 1e-15 }

// Buffer returns the points within some meters of a geography, to within a fraction of that distance.
func (g *Geography) Buffer(meters, errorFraction float64) (*Geography, error) {
	radius := meters / earthRadius
	switch {
	case !isFinite(meters) || !(errorFraction > 0):
		return nil, errors.New("The buffer radius must be finite, and its tolerance or number of segments positive")
	case g.IsEmpty() || g.isFull():
		return g, nil
	case radius <= 0 && g.Dimension() < 2:
		return &Geography{}, nil
	case radius == 0:
		return &Geography{polygons: g.polygons, unsettled: g.unsettled}, nil
	case radius >= math.Pi:
		return fullGlobe(), nil
	case g.Dimension() > 0:
		return nil, sqlerr.Unsupportedf("the buffer of a line or polygon")
	case errorFraction < 1e-6 || errorFraction > 1 || radius < 1e4*snapRadius || radius >= math.Pi/2:
		return nil, sqlerr.Unsupportedf("a buffer with so extreme a radius or tolerance")
	}
	// The widest step whose chord stays within the error, narrowed to make a regular polygon.
	step := min(2*math.Pi/3+1e-15, 2*math.Acos(tangent(radius-errorFraction*radius)/tangent(radius)))
	sides := math.Ceil(2 * math.Pi / step)
	if int(sides)*len(g.points) > maxVertices {
		return nil, errTooManyVertices()
	}
	circles := &Geography{unsettled: len(g.points) > 1}
	for _, center := range g.points {
		circles.polygons = append(circles.polygons, polygon{circle(center, chordOf(radius), chordOf(2*math.Pi/sides+1e-15))})
	}
	return Union(circles)
}

// circle steps round a quarter at a time, in squared chords, which gives the very vertices that S2 does.
func circle(center s2.Point, radius, step float64) (ring chain) {
	const rightAngle = 2
	start, angle := s2.Ortho(center), 0.0
	for range 4 {
		end := s2.Point{Vector: center.Cross(start.Vector).Normalize()}
		for ; angle < rightAngle; angle = addChords(angle, step, +1) {
			ring = append(ring, onRay(center, onRay(start, end, angle), radius))
		}
		start, angle = end, addChords(angle, rightAngle, -1)
	}
	return ring
}

// onRay goes a squared chord from origin towards a point that is at right angles to it.
func onRay(origin, direction s2.Point, chord float64) s2.Point {
	return mix(origin, 1-chord/2, direction, math.Sqrt(chord*(1-chord/4)))
}

// addChords adds or subtracts the angles of two squared chords.
func addChords(a, b, sign float64) float64 {
	x, y := a*(1-b/4), b*(1-a/4)
	switch {
	case sign < 0:
		difference := max(0, math.Sqrt(x)-math.Sqrt(y))
		return difference * difference
	case a+b >= 4:
		return 4
	}
	return min(4, x+y+2*math.Sqrt(x*y))
}
