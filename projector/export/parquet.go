package export

import (
	"bufio"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/rollbook/rollbook/events/trust"
)

// rowGroup is the number of rows that are held in memory, compressed, before they are written.
const rowGroup = 1 << 17

// checkpointKey names the whole signed checkpoint in a Parquet file's metadata.
const checkpointKey = "rollbook.checkpoint"

type parquetEncoder struct {
	writer *parquet.GenericWriter[any]
	rows   [1]parquet.Row
}

func newParquet(w *bufio.Writer, columns []column, c trust.Checkpoint) encoder {
	root := ordered{Group: parquet.Group{}}
	for _, c := range columns {
		root.Group[c.name] = parquet.Optional(c.kind.node())
	}
	sorted := root.Group.Fields()
	for _, c := range columns {
		root.fields = append(root.fields, sorted[slices.IndexFunc(sorted, func(f parquet.Field) bool { return f.Name() == c.name })])
	}
	return &parquetEncoder{writer: parquet.NewGenericWriter[any](w, parquet.NewSchema("rollbook", root),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroup),
		parquet.KeyValueMetadata(checkpointKey, string(c.Note)))}
}

// ordered keeps its fields in the order of the columns. A Group sorts them by name.
type ordered struct {
	parquet.Group
	fields []parquet.Field
}

func (o ordered) Fields() []parquet.Field { return o.fields }

func (k kind) node() parquet.Node {
	switch k {
	case integer:
		return parquet.Int(64)
	case boolean:
		return parquet.Leaf(parquet.BooleanType)
	case timestamp:
		return parquet.Timestamp(parquet.Millisecond)
	case text:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	default:
		// Not every reader knows the type JSON, or the library's default encoding of text.
		return parquet.Encoded(parquet.String(), &parquet.Plain)
	}
}

func (e *parquetEncoder) write(row []value) error {
	for i, v := range row {
		defined := 1
		if v.IsNull() {
			defined = 0
		}
		row[i] = v.Level(0, defined, i)
	}
	e.rows[0] = row
	_, err := e.writer.WriteRows(e.rows[:])
	return err
}

func (e *parquetEncoder) close() error { return e.writer.Close() }
