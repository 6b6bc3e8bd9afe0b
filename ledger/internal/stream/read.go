package stream

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Forever is the end of a range of [Stream.Blocks] that waits for new ones.
const Forever = math.MaxUint64

// readTimeout is how long a block that is known to exist may take to come.
const readTimeout = 10 * time.Second

// askLeader makes a request again if it gets no answer, soon at first: while a
// cluster elects a leader, requests are dropped rather than refused.
func askLeader[T any](ctx context.Context, request func(context.Context) (T, error)) (answer T, err error) {
	for _, seconds := range []int{1, 1, 1, 2, 5} {
		try, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		answer, err = request(try)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			break
		}
	}
	return answer, err
}

// block asks the stream's leader for one block.
func (s *Stream) block(ctx context.Context, seq uint64) (Block, error) {
	message, err := askLeader(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return s.stream.GetMsg(ctx, seq) })
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return Block{}, fmt.Errorf("%w: block %d is missing", ErrDamaged, seq)
	} else if err != nil {
		return Block{}, fmt.Errorf("reading block %d: %w", seq, err)
	}
	return parseBlock(seq, message.Header, message.Data)
}

// Find returns the block that holds the entry with an index, or the last block
// if none does yet. The stream has blocks up to last, which is not 0.
func (s *Stream) Find(ctx context.Context, index int64, last uint64) (uint64, error) {
	// The entry is nearly always near the end, so the steps start small and double.
	low, high := uint64(1), last
	for step := uint64(1); low < high; step *= 2 {
		probe := high - min(step-1, (high-low)/2)
		b, err := s.block(ctx, probe)
		if err != nil {
			return 0, err
		}
		if b.After.Size <= index {
			low = probe
		} else {
			high = probe - 1
		}
		step = min(step, last)
	}
	return low, nil
}

// Blocks yields the blocks from first to last, with none left out, or an error.
func (s *Stream) Blocks(ctx context.Context, first, last uint64) iter.Seq2[Block, error] {
	if first > last || last-first < few {
		return s.oneByOne(ctx, first, last)
	}
	return func(yield func(Block, error) bool) {
		consumer, err := s.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
			DeliverPolicy:     jetstream.DeliverByStartSequencePolicy,
			OptStartSeq:       first,
			InactiveThreshold: readTimeout,
			MaxResetAttempts:  1, // callers try again, and can be stopped meanwhile
		})
		var messages jetstream.MessagesContext
		if err == nil {
			// A short pull lets a consumer whose server has died be noticed within seconds.
			messages, err = consumer.Messages(jetstream.PullMaxBytes(8*BlockSize), jetstream.PullExpiry(2*time.Second), jetstream.PullHeartbeat(time.Second))
		}
		if err != nil {
			yield(Block{}, fmt.Errorf("reading from block %d: %w", first, err))
			return
		}
		defer messages.Stop()
		for seq := first; ; seq++ {
			b, err := s.next(ctx, messages, seq, last != Forever)
			if !yield(b, err) || err != nil || seq == last {
				return
			}
		}
	}
}

func (s *Stream) next(ctx context.Context, messages jetstream.MessagesContext, seq uint64, exists bool) (Block, error) {
	wait := ctx
	if exists {
		var cancel context.CancelFunc
		wait, cancel = context.WithTimeout(ctx, readTimeout)
		defer cancel()
	}
	message, err := messages.Next(jetstream.NextContext(wait))
	if err != nil {
		if exists && ctx.Err() == nil {
			// NATS passes over a block that it cannot read. Asked for it by number, it says so.
			if _, err := s.block(ctx, seq); err != nil {
				return Block{}, err
			}
		}
		return Block{}, fmt.Errorf("reading block %d: %w", seq, err)
	}
	about, err := message.Metadata()
	if err != nil {
		return Block{}, err
	}
	if about.Sequence.Stream != seq {
		return Block{}, fmt.Errorf("%w: block %d is missing", ErrDamaged, seq)
	}
	return parseBlock(seq, message.Headers(), message.Data())
}

// few blocks are asked for one by one. A consumer reads megabytes ahead, and a
// cluster may place it on a node that has just been lost, which would hold up a takeover.
const few = 256

func (s *Stream) oneByOne(ctx context.Context, first, last uint64) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		for seq := first; seq <= last; seq++ {
			if b, err := s.block(ctx, seq); !yield(b, err) || err != nil {
				return
			}
		}
	}
}

// Entries returns the spellings of the entries from index from up to to, as
// they are stored. The caller checks them.
func (s *Stream) Entries(ctx context.Context, from, to int64) ([][]byte, error) {
	last, err := s.Last(ctx)
	if err != nil {
		return nil, err
	}
	first, err := s.Find(ctx, from, last)
	if err != nil {
		return nil, err
	}
	blocks := s.Blocks(ctx, first, last)
	if to-from <= few {
		blocks = s.oneByOne(ctx, first, last)
	}
	var entries [][]byte
	for b, err := range blocks {
		if err != nil {
			return nil, err
		}
		for i, entry := range b.Entries() {
			if index := b.After.Size + int64(i); index >= from && index < to {
				entries = append(entries, entry)
			}
		}
		if int64(len(entries)) >= to-from {
			return entries, nil
		}
	}
	return nil, fmt.Errorf("%w: it ends before entry %d", ErrDamaged, to-1)
}

// Tail returns, in order, the blocks that can still be read of a damaged stream,
// from the one with the entry of an index on.
func (s *Stream) Tail(ctx context.Context, index int64) ([]Block, error) {
	info, err := s.stream.Info(ctx)
	if err != nil {
		return nil, err
	}
	var tail []Block
	for seq := info.State.LastSeq; seq >= max(info.State.FirstSeq, 1); seq-- {
		b, err := s.block(ctx, seq)
		if errors.Is(err, ErrDamaged) {
			continue
		} else if err != nil {
			return nil, err
		}
		if tail = append(tail, b); b.After.Size <= index {
			break
		}
	}
	slices.Reverse(tail)
	return tail, nil
}
