package suite

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
)

// maxTemplateTurns bounds the loop turns and calls of one rendering, and the length of a sequence.
const maxTemplateTurns = 1_000_000

var errTemplateOutput = fmt.Errorf("the output is larger than the limit of %d MiB", MaxFileBytes>>20)

// templateFunctions is sprig's hermetic set, less what is still random in it, and with bounds on what multiplies.
var templateFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.HermeticTxtFuncMap()
	maps.DeleteFunc(functions, func(name string, _ any) bool {
		return strings.HasPrefix(name, "gen") || slices.Contains([]string{"ago", "randInt", "shuffle", "bcrypt", "htpasswd", "encryptAES"}, name)
	})
	keys := functions["keys"].(func(...map[string]any) []string)
	functions["keys"] = func(dicts ...map[string]any) []string { return slices.Sorted(slices.Values(keys(dicts...))) }
	functions["values"] = func(dict map[string]any) (values []any) {
		for _, key := range slices.Sorted(maps.Keys(dict)) {
			values = append(values, dict[key])
		}
		return values
	}
	functions["repeat"] = func(count int, text string) (string, error) {
		if count > MaxFileBytes/max(len(text), 1) {
			return "", errTemplateOutput
		}
		return strings.Repeat(text, count), nil
	}
	until := functions["until"].(func(int) []int)
	functions["until"] = func(count int) ([]int, error) {
		return boundedSequence(func() []int { return until(count) }, 0, 1, count)
	}
	untilStep := functions["untilStep"].(func(int, int, int) []int)
	functions["untilStep"] = func(start, stop, step int) ([]int, error) {
		return boundedSequence(func() []int { return untilStep(start, stop, step) }, start, step, stop)
	}
	seq := functions["seq"].(func(...int) string)
	functions["seq"] = func(bounds ...int) (string, error) {
		return boundedSequence(func() string { return seq(bounds...) }, bounds...)
	}
	return functions
})

// boundedSequence builds a sequence unless it is too long. Its bounds are [[START] [STEP]] STOP.
func boundedSequence[T any](build func() T, bounds ...int) (sequence T, err error) {
	length := 0.0
	if len(bounds) > 0 {
		length = float64(bounds[len(bounds)-1])
	}
	if len(bounds) > 1 {
		length -= float64(bounds[0])
	}
	if len(bounds) > 2 && bounds[1] != 0 {
		length /= float64(bounds[1])
	}
	if math.Abs(length) > maxTemplateTurns {
		return sequence, fmt.Errorf("the sequence is longer than the limit of %d", maxTemplateTurns)
	}
	return build(), nil
}

type boundedText struct{ strings.Builder }

func (b *boundedText) Write(text []byte) (int, error) {
	if b.Len()+len(text) > MaxFileBytes {
		return 0, errTemplateOutput
	}
	return b.Builder.Write(text)
}

// A budget counts the turns of a rendering.
type budget int

const turnFunction = "_turn"

func (b *budget) turn() (string, error) {
	if *b++; *b > maxTemplateTurns {
		return "", fmt.Errorf("loops take more turns than the limit of %d", maxTemplateTurns)
	}
	return "", nil
}

// meterLoops makes each loop body and each named template spend a turn, since a loop that prints nothing would never meet the limit on output.
func meterLoops(parsed *template.Template) {
	for _, named := range parsed.Templates() {
		if named.Tree != nil {
			meter(named.Tree, named.Root, true)
		}
	}
}

func meter(tree *parse.Tree, body *parse.ListNode, repeats bool) {
	if body == nil {
		return
	}
	for _, node := range body.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		default:
			continue
		}
		meter(tree, branch.List, node.Type() == parse.NodeRange)
		meter(tree, branch.ElseList, false)
	}
	if repeats {
		call := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: body.Pos, Args: []parse.Node{parse.NewIdentifier(turnFunction).SetTree(tree).SetPos(body.Pos)}}
		pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: body.Pos, Cmds: []*parse.CommandNode{call}}
		body.Nodes = slices.Insert(body.Nodes, 0, parse.Node(&parse.ActionNode{NodeType: parse.NodeAction, Pos: body.Pos, Pipe: pipe}))
	}
}
