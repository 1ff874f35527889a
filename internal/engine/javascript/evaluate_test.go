package javascript

import (
	"context"
	"strings"
	"testing"
)

func TestEvaluate(t *testing.T) {
	got, err := Evaluate(t.Context(), Script{"a", "var n = 2"}, Script{"b", "[n * 21, typeof require, typeof process, typeof fetch]"})
	if want := "42,undefined,undefined,undefined"; got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for source, want := range map[string]string{
		"throw new Error('no')": "Error: no",
		"var var":               "SyntaxError",
		"for (;;) try { for (;;); } catch (error) {}": "was stopped",
	} {
		ctx := t.Context()
		if want == "was stopped" {
			ctx = stopped
		}
		if _, err := Evaluate(ctx, Script{"a", source}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", source, err, want)
		}
	}
}
