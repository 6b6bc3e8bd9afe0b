package stream

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
)

// BlockSize is the size past which a block takes no further entry. With the
// largest entry after that, a block still fits NATS's default limit of 1 MB.
const BlockSize = 512 << 10

const (
	// headerAfter places a block in the log, even an empty one: "<size> <leaf hash>".
	headerAfter  = "Rollbook-After"
	headerWriter = "Rollbook-Writer"
)

// A Head is the end of a log: its size, and the leaf hash of its newest entry.
type Head struct {
	Size int64
	Hash events.Hash
}

// HeadOf returns the head of the log whose newest entry is e, or nil.
func HeadOf(e *events.Entry) Head {
	if e == nil {
		return Head{}
	}
	return Head{e.I + 1, e.Hash}
}

// A Block is one message of the stream.
type Block struct {
	Seq    uint64 // from 1
	After  Head   // the log before it
	Writer string
	Lines  []byte // entries, each with a newline
}

// Entries returns the spellings of b's entries.
func (b Block) Entries() [][]byte {
	entries := make([][]byte, 0, bytes.Count(b.Lines, []byte{'\n'}))
	for line := range bytes.Lines(b.Lines) {
		entries = append(entries, bytes.TrimSuffix(line, []byte{'\n'}))
	}
	return entries
}

func parseBlock(seq uint64, header nats.Header, lines []byte) (Block, error) {
	b := Block{Seq: seq, Writer: header.Get(headerWriter), Lines: lines}
	size, hash, _ := strings.Cut(header.Get(headerAfter), " ")
	var err error
	if b.After.Size, err = strconv.ParseInt(size, 10, 64); err != nil || b.After.Hash.UnmarshalText([]byte(hash)) != nil {
		return b, fmt.Errorf("%w: message %d is no block", ErrDamaged, seq)
	}
	return b, nil
}
