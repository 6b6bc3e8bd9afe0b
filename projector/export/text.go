package export

import (
	"bufio"

	"github.com/rollbook/rollbook/events/trust"
)

// An encoder writes rows in one format. It keeps none of their values.
type encoder interface {
	write(row []value) error
	close() error
}

var encoders = map[Format]func(*bufio.Writer, []column, trust.Checkpoint) encoder{
	NDJSON: newNDJSON, CSV: newCSV, Parquet: newParquet,
}

// lines is what the formats of one row a line share.
type lines struct {
	w       *bufio.Writer
	columns []column
	line    []byte
}

func (l *lines) emit(line []byte) error {
	l.line = line[:0]
	_, err := l.w.Write(line)
	return err
}

func (*lines) close() error { return nil }

// ndjsonEncoder writes an object a line, and leaves out nulls.
type ndjsonEncoder struct{ lines }

func newNDJSON(w *bufio.Writer, columns []column, _ trust.Checkpoint) encoder {
	return &ndjsonEncoder{lines{w: w, columns: columns}}
}

func (e *ndjsonEncoder) write(row []value) error {
	b := e.line
	for i, v := range row {
		if v.IsNull() {
			continue
		}
		c := &e.columns[i]
		b = append(append(append(b, `,"`...), c.name...), `":`...)
		if c.kind == text || c.kind == timestamp {
			b = append(c.kind.spell(append(b, '"'), v), '"')
		} else {
			b = c.kind.spell(b, v)
		}
	}
	b[0] = '{'
	return e.emit(append(b, "}\n"...))
}

// csvEncoder writes a header and rows, quoted as in RFC 4180. A null is an empty field.
type csvEncoder struct{ lines }

func newCSV(w *bufio.Writer, columns []column, _ trust.Checkpoint) encoder {
	var header []byte
	for _, c := range columns {
		header = append(append(header, c.name...), ',')
	}
	header[len(header)-1] = '\n'
	_, _ = w.Write(header) // a bufio.Writer keeps its error for the next call
	return &csvEncoder{lines{w: w, columns: columns}}
}

func (e *csvEncoder) write(row []value) error {
	b := e.line
	for i, v := range row {
		switch k := e.columns[i].kind; {
		case v.IsNull():
		case k == object:
			b = appendQuoted(b, v.ByteArray())
		default:
			b = k.spell(b, v)
		}
		b = append(b, ',')
	}
	b[len(b)-1] = '\n'
	return e.emit(b)
}

func appendQuoted(b, field []byte) []byte {
	b = append(b, '"')
	for _, c := range field {
		if b = append(b, c); c == '"' {
			b = append(b, c)
		}
	}
	return append(b, '"')
}
