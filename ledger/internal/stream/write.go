package stream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rollbook/rollbook/ledger/internal/faults"
)

const publishTimeout = 3 * time.Second

// ErrFenced means that another writer has appended.
var ErrFenced = errors.New("the stream does not end where this writer left it")

// A Writer appends blocks, one at a time: with several publishes in flight,
// NATS does not fence a second writer. After an error it must not be used.
type Writer struct {
	stream *Stream
	name   string
	seq    uint64 // of the newest block
	head   Head
}

// Fence appends an empty block, if the stream ends with block seq and the log
// at head. From then on no earlier writer can append, nor can a block arrive
// that one of them still has on its way.
func (s *Stream) Fence(ctx context.Context, name string, seq uint64, head Head) (*Writer, error) {
	w := &Writer{s, name, seq, head}
	return w, w.Append(ctx, nil, head)
}

// Append stores a block of lines, after which the log ends at head. On nil the
// block is durable. On an error it may be stored, or may yet come to be, until
// the next [Stream.Fence].
func (w *Writer) Append(ctx context.Context, lines []byte, head Head) error {
	b := Block{Seq: w.seq + 1, After: w.head, Writer: w.name, Lines: lines}
	err := w.stream.publish(ctx, b)
	if err != nil {
		if err = w.stream.readBack(ctx, b, err); err != nil {
			return err
		}
		// It can be read, but what failed may have been its sync. An acknowledged block behind it settles that.
		b = Block{Seq: b.Seq + 1, After: head, Writer: w.name}
		err = w.stream.publish(ctx, b)
	}
	w.seq, w.head = b.Seq, head
	if tell := w.stream.config.Acknowledged; err == nil && tell != nil {
		tell(head.Size)
	}
	return err
}

func (s *Stream) publish(ctx context.Context, b Block) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	message := &nats.Msg{Subject: subject, Data: b.Lines, Header: nats.Header{
		jetstream.ExpectedLastSeqHeader: {strconv.FormatUint(b.Seq-1, 10)},
		headerAfter:                     {strconv.FormatInt(b.After.Size, 10) + " " + b.After.Hash.String()},
		headerWriter:                    {b.Writer},
	}}
	err := faults.Do("stream.publish", func() error {
		_, err := s.js.PublishMsg(ctx, message)
		return err
	})
	if err != nil {
		return fmt.Errorf("publishing block %d: %w", b.Seq, err)
	}
	return nil
}

// readBack returns nil if a block whose publish failed was stored all the same.
func (s *Stream) readBack(ctx context.Context, b Block, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout/3)
	defer cancel()
	switch stored, err := s.block(ctx, b.Seq); {
	case err != nil:
		return failure
	case stored.Writer != b.Writer || stored.After != b.After || !bytes.Equal(stored.Lines, b.Lines):
		return ErrFenced
	}
	return nil
}

// Confirm checks that nobody has appended since w did, so that its owner can
// answer from what it knows without appending anything.
func (w *Writer) Confirm(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	last, err := w.stream.Last(ctx)
	if err == nil && last != w.seq {
		return ErrFenced
	}
	return err
}
