package checks

import (
	"fmt"
	"strings"

	"github.com/bqproof/bqproof/generator/suite"
)

// leastHistory is the days of history that drift needs, unless its window is shorter.
const leastHistory = 7

// drift reads its own window of days, in place of the check's `last`.
func (b *builder) drift(rule *suite.Rule, test *suite.Drift) string {
	by, first := b.clock(test.By), fmt.Sprintf("TIMESTAMP(DATE_SUB(@run_date, INTERVAL %d DAY))", test.WindowDays+1)
	filters := []string{by.compare(">=", first), by.compare("<", "TIMESTAMP(@run_date)")}
	if partition := b.check.Partition; partition != nil && !strings.EqualFold(partition.Value, test.By.Value) {
		filters = append(filters, b.clock(*partition).since(first))
	}

	needed := min(test.WindowDays, leastHistory)
	short := fmt.Sprintf("total > 0 AND metric IS NOT NULL AND days < %d", needed)
	// The last term absorbs the rounding in the mean of a constant history.
	near := fmt.Sprintf("ABS(metric - mean) <= %s * deviation + ABS(mean) * 1e-12", decimal(test.MaxSigma))
	message := fmt.Sprintf("CASE WHEN metric IS NULL THEN %s WHEN %s THEN %s ELSE %s END",
		format("the metric is NULL on %t", "day"), short,
		format(fmt.Sprintf("the history is too short: %%d of the %d days that are needed", needed), "days"),
		format("the metric is %g on %t, against a mean of %g and a standard deviation of %g over %d days; the limit is "+decimal(test.MaxSigma)+" deviations",
			"metric", "day", "mean", "deviation", "days"))
	b.judge(rule, b.needingRows(verdict{
		good: fmt.Sprintf("days >= %d AND %s", needed, near), severity: fmt.Sprintf("IF(%s, 'warn', %s)", short, severity(rule.Policy)),
		message: message, examined: "total", bad: fmt.Sprintf("IF(total = 0 OR %s OR %s, 0, 1)", short, near),
		more: format(`,"metric":%s,"mean":%s,"deviation":%s,"days":%d`, "TO_JSON_STRING(metric)", "TO_JSON_STRING(mean)", "TO_JSON_STRING(deviation)", "days"),
	}, format("there are no rows on %t", "day")))
	return render("drift", struct{ Day, Metric, From string }{
		"DATE(" + by.instant() + ")", b.expression(test.Metric), b.from(b.table, b.check.Where, filters...),
	})
}
