package generator

import (
	"github.com/bqproof/bqproof/generator/internal/draft"
	"github.com/bqproof/bqproof/generator/internal/plan"
	"github.com/bqproof/bqproof/generator/internal/rehearse"
	"github.com/bqproof/bqproof/generator/suite"
)

// Scene is the SQL of a case, ready to run on the embedded engine over other rows than the case's own.
type Scene = plan.Scene

// SceneTable is one of its inputs.
type SceneTable = rehearse.SceneTable

// SceneName is the name of a table in a case, and in a Scene.
type SceneName = rehearse.SceneName

// RowsParameter is the parameter of a Scene that holds the rows of an aggregate function.
const RowsParameter = plan.RowsParameter

// Clocks returns the values of now that a search may take, the most ordinary first.
func Clocks() []*suite.Node { return draft.Clocks() }

// Stage makes scenes, which share what has been analyzed. It is not safe for concurrent use.
type Stage struct{ planner plan.Planner }

// NewStage returns one whose scenes have some libraries.
func NewStage(options Rehearsal) *Stage {
	return &Stage{plan.Planner{Stage: rehearse.Stage{Options: options}}}
}

// Scene returns that of a case's first step or example. Like is optional: the scene of a case that differs only by an edit in one text.
func (s *Stage) Scene(of *suite.Suite, c *suite.Case, like *Scene) (*Scene, error) {
	return s.planner.Scene(of, c, like)
}

// RivalScene returns that of a case whose arguments, whatever their own names, are the parameters of another scene.
func (s *Stage) RivalScene(of *suite.Suite, c *suite.Case, other *Scene) (*Scene, error) {
	return s.planner.RivalScene(of, c, other)
}

// Observation is what the SQL of a case gives when it runs untouched. Stages may share it.
type Observation = plan.Observation

// Forecast is what a script would say of a case that passes, once its SQL is edited.
type Forecast = plan.Forecast

// The forecasts. Only the script can judge a case that is Unsure, and one that is Unsound may not even give a script.
const (
	Passes  = plan.Passes
	Unsure  = plan.Unsure
	Fails   = plan.Fails
	Unsound = plan.Unsound
)

// Observe runs a case that is known to pass, without a script. It returns nil if nothing can be forecast from that.
func (s *Stage) Observe(of *suite.Suite, c *suite.Case) *Observation { return s.planner.Observe(of, c) }

// Forecast runs an edited copy of a case that was observed. If it Fails, verdict names one that does.
func (s *Stage) Forecast(of *suite.Suite, c *suite.Case, original *Observation) (_ Forecast, verdict string) {
	return s.planner.Forecast(of, c, original)
}
