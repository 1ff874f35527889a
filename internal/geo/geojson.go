package geo

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/bqproof/bqproof/internal/sqlerr"
)

type geoJSON struct {
	Type        string
	Coordinates json.RawMessage
	Geometries  []geoJSON
}

// jsonPosition is exactly two numbers.
type jsonPosition Position

func (p *jsonPosition) UnmarshalJSON(data []byte) error {
	var numbers []*float64
	if err := json.Unmarshal(data, &numbers); err != nil || len(numbers) != 2 || numbers[0] == nil || numbers[1] == nil {
		return errors.New("a position must be exactly two numbers")
	}
	*p = jsonPosition{X: *numbers[0], Y: *numbers[1]}
	return nil
}

// ParseGeoJSON reads a GeoJSON geometry, whose edges are planar.
func ParseGeoJSON(text string) (*Shape, error) {
	var root geoJSON
	shape := &Shape{}
	err := json.Unmarshal([]byte(text), &root)
	if err == nil {
		err = shape.addGeoJSON(root)
	}
	if err != nil {
		return nil, fmt.Errorf("Invalid GeoJSON: %w", err)
	}
	return shape, nil
}

func (s *Shape) addGeoJSON(g geoJSON) error {
	positions := func(line []jsonPosition) []Position {
		return mapped(line, func(p jsonPosition) Position { return Position(p) })
	}
	simple, multi := strings.CutPrefix(g.Type, "Multi")
	if !multi && strings.Trim(string(g.Coordinates), "[] \t\r\n") != "" {
		g.Coordinates = json.RawMessage("[" + string(g.Coordinates) + "]")
	}
	switch {
	case simple == "Point":
		return eachJSON(g.Coordinates, func(p jsonPosition) { s.points = append(s.points, Position(p)) })
	case simple == "LineString":
		return eachJSON(g.Coordinates, func(line []jsonPosition) { s.addLine(positions(line)) })
	case simple == "Polygon":
		return eachJSON(g.Coordinates, func(rings [][]jsonPosition) { s.addPolygon(mapped(rings, positions)) })
	case g.Type != collectionType:
		return fmt.Errorf("%q is not a geometry type", g.Type)
	}
	for _, member := range g.Geometries {
		if err := s.addGeoJSON(member); err != nil {
			return err
		}
	}
	return nil
}

func eachJSON[T any](array []byte, use func(T)) error {
	var items []T
	err := json.Unmarshal(array, &items)
	for _, item := range items {
		use(item)
	}
	return err
}

// GeoJSON returns the geometry as BigQuery prints it, with vertices added to keep its planar edges near the geodesic ones.
func (g *Geography) GeoJSON() (string, error) {
	if g.Type() == collectionType {
		return "", sqlerr.Unsupportedf("BigQuery's layout of an empty or mixed geography as GeoJSON")
	}
	if box, _ := Bounds(g); g.Dimension() > 0 && (box.East > 180 || max(box.North, -box.South) == 90) {
		return "", sqlerr.Unsupportedf("GeoJSON that is cut at the antimeridian or a pole")
	}
	err := g.Settled()
	list := func(items []string) string { return "[ " + strings.Join(items, ", ") + " ]" }
	position := func(at Position) string {
		if math.Abs(at.X) > 180 {
			err = sqlerr.Unsupportedf("GeoJSON that is cut at the antimeridian or a pole")
		}
		return "[" + positionText(at, ", ") + "]"
	}
	line := func(c chain) string {
		var positions []Position
		for e := range edgesOf(c) {
			positions = tessellator().AppendProjected(e.a, e.b, positions)
		}
		return list(mapped(positions, position))
	}
	items := mapped(mapped(g.points, toPosition), position)
	items = append(items, mapped(g.lines, line)...)
	items = append(items, mapped(g.polygons, func(p polygon) string { return list(mapped(mapped(p, chain.closed), line)) })...)
	coordinates := items[0]
	if len(items) > 1 {
		coordinates = list(items)
	}
	return `{ "type": "` + g.Type() + `", "coordinates": ` + coordinates + " } ", err
}
