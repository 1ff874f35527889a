package suite

func (w *writer) checks(checks []*Check) *Node {
	names := map[string]int{}
	return w.block(listWith(checks, func(check *Check) *Node { return w.check(check, names) }))
}

func (w *writer) check(check *Check, names map[string]int) *Node {
	context := ruleContext{label: check.Label, policy: check.Policy, names: names}
	var last *Node
	if check.Table != nil {
		context.table = check.Table.Value
	}
	if check.Partition != nil {
		last = duration(check.Last)
	}
	return w.blockOf(w.label(check.Label, Label{}, context.table), []Field{
		entry("unsupported", w.prose(check.Unsupported)),
		w.sqlOrFile(check.SQL),
		entry("expect", changed(check.Guard, false, func(bool) *Node { return bare("ok") })),
		entry("table", optionalWord(check.Table)),
		entry("where", w.sqlText(check.Where)),
		entry("partition", optionalWord(check.Partition)),
		entry("last", last),
		entry("group_by", wordList(check.GroupBy)),
		entry("lookback", leeway(check.Lookback)),
		entry("sample", sampleList(check.Sample)),
		entry("allow_empty", flag(check.AllowEmpty, false)),
		entry("full_scan", flag(check.FullScan, false)),
		entry("envs", listWith(check.Envs, word)),
	}, policy(check.Policy, Policy{}), []Field{
		entry("warn", w.warning(check.Warning, nil)), entry("rules", w.rules(check.Rules, context)),
	})
}

func (w *writer) rules(rules []*Rule, context ruleContext) *Node {
	return w.block(listWith(rules, func(rule *Rule) *Node {
		_, usualName := context.name("", rule.Test, false)
		given := rule.Name
		if given == usualName {
			given = ""
		}
		context.claim(given, rule.Test, false)
		test := []Field{
			entry(rule.Test.Kind(), rule.Test.write(w)),
			entry("ignore_null", flag(rule.IgnoreNull, false)), entry("exact", flag(rule.Exact, false)),
		}
		warning := []Field{entry("warn", w.warning(rule.Warning, rule.Test))}
		return w.blockOf(w.label(rule.Label, context.label, usualName), test, policy(rule.Policy, context.policy), warning)
	}))
}

func policy(own, inherited Policy) []Field {
	severity := bare("fail")
	if own.Warn {
		severity = bare("warn")
	}
	var entries []Field
	if own.Warn != inherited.Warn {
		entries = append(entries, entry("severity", severity))
	}
	if own.AllowRows != inherited.AllowRows || own.AllowPercent != inherited.AllowPercent {
		entries = append(entries, entry("allow", allowance(own)))
	}
	return entries
}

func allowance(of Policy) *Node {
	if of.AllowPercent > 0 {
		return bare(number(of.AllowPercent).Text + "%")
	}
	return integer(of.AllowRows)
}

// sampleList writes an empty list too, which means no column.
func sampleList(columns []Text) *Node {
	if columns != nil && len(columns) == 0 {
		return &Node{Kind: List}
	}
	return wordList(columns)
}
