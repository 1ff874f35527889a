package suite

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bqproof/bqproof/internal/base/suggest"
)

var (
	policyKeys     = []string{"severity", "allow"}
	tableCheckKeys = []string{"rules", "where", "partition", "last", "allow_empty", "sample", "group_by", "lookback"}
	checkKeys      = slices.Concat(ownedLabelKeys, policyKeys, tableCheckKeys,
		[]string{"table", "sql", "file", "expect", "warn", "full_scan", "envs", "unsupported"})
)

func (r *suiteReader) readChecks(list *Node) {
	names := map[string]int{}
	for _, node := range r.list(list, "checks") {
		var checks []*Check
		if r.sound(func() { checks = r.readCheck(node, names) }) {
			r.suite.Checks = append(r.suite.Checks, checks...)
			if hasAny(node, "table") {
				r.ledger.oweCheck(node)
			}
		} else {
			r.brokenChecks = true
		}
	}
}

// readCheck returns a Check for each table of an entry.
func (r *suiteReader) readCheck(node *Node, names map[string]int) []*Check {
	knownKeys := r.sound(func() { r.object(node, "a check", checkKeys...) })
	entry := Check{
		Label: r.label(node, r.top), Policy: r.policy(node, Policy{}),
		FullScan: r.flag(node.Get("full_scan"), "full_scan"), Envs: r.envs(node.Get("envs")),
	}
	entry.Owner = cmp.Or(entry.Owner, r.owner)
	switch r.oneOf(node, "table", "sql", "file", "unsupported") {
	case "unsupported":
		r.required(node, "an unsupported check", "name")
		entry.Unsupported = r.text(node.Get("unsupported"), "unsupported").Value
		return []*Check{&entry}
	case "table":
		if knownKeys {
			r.required(node, "a check of a table", "rules")
		}
		return r.tableChecks(entry, node, names)
	case "sql", "file":
		return []*Check{r.ownCheck(entry, node)}
	}
	if knownKeys {
		r.addf(node.Pos, `a check needs "table" with "rules", or "name" with "sql"`)
	}
	return nil
}

func (r *suiteReader) ownCheck(entry Check, node *Node) *Check {
	r.refuseKeys(node, "a check with its own SQL", tableCheckKeys...)
	r.required(node, "a check with its own SQL", "name")
	entry.SQL = r.sqlOf(*r.source(node), r.shared.vars)
	if expect := node.Get("expect"); expect != nil {
		entry.Guard = true
		r.refuseKeys(node, "a guard, whose rows do not matter", "allow", "warn")
		if !expect.Is("ok") {
			r.mismatch(expect, "expect", "ok, for SQL that fails by raising an error")
		}
		return &entry
	}
	entry.Warning = r.warnedAllowance(node.Get("warn"), entry.Policy, nil)
	for _, allow := range append(keysOf(node, "allow"), keysOf(node.Get("warn"), "allow")...) {
		if strings.HasSuffix(allow.Value.Text, "%") && (entry.AllowPercent > 0 || entry.Warning != nil && entry.Warning.AllowPercent > 0) {
			r.addf(allow.Value.Pos, "a check with its own SQL returns only bad rows, so allow takes a count")
		}
	}
	return &entry
}

func (r *suiteReader) tableChecks(entry Check, node *Node, names map[string]int) []*Check {
	r.refuseKeys(node, "a check of a table", "expect")
	r.refuseKeys(node, "a check of a table, but to each of its rules", "warn")
	entry.GroupBy = r.someTexts(node.Get("group_by"), "group_by")
	entry.Lookback = r.leeway(node.Get("lookback"), "lookback")
	if !hasAny(node, "group_by") || !hasAny(node, "last") {
		r.refuseKeys(node, `a check without both "group_by" and "last"`, "lookback")
	}
	entry.Where = r.sql(node.Get("where"), "where")
	entry.AllowEmpty = r.flag(node.Get("allow_empty"), "allow_empty")
	if sample := node.Get("sample"); sample != nil {
		entry.Sample = append([]Text{}, r.texts(sample, "sample")...)
	}
	if hasAny(node, "partition", "last") {
		entry.Partition = r.optionalText(r.required(node, `a check with "last"`, "partition"), "partition")
		entry.Last = r.duration(r.required(node, `a check with "partition"`, "last"), "last")
	}
	tables := r.someTexts(node.Get("table"), "table")
	var checks []*Check
	for _, table := range tables {
		check := entry
		check.Table, check.Name = &table, cmp.Or(entry.Name, table.Value)
		check.Rules = r.rules(node.Get("rules"), ruleContext{table.Value, true, len(tables) > 1, entry.Label, entry.Policy, names})
		checks = append(checks, &check)
	}
	return checks
}

// envs refuses a name that the project lacks, since the check would then never run.
func (r *suiteReader) envs(node *Node) []string {
	var names []string
	for _, env := range r.someTexts(node, "envs") {
		if !slices.Contains(r.shared.envs, env.Value) {
			r.addf(env.Pos, "no environment %q in %s%s", env.Value, ProjectFile, suggest.DidYouMean(env.Value, r.shared.envs))
		}
		names = append(names, env.Value)
	}
	return names
}

// someTexts is texts for a key that needs at least one.
func (d *decoder) someTexts(node *Node, what string) []Text {
	if node != nil && node.Kind == List {
		d.filledList(node, what)
	}
	return d.texts(node, what)
}

func (d *decoder) policy(node *Node, inherited Policy) Policy {
	policy := inherited
	if severity := d.choice(node.Get("severity"), "severity", "warn", "fail", "error"); severity != "" {
		policy.Warn = severity == "warn"
	}
	allow := node.Get("allow")
	if allow == nil {
		return policy
	}
	var err error
	policy.AllowRows, policy.AllowPercent = 0, 0
	if number, isShare := strings.CutSuffix(allow.Text, "%"); isShare {
		policy.AllowPercent, err = strconv.ParseFloat(strings.TrimSpace(number), 64)
	} else {
		policy.AllowRows, err = strconv.ParseInt(number, 10, 64)
	}
	if inRange := policy.AllowRows >= 0 && policy.AllowPercent >= 0 && policy.AllowPercent <= 100; err != nil || !inRange {
		d.mismatch(allow, "allow", "a count of rows, or a percentage such as 0.5%")
	}
	return policy
}
