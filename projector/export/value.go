package export

import (
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/rollbook/rollbook/events"
)

// A kind is the type of a column.
type kind int

const (
	integer kind = iota
	boolean
	timestamp // Unix milliseconds
	// Text is names of the protocol, words and base64, and starts with a letter or
	// a digit. So it needs no escape in JSON or CSV, and is no formula in a spreadsheet.
	text
	object // an entry's spelling
)

// A value is one cell. Parquet's own type serves all formats, as it holds any kind with no allocation.
type value = parquet.Value

var null = parquet.NullValue()

func only(set bool, v value) value {
	if !set {
		return null
	}
	return v
}

func intValue[T ~int | ~int64 | ~int8](n T) value { return parquet.Int64Value(int64(n)) }
func boolValue(b bool) value                      { return parquet.BooleanValue(b) }
func bytesValue(b []byte) value                   { return parquet.ByteArrayValue(b) }
func positive(n int) value                        { return only(n > 0, intValue(n)) }
func seatValue(s events.Opt[events.Seat]) value   { return only(s.Set, intValue(s.V)) }
func textValue[T ~string](s T) value              { return only(s != "", parquet.ValueOf(string(s))) }

// spell appends a value that is not null, with no quotes.
func (k kind) spell(b []byte, v value) []byte {
	switch k {
	case integer:
		return strconv.AppendInt(b, v.Int64(), 10)
	case boolean:
		return strconv.AppendBool(b, v.Boolean())
	case timestamp:
		// The layout RFC3339 is several times as fast as any other, and has no milliseconds.
		ms := v.Int64()
		b = time.UnixMilli(ms).UTC().AppendFormat(b, time.RFC3339)
		return append(b[:len(b)-1], '.', byte('0'+ms/100%10), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
	default:
		return append(b, v.ByteArray()...)
	}
}
