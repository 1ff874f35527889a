// Package pipeline takes suites from their files to their verdicts: it loads them, generates their SQL, and runs that.
// Every command and tool that does so goes through here.
//
// Start at Load, or at Generate for suites that are in memory. Then Program.Run.
package pipeline

import (
	"cmp"
	"errors"
	"time"

	"github.com/bqproof/bqproof/generator"
	"github.com/bqproof/bqproof/generator/suite"
	"github.com/bqproof/bqproof/internal/run/runner"
	"github.com/bqproof/bqproof/internal/sql/dialect"
	"github.com/bqproof/bqproof/internal/sql/probe"
)

// Target is where the generated SQL is to run.
type Target uint8

// The targets.
const (
	// Embedded is the embedded engine. Checks run over fixtures.
	Embedded Target = iota
	// BigQuery is a run in BigQuery that skips checks and live cases, and so reads no real table.
	BigQuery
	// LiveBigQuery is a run in BigQuery whose checks and live cases read real tables.
	LiveBigQuery
	// Export is SQL that others will run: it reads real tables, and raises an error on a failure unless NoRaise is set.
	Export
)

// Options adjust what is generated, and how it runs.
type Options struct {
	Target Target
	// Generator's Checks follow from the Target, as does NoRaise for all but Export.
	Generator generator.Options
	// CaseTime bounds a case on the embedded engine. Zero means runner.DefaultCaseTime.
	CaseTime time.Duration
	// Early, if it is set, is given some of the program's jobs while the others are being generated, but none of a variant's.
	Early func(runner.Job)
}

// Program is suites with their generated SQL.
type Program struct {
	Suites []*suite.Suite
	*generator.Output

	options     Options
	environment runner.Environment
}

// Load reads, selects and generates suites. The mistakes of the loader and of the generator come together, as suite.Problems.
func Load(source Source, options Options) (*Program, error) {
	go dialect.Start() // while the files are read
	defer source.watch()()
	suites, err := source.selected()
	if len(suites) == 0 {
		return nil, err
	}
	problems, _ := errors.AsType[suite.Problems](err)
	program, err := Generate(suites, options)
	more, _ := errors.AsType[suite.Problems](err)
	problems = append(problems, more...)
	if len(problems) > 0 {
		return nil, problems
	}
	return program, err
}

// Generate renders suites.
func Generate(suites []*suite.Suite, options Options) (*Program, error) {
	options.Generator.Cache = &generator.Cache{} // for the program's variants
	libraries, librariesErr := suite.ReadLibraries(suites)
	program, err := generate(suites, options, runner.Environment{Libraries: libraries, CaseTime: options.CaseTime})
	if err == nil && librariesErr != nil && options.Target == Embedded { // BigQuery reads its own.
		return nil, librariesErr
	}
	return program, err
}

// Rehearsal returns the options of a scratch engine for some suites. A library that cannot be read is missed where it is called.
func Rehearsal(suites []*suite.Suite) generator.Rehearsal {
	libraries, _ := suite.ReadLibraries(suites)
	options := runner.Environment{Libraries: libraries}.EngineOptions()
	options.Cache = nil // A search fills one, and has no more use for it afterwards.
	return options
}

// Variant renders an edited copy of the program's suites, or of some of them, with the same options and libraries.
func (p *Program) Variant(suites []*suite.Suite) (*Program, error) {
	return generate(suites, p.options, p.environment)
}

// Within is Variant with a shorter limit on the time of each case, which also bounds its rehearsal.
func (p *Program) Within(suites []*suite.Suite, limit time.Duration) (*Program, error) {
	return generate(suites, p.options, p.environmentWithin(limit))
}

// Stage returns one for the program's cases, with a shorter limit on the time of each.
func (p *Program) Stage(limit time.Duration) *generator.Stage {
	return p.options.Generator.Cache.Stage(p.environmentWithin(limit).EngineOptions())
}

func (p *Program) environmentWithin(limit time.Duration) runner.Environment {
	environment := p.environment
	environment.CaseTime = min(limit, cmp.Or(environment.CaseTime, runner.DefaultCaseTime))
	return environment
}

// InOrder is Variant for an embedded engine that takes rows in another order, where SQL promises none.
func (p *Program) InOrder(suites []*suite.Suite, order probe.Order) (*Program, error) {
	environment := p.environment
	environment.Order = order
	return generate(suites, p.options, environment)
}

// Embedded is Variant for a plain run on the embedded engine, wherever the program itself is to run. It asks for so many scripts.
func (p *Program) Embedded(suites []*suite.Suite, parts int) (*Program, error) {
	own := p.options.Generator
	options := Options{Generator: generator.Options{Shuffle: own.Shuffle, Cache: own.Cache, Parts: parts}, CaseTime: p.options.CaseTime}
	return generate(suites, options, p.environment)
}

// WithFindings renders the program again, with scripts that report these findings in place of passes.
func (p *Program) WithFindings(findings map[suite.VerdictID]generator.OrderFinding) (*Program, error) {
	options := p.options
	options.Generator.OrderFindings = findings
	return generate(p.Suites, options, p.environment)
}

// Learn renders the program again, in place, for real tables that have these partitionings.
func (p *Program) Learn(partitionings map[string]generator.Partitioning) error {
	options := p.options
	options.Generator.Partitionings = partitionings
	learnt, err := generate(p.Suites, options, p.environment)
	if err == nil {
		*p = *learnt
	}
	return err
}

// embeddedScratch opens the names of the tables that the embedded engine is lent.
const embeddedScratch = "bqproof-scratch.fixtures.rows"

// generate is the one place that completes the generator's options and calls it.
func generate(suites []*suite.Suite, options Options, environment runner.Environment) (*Program, error) {
	complete := options.Generator
	environment.Shuffle = complete.Shuffle
	complete.Rehearsal = environment.EngineOptions()
	complete.NoRaise = complete.NoRaise || options.Target != Export
	switch options.Target {
	case Embedded:
		complete.Checks, complete.Scratch = generator.OnFixtures, embeddedScratch
	case BigQuery:
		complete.Checks = generator.Skip
	case LiveBigQuery, Export:
		complete.Checks = generator.OnRealTables
	}
	if options.Target == Export && complete.Procedure == "" { // The runner gives its jobs a location, and a procedure has its dataset's.
		for _, each := range suites {
			complete.Location = cmp.Or(complete.Location, each.Location)
		}
	}
	if early := options.Early; early != nil {
		complete.Early, options.Early = func(script generator.Script) { early(runner.JobOf(script, environment)) }, nil
	}
	output, err := generator.Generate(suites, complete)
	if err != nil {
		return nil, err
	}
	return &Program{Suites: suites, Output: output, options: options, environment: environment}, nil
}
