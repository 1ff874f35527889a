package dialect

import (
	"github.com/bqproof/bqproof/internal/base/lazy"
)

// ColumnError is an error of the analyzer's that is about one column or field. It comes inside a *sqlerr.Located.
type ColumnError struct {
	Column string
	// Missing is set if there is no such column, and otherwise its type does not fit.
	Missing bool
	error
}

func (e *ColumnError) Unwrap() error { return e.error }

// The analyzer gives only a message, so this is the one place that reads the column out of it.
var (
	missingColumn  = lazy.Regexp(`^(?:Unrecognized name: ([^;]+)|Field name (.+) does not exist in STRUCT|Name (.+) not found inside)`)
	mistypedColumn = lazy.Regexp(`(?i)\bcolumn '?([a-z_]\w*)'?[, ]`)
)

// blameColumn makes a *ColumnError of an error that names a column.
func blameColumn(err error) error {
	if match := missingColumn().FindStringSubmatch(err.Error()); match != nil {
		return &ColumnError{match[1] + match[2] + match[3], true, err}
	}
	if match := mistypedColumn().FindStringSubmatch(err.Error()); match != nil {
		return &ColumnError{match[1], false, err}
	}
	return err
}
