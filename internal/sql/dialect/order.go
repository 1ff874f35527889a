package dialect

import (
	"strings"

	gs "github.com/goccy/go-googlesql"

	"github.com/bqproof/bqproof/internal/sql/dialect/workaround"
	"github.com/bqproof/bqproof/internal/sql/ir"
	"github.com/bqproof/bqproof/internal/sql/probe"
)

// isOrdered reports whether a scan promises its consumer an order. A subquery's ORDER BY promises none to the query outside it.
func isOrdered(node gs.ResolvedScanNode) bool { return must(node.IsOrdered()) }

// wordSite returns the site of a construct that opens with its name, or none if it takes any order.
func (c *converter) wordSite(construct string, node gs.ResolvedNode) probe.Site {
	text := c.fromFirstWord(node)
	if probe.TakesAnyOrder(text) {
		return probe.Site{}
	}
	return probe.Site{Construct: construct, Mark: probe.AfterWord(text)}
}

// callSite returns the site of an aggregate or window function. Whether order matters to it is for the engine to know.
func (c *converter) callSite(call ir.Call, node gs.ResolvedNode) probe.Site {
	if call.Name == "array_agg" && c.span(node).End == 0 { // as the analyzer rewrites it in a PIVOT
		return probe.Site{Construct: "ANY_VALUE"}
	}
	name := strings.TrimSuffix(strings.TrimPrefix(call.Name, "$"), "_star")
	return c.wordSite(strings.ToUpper(name), node)
}

// clauseSite returns the site of a clause, whose mark stands before its first operand.
func (c *converter) clauseSite(construct string, operand gs.ResolvedNode) probe.Site {
	site := probe.Site{Construct: construct}
	if c.marked {
		site.Mark = probe.Closing(c.text[:c.span(operand).Start])
	}
	return site
}

func (c *converter) sortScan(node *gs.ResolvedOrderByScan, relation ir.Relation) ir.Scan {
	input, items := c.orderedInput(must(node.InputScan()), ir.ArraySubquery), must(node.OrderByItemList())
	scan := &ir.SortScan{Relation: relation, Input: input, Keys: each(items, c.sortKey)}
	if isOrdered(node) && workaround.Address(node) != c.nested {
		scan.Site = c.clauseSite("ORDER BY", items[0])
	}
	return scan
}

func (c *converter) limitScan(node *gs.ResolvedLimitOffsetScan, relation ir.Relation) ir.Scan {
	input, limit := must(node.InputScan()), must(node.Limit())
	scan := &ir.LimitScan{Relation: relation, Input: c.orderedInput(input, ir.ScalarSubquery, ir.ArraySubquery, ir.InSubquery)}
	scan.Limit, scan.Offset = c.limitExpr(limit), c.limitExpr(must(node.Offset()))
	if limit != nil && !isOrdered(input) {
		scan.Site = c.clauseSite("LIMIT", limit)
	}
	return scan
}

// standsForTable reports whether a scan is marked as a table, by probe.UnnestRows or probe.TableQuery.
func (c *converter) standsForTable(node gs.ResolvedScanNode) bool {
	if unnest, ok := node.(*gs.ResolvedArrayScan); ok && probe.OpensRows(c.text[:c.span(must(unnest.ArrayExpr())).Start]) {
		return true
	}
	return c.tableQuery && probe.OpensTableQuery(c.text[:c.span(node).Start])
}
