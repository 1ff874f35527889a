package suite

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bqproof/bqproof/internal/base/suggest"
	"github.com/bqproof/bqproof/internal/sql/datafile"
)

// A decoder turns nodes into the model, and gathers the mistakes on the way.
//
// Its methods take a key's node, which is nil if the key is absent, and its name for
// messages. They return the zero value for an absent or mistaken node.
type decoder struct {
	cache *fileCache
	findings
}

// findings is what reading something came upon, besides its value.
type findings struct {
	problems Problems
	// lapses are the mistakes that a lenient suite may have.
	lapses Problems
	// usedVars are the template values that a template has named.
	usedVars []Field
	files    []string
	searches []Search
	// lost is set when a whole file or table could not be read.
	lost bool
	// lacksModels is set when another tool's project could not be read, so that any name may be one of its models.
	lacksModels bool
}

func (f *findings) add(other findings) {
	f.problems = append(f.problems, other.problems...)
	f.lapses = append(f.lapses, other.lapses...)
	f.usedVars = append(f.usedVars, other.usedVars...)
	f.files = append(f.files, other.files...)
	f.searches = append(f.searches, other.searches...)
	f.lost, f.lacksModels = f.lost || other.lost, f.lacksModels || other.lacksModels
}

func (d *decoder) addf(pos Pos, format string, args ...any) { d.problems.Addf(pos, format, args...) }

// sound runs read, and reports whether it found no mistake.
func (d *decoder) sound(read func()) bool {
	before := len(d.problems)
	read()
	return len(d.problems) == before
}

func (d *decoder) check() datafile.Checker { return datafile.Checker{Problems: &d.problems} }

func (d *decoder) mismatch(node *Node, what, wanted string) { d.check().Mismatch(node, what, wanted) }

// fields returns the entries of a mapping. A key with nothing after it is an empty mapping.
func (d *decoder) fields(node *Node, what string) []Field {
	if node == nil || node.Kind == Null {
		return nil
	}
	if node.Kind != Mapping {
		d.mismatch(node, what, "a mapping")
	}
	return node.Fields
}

// object reports whether node is a mapping, and checks that it has no keys but these.
func (d *decoder) object(node *Node, what string, keys ...string) bool {
	if node == nil {
		return false
	}
	if node.Kind != Mapping {
		d.mismatch(node, what, "a mapping")
		return false
	}
	for _, field := range node.Fields {
		if slices.Contains(keys, field.Name) {
			continue
		}
		hint := suggest.DidYouMean(field.Name, keys)
		if hint == "" {
			hint = "; the keys are " + strings.Join(keys, ", ")
		}
		d.addf(field.Pos, "unknown key %q in %s%s", field.Name, what, hint)
	}
	return true
}

// document is object for the top of a file, where keys that begin with x- only hold anchors.
func (d *decoder) document(root *Node, what string, keys ...string) bool {
	visible := *root
	visible.Fields = slices.DeleteFunc(slices.Clone(root.Fields), func(field Field) bool { return strings.HasPrefix(field.Name, "x-") })
	return d.object(&visible, what, keys...)
}

// required returns the value of a key that must be there.
func (d *decoder) required(node *Node, what, key string) *Node {
	return d.check().Required(node, what, key)
}

// oneOf returns whichever of the keys the mapping has, or "". To have two is a mistake.
func (d *decoder) oneOf(node *Node, keys ...string) string {
	found := ""
	for _, field := range node.Fields {
		if !slices.Contains(keys, field.Name) {
			continue
		}
		if found != "" {
			d.addf(field.Pos, "%q and %q cannot both be given", found, field.Name)
			continue
		}
		found = field.Name
	}
	return found
}

// refuseKeys reports each of the keys that the mapping has.
func (d *decoder) refuseKeys(node *Node, what string, keys ...string) {
	for _, field := range node.Fields {
		if slices.Contains(keys, field.Name) {
			d.addf(field.Pos, "%q does not apply to %s", field.Name, what)
		}
	}
}

func hasAny(node *Node, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return node.Get(key) != nil })
}

func (d *decoder) list(node *Node, what string) []*Node { return d.check().List(node, what) }

// filledList is list for a list that means nothing when it is empty.
func (d *decoder) filledList(node *Node, what string) []*Node {
	return d.check().FilledList(node, what)
}

// oneOrMany returns the items of a list, or else the node alone.
func oneOrMany(node *Node) []*Node {
	switch {
	case node == nil:
		return nil
	case node.Kind == List:
		return node.Items
	}
	return []*Node{node}
}

// text returns a scalar that is not blank.
func (d *decoder) text(node *Node, what string) Text {
	if text := d.check().Text(node, what); text != "" {
		return Text{text, node.Pos}
	}
	return Text{}
}

func (d *decoder) optionalText(node *Node, what string) *Text {
	if text := d.text(node, what); text.Value != "" {
		return &text
	}
	return nil
}

// texts returns a list of scalars, or one alone.
func (d *decoder) texts(node *Node, what string) []Text {
	var texts []Text
	for _, item := range oneOrMany(node) {
		if text := d.optionalText(item, what); text != nil {
			texts = append(texts, *text)
		}
	}
	return texts
}

func (d *decoder) words(node *Node, what string) []string {
	var words []string
	for _, text := range d.texts(node, what) {
		words = append(words, text.Value)
	}
	return words
}

// choice returns one of a few words.
func (d *decoder) choice(node *Node, what string, words ...string) string {
	if node == nil {
		return ""
	}
	if !slices.ContainsFunc(words, node.Is) {
		d.mismatch(node, what, strings.Join(words[:len(words)-1], ", ")+" or "+words[len(words)-1])
		return ""
	}
	return node.Text
}

func (d *decoder) sql(node *Node, what string) *SQL {
	if node == nil || node.Kind != Expression && d.optionalText(node, what) == nil {
		return nil
	}
	d.checkUncutSQL(node)
	sql := node.SQL()
	d.checkUnfolded(sql)
	return sql
}

func (d *decoder) flag(node *Node, what string) bool { return d.check().Flag(node, what) }

func (d *decoder) count(node *Node, what string) int64 {
	if node == nil {
		return 0
	}
	count, err := strconv.ParseInt(strings.ReplaceAll(node.Text, "_", ""), 10, 64)
	if err != nil || count < 0 {
		d.mismatch(node, what, "a whole number, 0 or more")
		return 0
	}
	return count
}

func (d *decoder) number(node *Node, what string) float64 {
	if node == nil {
		return 0
	}
	number, err := strconv.ParseFloat(node.Text, 64)
	if err != nil || !(number >= 0) || math.IsInf(number, 0) {
		d.mismatch(node, what, "a number, 0 or more")
		return 0
	}
	return number
}

const day = 24 * time.Hour

// duration reads Go's spelling, or a whole number of days.
func (d *decoder) duration(node *Node, what string) time.Duration {
	if node == nil {
		return 0
	}
	duration, err := time.ParseDuration(node.Text)
	if number, inDays := strings.CutSuffix(node.Text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		duration = time.Duration(days) * day
	}
	if err != nil || duration < time.Second {
		d.mismatch(node, what, "a length of time such as 90m, 24h or 2d")
		return 0
	}
	return duration
}

// leeway is duration for a length that may also be 0. It is nil if the key is absent.
func (d *decoder) leeway(node *Node, what string) *time.Duration {
	if node == nil {
		return nil
	}
	if length, err := time.ParseDuration(strings.Replace(node.Text, "d", "h", 1)); err == nil && length == 0 {
		return &length
	}
	return new(d.duration(node, what))
}

// label reads the keys that name a verdict, or a group of them. It inherits the owner, tags and skip of its parent.
func (d *decoder) label(node *Node, parent Label) Label {
	label := Label{
		Name: strings.TrimSpace(d.text(node.Get("name"), "name").Value), Pos: node.Pos,
		Description: d.text(node.Get("description"), "description").Value,
		Tags:        slices.Concat(parent.Tags, d.words(node.Get("tags"), "tags")),
		Owner:       cmp.Or(d.text(node.Get("owner"), "owner").Value, parent.Owner),
		Skip:        parent.Skip,
	}
	switch reason := d.text(node.Get("skip"), "skip"); strings.ToLower(strings.TrimSpace(reason.Value)) {
	case "":
	case "true":
		label.Skip = "skipped"
	case "false", "f", "no", "n", "off", "0", "none", "never", "nil", "null":
		d.addf(reason.Pos, "skip takes the reason for skipping, and %q is none; to skip nothing, remove the key", reason.Value)
	default:
		label.Skip = reason.Value
	}
	return label
}

var labelKeys = []string{"name", "description", "tags", "skip"}

// ownedLabelKeys are those of a check or a rule.
var ownedLabelKeys = append(slices.Clip(labelKeys), "owner")
