package seal

import (
	"fmt"
	"slices"

	"github.com/bqproof/bqproof/generator/internal/names"
	"github.com/bqproof/bqproof/internal/base/lazy"
)

// GeneratedPrefix matches what a generated name has before the user's own, so that a message can be rid of it.
const GeneratedPrefix = `(?:[\w:.-]*_(?:SESSION|script\w*)\.)?bqproof_[a-z][0-9_]*?__|[\w-]+[:.]_default\.`

// PositionSuffix matches the end of BigQuery's message, which is a place in the generated script.
const PositionSuffix = ` at \[[^\]]*\d+:\d+\]$`

var notInNames = lazy.Regexp(`\W`)

// withOwnName joins a generated name and the last part of the user's.
func withOwnName(generated, own string) string {
	const longest = 100
	own = notInNames().ReplaceAllString(names.Last(own), "_")
	return generated + "__" + own[:min(len(own), longest)]
}

// newName returns a name that nothing else in the case has.
// Cases share such names, so that their statements are alike and are analyzed once.
func (s *Sealer) newName(kind string) string {
	s.serial++
	return fmt.Sprint("bqproof_", kind, s.serial)
}

// tableName returns a name for CREATE OR REPLACE TEMP TABLE.
// Cases take turns with them, since BigQuery lets one table be replaced only five times in ten seconds.
func (s *Sealer) tableName(own string) string {
	const turns = 8
	return withOwnName(s.newName(fmt.Sprint("t", s.id%turns, "_")), own)
}

// NewVariable adds one to Variables, and returns its name.
func (s *Sealer) NewVariable(kind, typeSQL, initial string) string {
	name := s.newName(kind)
	s.Variables = append(s.Variables, Variable{name, typeSQL, initial})
	return name
}

// sharedVariable adds one that has a fixed name, unless it is there already.
func (s *Sealer) sharedVariable(name, typeSQL string) string {
	if v := (Variable{Name: name, Type: typeSQL}); !slices.Contains(s.Variables, v) {
		s.Variables = append(s.Variables, v)
	}
	return name
}
