package functions

import (
	"slices"
	"testing"

	"github.com/bqproof/bqproof/internal/engine/fn"
)

func TestEveryNameIsFound(t *testing.T) {
	names := Names()
	if !slices.Contains(names, "$add") || !slices.Contains(names, "sum") {
		t.Fatalf("the table lacks a scalar or an aggregate: %v", names)
	}
	for _, name := range names {
		scalar, _ := Scalar(name)
		if aggregate, _ := Aggregate(name); scalar.Bind == nil && aggregate.Bind == nil {
			t.Errorf("%s cannot be bound", name)
		}
	}
}

func TestDuplicatesAreRefused(t *testing.T) {
	for _, family := range []fn.Family{{Scalars: []fn.Scalar{{Name: "f"}}}, {Aggregates: []fn.Aggregate{{Name: "f"}}}} {
		if _, err := newRegistry([]fn.Family{family, family}); err == nil {
			t.Errorf("%+v was taken twice", family)
		}
	}
}
