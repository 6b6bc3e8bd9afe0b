package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/ledger/internal/stream"
)

const (
	// mostSteps bounds the time that one block takes, also where its steps are refusals.
	mostSteps = 4096
	// usualEntry is enough bytes for nearly any entry but a seal.
	usualEntry = 400
)

// A sequencer gives entries their order, for one term as the writer. Its state
// runs ahead of the stream by at most one block. If that block fails, the
// sequencer is thrown away and a new one loads what is durable: nothing is undone.
type sequencer struct {
	*Ledger
	writer *stream.Writer
	queue  *queue

	// mu is held for writing while steps are taken, and never during a publish.
	// Other goroutines read games only to prepare steps, never to answer.
	mu    sync.RWMutex
	games openGames

	fill  game.Fill // of the next entry
	block block
	marks bookmarks
	late  lateReveals
	named atomic.Int64 // past the newest entry that names a round
}

// A block gathers the entries of one publish.
type block struct {
	lines   []byte
	entries []*events.Entry
	seals   sealSet
	broken  error // the ledger's own entry was refused, so its state cannot be trusted
}

func (l *Ledger) newSequencer(ctx context.Context, writer *stream.Writer) (*sequencer, error) {
	s := &sequencer{Ledger: l, writer: writer, queue: newQueue(), games: newOpenGames()}
	s.fill.Deal = newDealer(l.config.Dir.DealerKey)
	if newest := l.archive.Newest(); newest != nil {
		s.fill.Stamp = events.Stamp{I: newest.I + 1, T: newest.T, Prev: newest.Hash}
		l.time.resume(newest.T)
	}
	if err := l.archive.OpenGames(ctx, s.load); err != nil {
		return nil, fmt.Errorf("loading the open games: %w", err)
	}
	if len(s.games.unanchored) > 0 {
		s.named.Store(s.fill.I)
	}
	l.metrics.openGames.Set(float64(len(s.games.all)))
	return s, nil
}

// load replays an entry of an open game.
func (s *sequencer) load(e *events.Entry) (err error) {
	g := s.games.all[e.Game]
	if g == nil {
		g, err = s.replay(nil, e)
	} else if fault := s.marks.apply(g, e, game.Trusting{}); fault != nil {
		err = fmt.Errorf("replaying the log: %w", fault)
	}
	if err != nil {
		return err
	}
	if e.Kind == events.KindSeal && e.Seal.Custody == events.CustodyLedger && dice.Commit(s.fill.Deal(e.Stamp)) != e.Seal.Commitment {
		return refuseToRun("the dealer key in %v does not give the seed of game %d; put back the keys that this log was made with", s.config.Dir, e.I)
	}
	s.games.track(g, e)
	return nil
}

// replay applies a logged entry to g, or starts a game if it is a seal.
func (l *Ledger) replay(g *openGame, e *events.Entry) (*openGame, error) {
	var fault *events.Fault
	switch {
	case e.Kind == events.KindSeal:
		g = new(openGame)
		g.Game, fault = game.Open(e, l.chain)
	case g == nil:
		return nil, fmt.Errorf("the index has entry %d without its game's seal", e.I)
	default:
		fault = g.apply(e, game.Trusting{})
	}
	if fault != nil {
		return nil, fmt.Errorf("replaying the log: %w", fault)
	}
	return g, nil
}

// run writes blocks until ctx ends or one fails. There is no timer: a block is
// whatever gathered during the last publish, so a lone command goes out at once.
func (s *sequencer) run(ctx context.Context) error {
	defer s.queue.close()
	var finished []*request
	for ctx.Err() == nil {
		if s.queue.admit(); s.queue.idle() {
			await(ctx, s.queue.arrived)
			continue
		}
		finished = s.gather(finished[:0])
		err := s.commit(context.WithoutCancel(ctx)) // a block on its way is seen through
		s.queue.release(finished, err == nil)
		if err != nil {
			// The term reports it only after a last checkpoint, which a stalled disk holds up too.
			s.log.Warn("a block was not written, and its commands are refused", "error", err)
			return err
		}
		clear(finished)
	}
	return nil
}

// gather starts a block and fills it with steps from the queue.
func (s *sequencer) gather(finished []*request) []*request {
	s.startBlock()
	steps, full := 0, false
	room := func() bool {
		steps++
		full = steps == mostSteps || len(s.block.lines) >= stream.BlockSize
		return !full
	}
	for !full && s.queue.more() {
		s.mu.Lock()
		finished = s.queue.take(finished, room)
		s.mu.Unlock()
	}
	return finished
}

func (s *sequencer) startBlock() {
	steps := min(s.queue.steps+int(s.queue.waking.Load()), mostSteps)
	size := usualEntry // the entries of a busy log are much like the last block's
	if n := len(s.block.entries); n >= quantum {
		size = len(s.block.lines)/n + 8
	}
	s.block = block{
		lines:   make([]byte, 0, min(steps*size, stream.BlockSize)+usualEntry),
		entries: make([]*events.Entry, 0, steps),
	}
	s.late.forgetIfMany()
	s.fill.T = max(s.fill.T, s.time.now())
	s.fill.Round, _ = s.time.roundFor(s.fill.T) // Warnings says why there is none
}

// commit makes the block durable. Until it has, nobody may learn anything of
// the block or of the state that it led to.
//
// A crash before the publish loses commands that were never answered. A crash
// after it loses nothing: the next writer reads the block from the stream.
func (s *sequencer) commit(ctx context.Context) error {
	if s.block.broken != nil {
		return s.block.broken
	}
	if len(s.block.entries) == 0 {
		return s.writer.Confirm(ctx) // even a refusal is wrong if another writer has gone on
	}
	start := time.Now()
	if err := s.writer.Append(ctx, s.block.lines, stream.Head{Size: s.fill.I, Hash: s.fill.Prev}); err != nil {
		return err
	}
	s.metrics.blockSeconds.Observe(time.Since(start).Seconds())
	s.metrics.entries.Add(float64(len(s.block.entries)))
	s.metrics.openGames.Set(float64(len(s.games.all)))
	s.archive.Append(s.block.entries)
	return nil
}

// add spells e, which has the stamp of s.fill, and puts it in the block unless
// judge refuses it. A nil judge accepts it.
func (s *sequencer) add(e *events.Entry, judge func() *events.Refusal) *events.Refusal {
	lines, err := e.Spell(s.block.lines)
	if err != nil {
		return events.Refusef(events.CodeInvalid, "%v", err)
	}
	if judge != nil {
		if refusal := judge(); refusal != nil {
			return refusal
		}
	}
	s.block.lines = append(lines, '\n')
	s.block.entries = append(s.block.entries, e)
	s.fill.I, s.fill.Prev = e.I+1, e.Hash
	return nil
}

// advance adds e if it is a legal next step of g.
func (s *sequencer) advance(g *openGame, e *events.Entry, checks *checked) *events.Refusal {
	return s.add(e, func() *events.Refusal {
		if fault := s.marks.apply(g, e, checks); fault != nil {
			return fault.Refusal()
		}
		s.games.track(g, e)
		if e.Kind == events.KindContribution && e.Round != 0 {
			s.named.Store(e.I + 1)
		}
		return nil
	})
}

// mustAccept ends the term if an entry that the ledger made itself was refused.
func (s *sequencer) mustAccept(refusal *events.Refusal) {
	if refusal != nil {
		s.block.broken = fmt.Errorf("the ledger's own entry was refused: %w", refusal)
	}
}

// addOwn logs an entry that belongs to no game, and waits until it is durable.
func (s *sequencer) addOwn(e *events.Entry) error {
	if !s.queue.do(ownLane, 1, func(int) {
		e.Stamp = s.fill.Stamp
		s.mustAccept(s.add(e, nil))
	}) {
		return errors.New("the " + string(e.Kind) + " entry could not be written")
	}
	return nil
}
