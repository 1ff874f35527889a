package dialect

import (
	"reflect"
	"slices"

	"github.com/bqproof/bqproof/internal/sql/catalog"
	"github.com/bqproof/bqproof/internal/sql/ir"
)

// A mutant of a function leaves its callers as they are. The analyzer never sees the body of a function whose type is known,
// so one template serves for any body.

// swapBodies adds to an edit the scope's functions, and reports whether they differ from the template's only in such bodies.
func (a *analysis) swapBodies(t *template, edit ir.Edit) bool {
	successors, ok := t.lookups.routines.successors(orEmpty(a.scope.Catalog), Catalog.Routine, callsAlike)
	if !ok {
		return false
	}
	for _, callee := range t.callees {
		routine := successors[callee.Routine]
		if routine == nil || !t.portable || routine.Kind == catalog.TableFunction {
			return false
		}
		body, err := attempt(func() *instance { return a.instantiate(a.routineEntry(routine), slices.Clone(callee.Arguments)) })
		if err != nil || len(body.lookups.tables) > 0 || body.function.Result.String() != callee.Result.String() {
			return false
		}
		edit.Substitutes[callee] = body.function
	}
	return true
}

// callsAlike reports whether the analyzer makes the same of the calls of two routines.
func callsAlike(a, b *catalog.Routine) bool {
	edited := *a
	if a.Result != nil {
		edited.Body = b.Body
	}
	return reflect.DeepEqual(&edited, b)
}
