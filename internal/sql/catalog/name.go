package catalog

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/bqproof/bqproof/internal/base/lazy"
)

// TemporaryDataset is where temporary objects are. It is in no project.
const TemporaryDataset = "_SESSION"

// Name names a table or routine or, without its Object, a dataset. The parts that a text leaves out are empty.
// A project may be scoped by a domain, as example.com:project is.
type Name struct{ Project, Dataset, Object string }

// TemporaryName returns the full name of a temporary table or function.
func TemporaryName(object string) Name { return Name{Dataset: TemporaryDataset, Object: object} }

// SplitName splits the dotted name of a table or routine. A view of INFORMATION_SCHEMA is one object.
func SplitName(text string) Name {
	text, object := cutLast(text)
	if rest, last := cutLast(text); last == InformationSchema {
		text, object = rest, InformationSchema+"."+object
	}
	return SplitDatasetName(text).WithObject(object)
}

// SplitDatasetName splits "dataset" or "project.dataset".
func SplitDatasetName(text string) Name {
	project, dataset := cutLast(text)
	return Name{Project: project, Dataset: dataset}
}

func cutLast(text string) (rest, last string) {
	dot := strings.LastIndexByte(text, '.')
	return text[:max(dot, 0)], text[dot+1:]
}

const projectSyntax = `(?:[a-z0-9-]+(?:\.[a-z0-9-]+)+:)?[\w-]+`

var (
	projectPattern  = lazy.Regexp(`^` + projectSyntax + `$`)
	argumentPattern = lazy.Regexp(`^(?:(` + projectSyntax + `)[.:])??(\w+)(?:\.([^.]+))?$`)
)

// ParseName reads a name on a command line: DATASET, DATASET.TABLE or PROJECT.DATASET.TABLE, where the table may be a wildcard.
// It also takes bq's colon after the project.
func ParseName(text string) (Name, error) {
	if match := argumentPattern().FindStringSubmatch(text); match != nil {
		name := Name{Project: match[1], Dataset: match[2], Object: match[3]}
		if prefix, _ := WildcardPrefix(name.Object); name.Object == "" || IsTableID(prefix) {
			return name, nil
		}
	}
	return Name{}, refusal(InvalidName, SplitName(text), "%q is not [PROJECT.]DATASET.TABLE", text)
}

// Parent returns the name of the dataset.
func (n Name) Parent() Name { return n.WithObject("") }

// WithObject returns the name of an object in the same dataset.
func (n Name) WithObject(object string) Name {
	n.Object = object
	return n
}

// Or fills in the project and the dataset, where they are missing.
func (n Name) Or(defaults Name) Name {
	return Name{Project: cmp.Or(n.Project, defaults.Project), Dataset: cmp.Or(n.Dataset, defaults.Dataset), Object: n.Object}
}

// IsTemporary reports whether the name is qualified by _SESSION, in any case.
func (n Name) IsTemporary() bool {
	return n.Project == "" && strings.EqualFold(n.Dataset, TemporaryDataset)
}

// String spells the name as SQL does, with dots.
func (n Name) String() string { return n.join(".") }

// ID spells the name as the REST API and BigQuery's messages do: "project:dataset.table".
func (n Name) ID() string { return n.join(":") }

func (n Name) join(afterProject string) string {
	text := n.Dataset
	if n.Project != "" {
		text = n.Project + afterProject + text
	}
	if text == "" || n.Object == "" {
		return text + n.Object
	}
	return text + "." + n.Object
}

// The longest IDs, in bytes.
const (
	maxDatasetID = 1024
	maxTableID   = 1024
	maxRoutineID = 256
)

// IsProjectID reports whether a text has the form of a project's ID or number.
func IsProjectID(id string) bool { return projectPattern().MatchString(id) }

// IsTableID reports whether a table or view can be created under an ID.
func IsTableID(id string) bool {
	return isID(id, maxTableID, func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Pc, unicode.Pd, unicode.Zs)
	})
}

// IsRoutineID reports whether a persistent routine can be created under an ID.
func IsRoutineID(id string) bool { return isID(id, maxRoutineID, isWordCharacter) }

// CheckDatasetID refuses an ID under which no dataset can be created.
func CheckDatasetID(name Name) error {
	if isID(name.Dataset, maxDatasetID, isWordCharacter) {
		return nil
	}
	return invalidDataset(name, "underscores")
}

// checkQualifier checks the dataset part of a name that SQL uses. That may also have dashes, as region-us does.
func checkQualifier(name Name) error {
	if isID(name.Dataset, maxDatasetID, func(r rune) bool { return r == '-' || isWordCharacter(r) }) {
		return nil
	}
	return invalidDataset(name, "underscores and dashes")
}

func invalidDataset(name Name, marks string) error {
	return refusal(InvalidName, name,
		"Invalid dataset ID %q. Dataset IDs must be alphanumeric (plus %s) and must be at most %d characters long.",
		name.Dataset, marks, maxDatasetID)
}

func isID(id string, maxBytes int, allowed func(rune) bool) bool {
	return id != "" && len(id) <= maxBytes && !strings.ContainsFunc(id, func(r rune) bool { return !allowed(r) })
}

func isWordCharacter(r rune) bool {
	return r == '_' || r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
