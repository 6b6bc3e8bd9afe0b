package stream

import (
	"context"

	"github.com/rollbook/rollbook/events"
)

// A Filler writes a whole log into an empty stream, in full blocks.
type Filler struct {
	writer *Writer
	lines  []byte
	head   Head
}

// Fill starts to fill a stream that [Stream.Replace] has emptied.
func (s *Stream) Fill(ctx context.Context, name string) (*Filler, error) {
	writer, err := s.Fence(ctx, name, 0, Head{})
	return &Filler{writer: writer}, err
}

// Add takes the log's next entries.
func (f *Filler) Add(ctx context.Context, entries [][]byte) error {
	for _, entry := range entries {
		f.lines = append(append(f.lines, entry...), '\n')
		f.head = Head{f.head.Size + 1, events.LeafHash(entry)}
		if len(f.lines) >= BlockSize {
			if err := f.Flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush makes all that was added durable.
func (f *Filler) Flush(ctx context.Context) error {
	lines := f.lines
	f.lines = nil
	return f.writer.Append(ctx, lines, f.head)
}
