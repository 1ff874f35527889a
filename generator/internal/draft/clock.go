package draft

import "github.com/bqproof/bqproof/generator/suite"

// Clocks returns the values of now that a search may take. A draft has the first, which starts no period of the calendar.
// Together they have each day of the week, months and years of different lengths, and hours at which time zones disagree on the date.
func Clocks() (clocks []*suite.Node) {
	for _, text := range []string{
		"2024-05-15 15:35:20 UTC",        // Wednesday, and tomorrow in Tokyo but not in Shanghai
		"2023-01-01 00:00:00 UTC",        // Sunday, in the ISO year before
		"2024-12-31 23:59:59.999999 UTC", // Tuesday, in the ISO year after
		"2024-07-01 04:30:00 UTC",        // Monday, and yesterday in Chicago but, with summer time, not in New York
		"2024-02-29 07:30:00 UTC",        // Thursday, and yesterday in Los Angeles but not in Denver
		"2023-03-31 23:30:00 UTC",        // Friday, after a short month, and tomorrow in London
		"2024-11-09 10:05:00 UTC",        // Saturday
	} {
		clocks = append(clocks, &suite.Node{Kind: suite.Scalar, Text: text})
	}
	return clocks
}

func sampleNow() *suite.Node { return Clocks()[0] }
