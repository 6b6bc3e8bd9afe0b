package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
)

const (
	checkpointWait = 5 * time.Second // for any checkpoint that covers a game
	quorumWait     = 3 * time.Second // after which a log's witnesses are taken to be away

	// mostOffers is how many witness entries are weighed for one draw.
	mostOffers = 16
)

// ErrUnpublished is wrapped by the error for a game that no checkpoint covers yet.
var ErrUnpublished = errors.New("no checkpoint covers it yet; try again shortly")

// Record returns a game's record, with its precedence proofs. It waits briefly
// for a checkpoint that covers the game's newest entry and has its quorum. If
// none comes, the record shows the game as of the newest checkpoint.
func (a *Archive) Record(ctx context.Context, id int64) (*verify.Record, error) {
	indexes, err := a.indexesOf(id)
	if err != nil {
		return nil, err
	}
	c, err := a.covering(ctx, indexes[len(indexes)-1])
	if err != nil {
		return nil, err
	}
	// The game may have gone on meanwhile, and a record shows all that its checkpoint has.
	if indexes, err = a.indexesOf(id); err != nil {
		return nil, err
	}
	covered, _ := slices.BinarySearch(indexes, c.Size)
	if covered == 0 {
		return nil, fmt.Errorf("game %d: %w", id, ErrUnpublished)
	}
	entries, err := a.read(ctx, indexes[:covered])
	if err != nil {
		return nil, err
	}
	witnessed, err := a.witnessed(ctx, entries)
	if err != nil {
		return nil, err
	}
	var known *trust.Policy
	if len(witnessed) > 1 {
		known = a.Tree().Policy(ctx) // without it the record is only longer
	}
	return verify.Cut(a.Genesis(), entries, c, a.Tree().Hashes(ctx), witnessed, known)
}

// covering returns the best checkpoint that can soon be had for an entry.
func (a *Archive) covering(ctx context.Context, entry int64) (trust.Checkpoint, error) {
	var now shown
	waitUntil := func(deadline time.Time, done func() bool) error {
		brief, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		err := a.await(brief, &a.published, func() bool {
			now = a.shown
			return done()
		})
		if errors.Is(err, context.DeadlineExceeded) {
			return ctx.Err()
		}
		return err
	}
	cosigned := func() bool { return now.cosigned.Size > entry }

	err := waitUntil(time.Now().Add(checkpointWait), func() bool { return now.newest.Size > entry })
	if err == nil && now.newest.Size > entry {
		err = waitUntil(now.lacking.Add(quorumWait), cosigned)
	}
	if cosigned() {
		return now.cosigned, err
	}
	return now.newest, err
}

// witnessed returns the logged checkpoints that may prove a game's draws, in the log's order.
func (a *Archive) witnessed(ctx context.Context, game []*events.Entry) ([]trust.Checkpoint, error) {
	var wanted []int64
	for k, e := range game {
		if e.Kind != events.KindContribution || e.Round == 0 {
			continue
		}
		// A checkpoint that has the anchor was made after the round, so it is too late.
		before := int64(events.MaxInt)
		if k+1 < len(game) && game[k+1].Kind == events.KindAnchor {
			before = game[k+1].I
		}
		offers, err := a.index.Witnessed(e.I, before, mostOffers)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, offers...)
	}
	slices.Sort(wanted)
	entries, err := a.read(ctx, slices.Compact(wanted))
	if err != nil {
		return nil, err
	}
	checkpoints := make([]trust.Checkpoint, len(entries))
	for k, e := range entries {
		if checkpoints[k], err = trust.Peek(e.Checkpoint); err != nil {
			return nil, err
		}
	}
	return checkpoints, nil
}
