package dialect

import (
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/ir"
	"github.com/bqproof/bqproof/internal/mark"
)

// wordMark returns the mark after the first word of a node.
func (c *converter) wordMark(node gs.ResolvedNode) mark.Number {
	if !c.marked {
		return 0
	}
	return mark.AfterWord(c.span(node).In(c.text))
}

// scan gives nil for an absent scan.
func (c *converter) scan(node gs.ResolvedScanNode) ir.Scan {
	if node == nil {
		return nil
	}
	scan := c.convertScan(node)
	if number := c.wordMark(node); number != 0 {
		return &ir.MarkedScan{Scan: scan, Mark: number}
	}
	return scan
}

// markCondition gives a condition the mark that precedes it.
func (c *converter) markCondition(node gs.ResolvedExprNode, condition ir.Expr) ir.Expr {
	if !c.marked || node == nil {
		return condition
	}
	span := c.span(node)
	if call, ok := node.(*gs.ResolvedFunctionCall); ok && span.End == 0 { // USING with several columns
		span = c.span(must(call.ArgumentList())[0])
	}
	if number := mark.Closing(c.text[:span.Start]); number != 0 {
		return &ir.MarkedCondition{Expr: condition, Mark: number}
	}
	return condition
}

// routineMark returns the mark that opens the parameters of a CREATE FUNCTION.
func (c *converter) routineMark() mark.Number {
	_, parameters, _ := strings.Cut(c.text, "(")
	return mark.Opening(parameters)
}
