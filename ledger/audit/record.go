package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// ErrUnknownGame is the error for a number that is no game's.
var ErrUnknownGame = errors.New("a game's number is the index of its seal, as on its page")

// A ledger logs a witness entry within seconds of a round's naming, which may be
// after a short game's reveal. So the search goes on until both of these have passed.
const (
	afterEntries = BatchSize
	afterMillis  = 60_000
)

// Record cuts a game's record from a log, under its newest checkpoint. With no index
// to ask, it reads the log from the game's seal to just past its reveal. The verdict
// is for [verify.Check] to give. Progress may be nil.
//
// The error wraps [verify.ErrUpgraded] if the game is sealed after an upgrade, or is
// unrevealed at one and has not failed. An upgrade before the seal is seen only in
// the log's first bundle and in the seal's own.
func Record(ctx context.Context, reader *tiles.Reader, id int64, progress func(done, total int64)) (*verify.Record, error) {
	note, err := reader.Checkpoint(ctx)
	if err != nil {
		return nil, err
	}
	genesis, judge, err := readGenesis(ctx, reader, note, trust.Trust{})
	if err != nil {
		return nil, err
	}
	c, err := judge.Log().Open(note)
	if err != nil {
		return nil, err
	}
	if id < 0 || id >= c.Size {
		return nil, fmt.Errorf("there is no game %d, since the log ends with entry %d; %w", id, c.Size-1, ErrUnknownGame)
	}
	tree := reader.Tree(c.Tree())
	if err := checkStart(ctx, reader, tree, id); err != nil {
		return nil, err
	}
	s := search{id: id, judge: judge, chain: &genesis.Genesis.Beacon}
	if err := s.run(ctx, reader, tree, progress); err != nil {
		return nil, err
	}
	var known *trust.Policy
	if len(s.witnessed) > 1 {
		known = tree.Policy(ctx) // without it the record is only longer
	}
	return verify.Cut(genesis, s.entries, c, tree.Hashes(ctx), s.witnessed, known)
}

// checkStart proves the genesis, and looks in its bundle for an upgrade before a game.
// Damage to the bundle's other entries is not the game's concern.
func checkStart(ctx context.Context, reader *tiles.Reader, tree *tiles.Tree, id int64) error {
	bundle, err := reader.Bundle(ctx, 0, tree.Head().N)
	if err != nil {
		return err
	}
	wanted := []int64{0}
	var e events.Entry
	for i := int64(1); i < min(id, int64(len(bundle))) && len(wanted) == 1; i++ {
		if e.Parse(bundle[i]) == nil && e.Kind == events.KindUpgrade {
			wanted = append(wanted, i)
		}
	}
	proven, err := tree.Entries(ctx, wanted)
	if err != nil {
		return err
	}
	if last := proven[len(proven)-1]; last.Kind == events.KindUpgrade {
		return upgraded(id, last)
	}
	return nil
}

func upgraded(id int64, upgrade *events.Entry) error {
	return fmt.Errorf("game %d: from entry %d on the log follows version %d of the protocol; %w", id, upgrade.I, upgrade.Version, verify.ErrUpgraded)
}

// A search gathers a game's entries, and the checkpoints that may show their precedence.
type search struct {
	id    int64
	judge *verify.Judge
	chain *events.Chain

	entries   []*events.Entry
	witnessed []trust.Checkpoint
	round     int64         // the latest that the game has named, or 0
	reveal    *events.Entry // nil until it is found
	done      bool
}

func (s *search) run(ctx context.Context, reader *tiles.Reader, tree *tiles.Tree, progress func(done, total int64)) error {
	for batch, err := range new(spare).batches(ctx, reader, tree, s.id-s.id%tiles.Width) {
		if err != nil {
			if s.reveal != nil && events.AsFault(err) != nil {
				return nil // a fault past the game is not the game's concern
			}
			return err
		}
		for _, e := range batch {
			if err := s.take(e); err != nil || s.done {
				return err
			}
		}
		if progress != nil {
			progress(max(batch[len(batch)-1].I+1-s.id, 0), tree.Head().N-s.id)
		}
	}
	return nil
}

func (s *search) take(e *events.Entry) error {
	id, ofGame := e.GameID()
	switch {
	case e.I < s.id:
		if e.Kind == events.KindUpgrade {
			return upgraded(s.id, e)
		}
	case len(s.entries) == 0 && (e.Kind != events.KindSeal || id != s.id):
		what := "the log's " + string(e.Kind) + " entry"
		if ofGame {
			what = fmt.Sprintf("a %s of game %d", e.Kind, id)
		}
		return fmt.Errorf("there is no game %d, since that entry is %s; %w", s.id, what, ErrUnknownGame)
	case e.Kind == events.KindUpgrade:
		// A fault stands whatever follows, so an upgrade must not hide its evidence.
		if s.reveal == nil && s.judge.Game(s.entries).Verdict != verify.Failed {
			return upgraded(s.id, e)
		}
		s.done = true
	case e.Kind == events.KindWitness && s.mayBeTimely(e.Checkpoint):
		if c, err := s.judge.Log().Open(e.Checkpoint); err == nil {
			s.witnessed = append(s.witnessed, c)
		}
	case s.reveal != nil:
		s.done = s.round == 0 || e.I > s.reveal.I+afterEntries && e.T > s.reveal.T+afterMillis
	case ofGame && id == s.id:
		kept := *e
		kept.Raw = bytes.Clone(e.Raw)
		s.entries, s.round = append(s.entries, &kept), max(s.round, e.Round)
		if e.Kind == events.KindReveal {
			s.reveal = &kept
		}
	}
	return nil
}

// mayBeTimely spares a game that lasts for weeks the signatures of all checkpoints in between.
func (s *search) mayBeTimely(note []byte) bool {
	for claim := range trust.Claims(note) {
		if s.round != 0 && claim.Time < s.chain.Time(s.round)/1000 {
			return true
		}
	}
	return false
}
