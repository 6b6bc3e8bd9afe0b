package projector

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/projector/stats"
)

// An openGame is what the projector keeps of a game until its reveal.
type openGame struct {
	*verify.Game
	sealed   int64 // Unix milliseconds
	labels   string
	observer *stats.Observer
	rolls    int64

	touched bool           // it has an entry in the batch that is being gathered
	stored  verify.Verdict // that of its row; empty if it has none yet
}

// observe follows an entry in its game's tally.
func observe(e *events.Entry, g *verify.Game) (*openGame, stats.Chances) {
	if e.Kind == events.KindSeal {
		g.Data = &openGame{Game: g, sealed: e.T, labels: spellLabels(g.Seal), observer: new(stats.Observer)}
	}
	open := g.Data.(*openGame)
	if e.Kind == events.KindRoll {
		open.rolls++
	}
	return open, open.observer.Observe(e, g)
}

// A batch is all that a stretch of entries changes. It is written in one transaction.
type batch struct {
	from   int64 // the size of the log that it follows
	cursor cursor

	tables   tables
	sums     sums
	seals    sealSet
	touched  map[int64]*openGame
	regraded map[int64]string

	// The rows that those in tables replace.
	oldGames, oldTallies []int64
}

func newBatch(from int64) *batch {
	return &batch{from: from, sums: sums{}, seals: sealSet{}, touched: map[int64]*openGame{}, regraded: map[int64]string{}}
}

// next returns the batch that follows b, with room for about as many rows.
func (b *batch) next() *batch {
	next := newBatch(b.cursor.size)
	for t := range b.tables {
		next.tables[t].data = make([]byte, 0, len(b.tables[t].data)*5/4)
	}
	return next
}

// add takes a checked entry of a game.
func (b *batch) add(e *events.Entry, g *verify.Game) {
	// A sum holds each game as it is now, so the game's old tally comes out before it changes.
	if open, ok := g.Data.(*openGame); ok && !open.touched {
		b.sums.of(open).Subtract(open.observer.Tally())
		b.oldTallies = append(b.oldTallies, g.ID)
	}
	open, chances := observe(e, g)
	if !open.touched {
		open.touched, b.touched[g.ID] = true, open
	}
	switch e.Kind {
	case events.KindSeal:
		b.seals.add(e.Seal)
	case events.KindReveal:
		b.settle(open, e)
	default:
		b.tables.addStep(e, chances)
	}
}

// settle adds the rows of a game that gets no more entries in this batch.
func (b *batch) settle(g *openGame, reveal *events.Entry) {
	if reveal != nil || g.stored != g.Verdict {
		if g.stored != "" {
			b.oldGames = append(b.oldGames, g.ID)
		}
		b.tables.addGame(g.Game, g.sealed, reveal)
	}
	b.tables.addTally(g)
	b.sums.of(g).Merge(g.observer.Tally())
	g.touched, g.stored = false, g.Verdict
	delete(b.touched, g.ID)
}

// close ends the batch. From then on it shares nothing with the audit.
func (b *batch) close(at cursor) {
	b.cursor = at
	for _, id := range slices.Sorted(maps.Keys(b.touched)) {
		b.settle(b.touched[id], nil)
	}
}

var errOvertaken = errors.New("another projector has written to the database")

// write makes all of the batch's changes, or none.
func (b *batch) write(ctx context.Context, conn *pgx.Conn) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := b.cursor.advance(ctx, tx, b.from); err != nil {
			return err
		}
		for name, games := range map[string][]int64{"games": b.oldGames, "tallies": b.oldTallies} {
			if len(games) == 0 {
				continue
			}
			if _, err := tx.Exec(ctx, `DELETE FROM rollbook_store.`+name+` WHERE game = ANY($1)`, games); err != nil {
				return fmt.Errorf("replacing %s: %w", name, err)
			}
		}
		for t := range b.tables {
			if err := b.tables[t].copyTo(ctx, tx, tableNames[t]); err != nil {
				return err
			}
		}
		var regrades pgx.Batch
		for game, grade := range b.regraded {
			regrades.Queue(`UPDATE rollbook_store.games SET precedence = $2 WHERE game = $1`, game, grade)
		}
		if err := tx.SendBatch(ctx, &regrades).Close(); err != nil {
			return fmt.Errorf("raising grades: %w", err)
		}
		return b.sums.addTo(ctx, tx)
	})
}
