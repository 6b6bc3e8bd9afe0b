package index

import (
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollbook/rollbook/events"
)

// The first byte of a key names its table. Numbers have 8 bytes, big-endian.
const (
	commitmentTable = 'c' // server, 0, commitment → game
	sealTable       = 'd' // server, 0, match, 0, number → game
	trailTable      = 'g' // game, first index in a stretch → the steps to its other indexes there
	openTable       = 'o' // game →
	witnessTable    = 'w' // size of the checkpoint, index of the entry →
	stampTable      = 'z' // → format, size, leaf hash of entry size-1
)

// format changes with the tables, so that an index of another version is rebuilt.
const format = 1

func key(table byte, numbers ...int64) []byte {
	k := append(make([]byte, 0, 17), table)
	for _, n := range numbers {
		k = binary.BigEndian.AppendUint64(k, uint64(n))
	}
	return k
}

// number returns the i-th number of a key.
func number(key []byte, i int) int64 { return int64(binary.BigEndian.Uint64(key[1+8*i:])) }

func within(table byte) *pebble.IterOptions {
	return &pebble.IterOptions{LowerBound: key(table), UpperBound: key(table + 1)}
}

// Names have no zero byte, so the next two keys are unambiguous.

func sealKey(server, match string, number int64) []byte {
	return binary.BigEndian.AppendUint64([]byte(string(sealTable)+server+"\x00"+match+"\x00"), uint64(number))
}

func commitmentKey(server string, c events.Commitment) []byte {
	return append([]byte(string(commitmentTable)+server+"\x00"), c[:]...)
}

// appendSteps spells the differences between rising indexes as varints.
func appendSteps(value []byte, indexes []int64) []byte {
	for i := 1; i < len(indexes); i++ {
		value = binary.AppendUvarint(value, uint64(indexes[i]-indexes[i-1]))
	}
	return value
}

// appendTrail is the inverse of appendSteps.
func appendTrail(indexes []int64, first int64, steps []byte) []int64 {
	for {
		indexes = append(indexes, first)
		step, n := binary.Uvarint(steps)
		if n <= 0 {
			return indexes
		}
		first, steps = first+int64(step), steps[n:]
	}
}
