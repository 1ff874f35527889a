package suite

import (
	"encoding/csv"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// maxTitleLines is how many lines may stand above a header.
const maxTitleLines = 5

// ParseCSV reads delimited text under a header. The delimiter is a comma, a semicolon or a tab,
// whichever the header uses; where it could be several, usual wins.
//
// A blank cell is Null and a quoted one is Quoted. Blank lines are skipped, except that in a
// file of one column those between the header and the last row are rows holding NULL.
func ParseCSV(path, text string, usual rune) (*Data, Problems) {
	delimiter, headerLine := findHeader(text, usual)
	table := csvTable{data: &Data{Pos: fileStart(path), File: path, Rows: &Node{Kind: List, Pos: fileStart(path)}}}
	for record := range records(path, text, delimiter) {
		switch {
		case record.line() < headerLine:
		case record.problems != nil:
			return table.data, append(table.problems, record.problems...)
		case table.header == nil:
			table.setHeader(record)
		default:
			table.addRow(record)
		}
		if len(table.problems) >= maxFileProblems {
			break
		}
	}
	if table.header == nil {
		table.problems.Addf(fileStart(path), "the file is empty; it needs at least a header line")
	}
	return table.data, table.problems
}

// A record is one line of cells, or more where a quoted cell holds line breaks.
type record struct {
	cells       []*Node
	blanksAbove int
	problems    Problems
}

func (r record) line() int { return r.cells[0].Pos.Line }

// filled returns the cells that hold more than spaces.
func (r record) filled() []*Node {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell *Node) bool { return strings.TrimSpace(cell.Text) == "" })
}

func (r record) onlySpaces() bool {
	return len(r.cells) == 1 && !r.cells[0].Quoted && strings.TrimSpace(r.cells[0].Text) == ""
}

// records splits text into cells. Quotes may stand inside a bare cell, as they do in most TSV files.
// That leniency also lets the reader pass over a broken quoted cell, so each is compared with its source.
func records(path, text string, delimiter rune) iter.Seq[record] {
	return func(yield func(record) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
		cursor := newCursor(path, text)
		for {
			offset := int(reader.InputOffset())
			fields, err := reader.Read()
			if err != nil { // With these settings the only error is the end of the text.
				return
			}
			next := record{blanksAbove: len(text[offset:]) - len(strings.TrimLeft(text[offset:], "\n"))}
			offset += next.blanksAbove
			for _, field := range fields {
				rest := text[min(offset, len(text)):]
				cell := &Node{Kind: Scalar, Pos: cursor.at(offset), Text: field, Quoted: strings.HasPrefix(rest, `"`)}
				next.cells = append(next.cells, cell)
				source := field
				if cell.Quoted {
					source = `"` + strings.ReplaceAll(field, `"`, `""`) + `"`
				} else if field == "" {
					cell.Kind = Null
				}
				if !strings.HasPrefix(rest, source) || strings.HasPrefix(strings.TrimLeft(source, " "), `"`) != cell.Quoted {
					next.problems.Addf(cell.Pos, `this cell's quotes do not enclose it: put nothing before or after them, and write "" for a quote inside`)
					break
				}
				offset += len(source) + 1
			}
			if !yield(next) {
				return
			}
		}
	}
}

// findHeader returns the delimiter and the line of the header: the earliest line of
// several names, as wide as the row below it, with nothing but titles above.
// If there is none, the header is the first line.
func findHeader(text string, usual rune) (delimiter rune, line int) {
	delimiter = usual
	split := false
	for _, candidate := range []rune{usual, ',', ';', '\t'} {
		var top []record
		for record := range records("", text, candidate) {
			if !record.onlySpaces() {
				top = append(top, record)
			}
			if len(top) > maxTitleLines+1 {
				break
			}
		}
		if found := headerAmong(top, candidate == usual); found > 0 && (line == 0 || found < line) {
			delimiter, line = candidate, found
		}
		if line == 0 && !split && len(top) > 0 && len(top[0].cells) > 1 {
			delimiter, split = candidate, true
		}
	}
	return delimiter, line
}

func headerAmong(top []record, usualDelimiter bool) int {
	for i, current := range top[:min(len(top), maxTitleLines+1)] {
		names, last := current.filled(), i == len(top)-1
		fits := last && (i == 0 || current.blanksAbove > 0) || !last && len(top[i+1].cells) == len(current.cells)
		if fits && len(names) > 1 && !slices.ContainsFunc(names, func(cell *Node) bool { return !beginsLikeName(cell.Text) }) {
			return current.line()
		}
		setApart := !last && top[i+1].blanksAbove > 0
		// One word above lines such as a;b is a valid file of one column, so it is no title.
		oneColumn := i == 0 && !usualDelimiter && !setApart && len(current.cells) == 1 && !strings.ContainsAny(strings.TrimSpace(current.cells[0].Text), " =")
		if oneColumn || len(names) > 1 && (fits || !setApart) {
			break
		}
	}
	return 0
}

func beginsLikeName(text string) bool {
	return strings.IndexFunc(strings.TrimSpace(text), func(r rune) bool { return r == '_' || unicode.IsLetter(r) }) == 0
}

type csvTable struct {
	data     *Data
	header   []Field // with the cells that have no name
	problems Problems
}

func (t *csvTable) setHeader(header record) {
	if header.onlySpaces() {
		return
	}
	seen := map[string]bool{}
	for _, cell := range header.cells {
		column := Field{Name: strings.TrimSpace(cell.Text), Pos: cell.Pos}
		t.header = append(t.header, column)
		switch key := strings.ToLower(column.Name); {
		case key == "":
		case strings.Contains(key, "\r"):
			t.problems.Addf(cell.Pos, "lines end in a carriage return alone; save the file with LF or CRLF")
		case seen[key]:
			t.problems.Addf(cell.Pos, "the header names column %q twice", column.Name)
		default:
			seen[key] = true
			t.data.Header = append(t.data.Header, column)
		}
	}
}

func (t *csvTable) addRow(row record) {
	if len(t.header) == 1 {
		for above := row.blanksAbove; above > 0; above-- {
			t.addRow(record{cells: []*Node{{Pos: Pos{t.data.File, row.line() - above, 1}}}})
		}
	} else if row.onlySpaces() {
		return
	}
	if len(row.cells) != len(t.header) {
		t.problems.Addf(row.cells[0].Pos, "the header on line %d has %d cells, and this row has %d", t.header[0].Pos.Line, len(t.header), len(row.cells))
		return
	}
	node := &Node{Kind: Mapping, Pos: row.cells[0].Pos, Fields: make([]Field, 0, len(row.cells))}
	for i, cell := range row.cells {
		if column := t.header[i]; column.Name != "" {
			node.Fields = append(node.Fields, Field{column.Name, column.Pos, cell})
		} else if cell.Text != "" {
			t.problems.Addf(column.Pos, "column %d has values, but no name in the header", i+1)
		}
	}
	t.data.Rows.Items = append(t.data.Rows.Items, node)
}
