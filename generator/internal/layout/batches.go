package layout

import (
	"github.com/bqproof/bqproof/generator/internal/seal"
)

// A batch holds 20 queries, or 240 arrays of examples, which are far simpler for BigQuery to plan.
const (
	batchWeight = 240
	queryWeight = 12
	// mostRetries bounds the statements that are spent on finding which examples raise an error.
	mostRetries = 2000
	// mostTrials is how many examples of a part are tried alone before all count as errors, if none of those works.
	mostTrials = 32
)

// casesData is what the templates need to run some units.
type casesData struct {
	Functions                        []*seal.Function
	Parts, Blocks, Constants, Checks []*rendered
	// Starts holds the first id of each part.
	Starts  []int
	Batches []batch
	// MostBatches bounds the batches with their retries, and Room the bytes of messages and samples.
	MostBatches, Room int
	// Tolerant is set if floats are compared within a tolerance, and Counted if rows are without arrays of them.
	Tolerant, Counted bool
	// Snapshots is set if tables are kept in variables.
	Snapshots bool
	// WholeBytes, unless it is 0, is the room for all the rows of a failed comparison.
	WholeBytes int
	// Rules is set if the rules of a check or a case are judged, and Groups if any are by group.
	Rules, Groups bool
	// Guards is set if any of the Blocks is a check.
	Guards bool
	// Setup is statements that must come before any temp function, as CREATE VIEW must.
	Setup string
	Cap   billCap
}

// billCap is the bytes that a run may bill before it stops reading real tables, or 0 for any. Billed is the SQL for those so far.
type billCap struct {
	Bytes  int64
	Billed string
}

// BilledSince leaves out of the bill what a variable holds, such as the bytes of a procedure's caller.
func (c casesData) BilledSince(variable string) *casesData {
	c.Cap.Billed += " - " + variable
	return &c
}

// DividesBatches reports whether any batch has several parts.
func (c casesData) DividesBatches() bool { return len(c.Batches) < len(c.Parts) }

// DividesParts reports whether any part stands for several ids.
func (c casesData) DividesParts() bool {
	return c.Batches[len(c.Batches)-1].High-c.Starts[0] >= len(c.Parts)
}

// batch is the parts First to Last, which share one statement, and the ids Low to High that they hold.
type batch struct {
	First, Last, Low, High int
	// Whole marks a part that is a statement by itself.
	Whole bool
}

func (r *renderer) cases(units []*rendered, room int) *casesData {
	data := &casesData{Functions: needsOf(units).Functions, Room: room, Cap: billCap{r.MaxBytesBilled, "@@script.bytes_billed"}}
	if r.Whole {
		data.WholeBytes = MostWholeBytes
	}
	weight := batchWeight
	for _, unit := range units {
		data.Tolerant, data.Counted = data.Tolerant || unit.Tolerant, data.Counted || unit.Counted
		data.Snapshots = data.Snapshots || unit.Snapshots
		if unit.Constant != "" {
			data.Constants = append(data.Constants, unit)
			data.Room -= len(unit.Constant)
		}
		data.Rules = data.Rules || unit.Check != nil || unit.Block != nil && unit.Block.Rules
		data.Groups, data.Guards = data.Groups || unit.Grouped, data.Guards || unit.Guard != nil
		if unit.Check != nil {
			data.Checks = append(data.Checks, unit)
		}
		if unit.Statements != "" {
			data.Blocks = append(data.Blocks, unit)
		}
		if unit.Part == "" {
			continue
		}
		own, whole := weightOf(unit), unit.Query != nil && unit.Query.Recursive != ""
		if weight+own > batchWeight {
			data.Batches = append(data.Batches, batch{First: len(data.Parts), Low: unit.ID, Whole: whole})
			weight = 0
		}
		weight += own
		last := &data.Batches[len(data.Batches)-1]
		last.Last, last.High = len(data.Parts), unit.ID+len(unit.Verdicts)-1
		data.Parts, data.Starts = append(data.Parts, unit), append(data.Starts, unit.ID)
	}
	// Telling the parts of a batch apart is never cut short.
	data.MostBatches = 3*len(data.Parts) + mostRetries
	return data
}

func weightOf(unit *rendered) int {
	switch {
	case unit.Query != nil && unit.Query.Recursive != "":
		return batchWeight
	case unit.Query != nil || unit.Control != nil && len(unit.Block.Steps[0].Unmet) > 0:
		return queryWeight
	}
	return 1
}
