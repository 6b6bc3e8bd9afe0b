package projector

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rollbook/rollbook/events"
)

// The parts of the binary format of COPY, as the Postgres manual gives them.
const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	// epoch is the Unix millisecond from which Postgres counts: the start of 2000.
	epoch = 946_684_800_000
)

// rows are rows for one table, spelled for COPY as they are made. With pgx's own
// CopyFrom each value would be boxed and kept until the batch is sent, which
// costs more than checking its entry does.
type rows struct {
	data  []byte
	start int // of the newest row, which begins with the number of its fields
}

// add starts a row. Its fields follow, in the order of the table's columns.
func (r *rows) add() *rows {
	r.start = len(r.data)
	r.data = append(r.data, 0, 0)
	return r
}

func (r *rows) field(size int) []byte {
	r.data[r.start+1]++
	return binary.BigEndian.AppendUint32(r.data, uint32(size))
}

func (r *rows) nulls(n int) *rows {
	for range n {
		r.data = r.field(-1)
	}
	return r
}

func (r *rows) bigint(v int64) *rows {
	r.data = binary.BigEndian.AppendUint64(r.field(8), uint64(v))
	return r
}

func (r *rows) integer(v int64) *rows {
	r.data = binary.BigEndian.AppendUint32(r.field(4), uint32(v))
	return r
}

func (r *rows) smallint(v int) *rows {
	r.data = binary.BigEndian.AppendUint16(r.field(2), uint16(v))
	return r
}

func (r *rows) boolean(v bool) *rows {
	if r.data = append(r.field(1), 0); v {
		r.data[len(r.data)-1] = 1
	}
	return r
}

func (r *rows) time(unixMilli int64) *rows { return r.bigint((unixMilli - epoch) * 1000) }

func (r *rows) seat(s events.Opt[events.Seat]) *rows {
	if !s.Set {
		return r.nulls(1)
	}
	return r.smallint(int(s.V))
}

// positive is an integer that is null where it is 0.
func (r *rows) positive(v int64) *rows {
	if v == 0 {
		return r.nulls(1)
	}
	return r.integer(v)
}

// text is null where it is empty.
func (r *rows) text(v string) *rows {
	if v == "" {
		return r.nulls(1)
	}
	r.data = append(r.field(len(v)), v...)
	return r
}

// bytes is a bytea or a text, and null where it is empty.
func (r *rows) bytes(v []byte) *rows {
	if len(v) == 0 {
		return r.nulls(1)
	}
	r.data = append(r.field(len(v)), v...)
	return r
}

// bytesIf is null unless set.
func (r *rows) bytesIf(set bool, v []byte) *rows {
	if !set {
		return r.nulls(1)
	}
	return r.bytes(v)
}

// texts is a text[] of one dimension.
func (r *rows) texts(list []string) *rows {
	array := make([]byte, 0, 128)
	for _, word := range []int{1, 0, pgtype.TextOID, len(list), 1} { // dimensions, nulls, type, length, first index
		array = binary.BigEndian.AppendUint32(array, uint32(word))
	}
	for _, item := range list {
		array = append(binary.BigEndian.AppendUint32(array, uint32(len(item))), item...)
	}
	return r.bytes(array)
}

// copyTo sends the rows to a table of the schema rollbook_store.
func (r *rows) copyTo(ctx context.Context, tx pgx.Tx, table string) error {
	if len(r.data) == 0 {
		return nil
	}
	stream := io.MultiReader(strings.NewReader(copyHeader), bytes.NewReader(r.data), strings.NewReader(copyTrailer))
	if _, err := tx.Conn().PgConn().CopyFrom(ctx, stream, "COPY rollbook_store."+table+" FROM STDIN (FORMAT binary)"); err != nil {
		return fmt.Errorf("writing %s: %w", table, err)
	}
	return nil
}
