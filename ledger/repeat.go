package ledger

import (
	"context"
	"errors"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/ledger/archive"
)

// A step is what a game has only one of. Two commands for one step are either a
// repeat or a conflict.
type step struct {
	kind events.Kind
	n    int
	seat events.Opt[events.Seat]
}

func stepOf(kind events.Kind, n int, seat events.Opt[events.Seat]) step {
	if kind != events.KindContribution && kind != events.KindCube {
		seat = events.Opt[events.Seat]{}
	}
	return step{kind, n, seat}
}

// mayHaveTaken is false only if an open game cannot have a command's step, so
// that its history need not be read.
func mayHaveTaken(g *openGame, c *events.Command) bool {
	switch c.Kind {
	case events.KindReveal:
		return false
	case events.KindRoll:
		return c.N < g.N()
	case events.KindMove:
		due, isDue := g.MoveDue()
		return c.N < g.N() && (!isDue || c.N != due.N)
	default:
		return c.N <= g.N()
	}
}

// consultHistory answers those of a hold's commands whose steps are in the log,
// and reports whether the hold's commands are to be queued again. No answer is
// stored for this: a repeat is a command that, completed at the same point of
// the game, gives the very entry that is logged there.
func (b *batch) consultHistory(ctx context.Context, h *hold) bool {
	first := &b.answers[h.commands[0]]
	refusal := first.Error
	*first = events.Answer{}
	g, newest, err := b.compare(ctx, h)
	switch {
	case errors.Is(err, archive.ErrUnknownGame):
	case errors.Is(err, errOthersGame):
		refusal = refuseForbidden(h.game)
	case err != nil && ctx.Err() != nil:
		refusal = refuseUnavailable(err)
	case err != nil:
		refusal = b.refuseUnreadable(err)
	case first.Entry != nil:
		return true
	case first.Error != nil:
		return false
	case newest == events.KindReveal:
		refusal = events.Refusef(events.CodeOrphan, "game %d: it is revealed, and takes no new step", h.game)
	case newest == events.KindLapse && b.commands[h.commands[0]].Kind == events.KindReveal:
		put(&b.lapsed, h.game, lapsedGame{g, h.epoch})
		return true
	case newest == events.KindLapse:
		refusal = events.Refusef(events.CodeOrder, "game %d: it has lapsed, and takes only a reveal", h.game)
	}
	*first = events.Answer{Error: refusal}
	return false
}

var errOthersGame = errors.New("another server's game")

// compare reads as much of a hold's game as it takes to answer its first command.
// If that is all of it, it returns the game as it ends, and the kind of its newest entry.
func (b *batch) compare(ctx context.Context, h *hold) (g *openGame, newest events.Kind, err error) {
	first := h.commands[0]
	if h.recent != nil {
		entries, err := b.archive.GameAfter(ctx, h.game, h.recent.Last().I)
		if _, _, err = b.replayFor(h, h.recent, entries, err); err != nil || b.answers[first] != (events.Answer{}) {
			return nil, "", err
		}
	}
	// The seal alone answers a seal, and any command for another server's game.
	seal, err := b.archive.Entries(ctx, h.game, 1)
	switch {
	case err != nil:
		return nil, "", err
	case len(seal) == 0 || seal[0].Kind != events.KindSeal:
		return nil, "", archive.ErrUnknownGame
	case seal[0].Seal.Server != b.server.Name:
		return nil, "", errOthersGame
	case b.commands[first].Kind == events.KindSeal:
		return b.replayFor(h, nil, seal, nil)
	}
	if err := b.historians.Acquire(ctx, 1); err != nil {
		return nil, "", err
	}
	defer b.historians.Release(1)
	entries, err := b.archive.Game(ctx, h.game)
	return b.replayFor(h, nil, entries, err)
}

// replayFor applies entries, unless reading them failed, and answers each of a
// hold's commands at its step. With no game to go on from, the first is a seal.
func (b *batch) replayFor(h *hold, g *openGame, entries []*events.Entry, err error) (_ *openGame, newest events.Kind, _ error) {
	if err != nil {
		return nil, "", err
	}
	asked := map[step][]int{}
	for _, i := range h.commands {
		if c := &b.commands[i]; b.answers[i] == (events.Answer{}) {
			key := stepOf(c.Kind, c.N, events.OptOf(c.Seat))
			asked[key] = append(asked[key], i)
		}
	}
	fill := game.Fill{Deal: newDealer(b.config.Dir.DealerKey)}
	for _, e := range entries {
		fill.Stamp, fill.Round = e.Stamp, e.Round
		for _, i := range asked[stepOf(e.Kind, e.N, e.Seat)] {
			b.answers[i] = b.repeat(g, i, e, &fill)
		}
		if g, err = b.replay(g, e); err != nil {
			return nil, "", err
		}
		newest = e.Kind
	}
	return g, newest, nil
}

// repeat answers command i, whose step is the entry that came next in g.
func (b *batch) repeat(g *openGame, i int, entry *events.Entry, fill *game.Fill) events.Answer {
	c := &b.commands[i]
	var (
		again   *events.Entry
		refusal *events.Refusal
		answer  = events.Answer{Entry: entry}
	)
	if c.Kind == events.KindSeal {
		again = game.CompleteSeal(c, b.server.Name, b.players[i], fill)
	} else {
		again, refusal = g.Complete(c, fill)
		answer = g.answer(entry)
	}
	if refusal == nil {
		if _, err := again.Spell(nil); err != nil {
			refusal = events.Refusef(events.CodeInvalid, "%v", err)
		} else if again.Hash == entry.Hash {
			return answer
		}
	}
	if refusal == nil || refusal.Code != events.CodeInvalid {
		id, _ := entry.GameID()
		refusal = events.Refusef(events.CodeConflict, "game %d: this step is logged with other content; a repeat must match entry %d: %s", id, entry.I, entry.Raw)
	}
	return events.Answer{Error: refusal}
}

// A lapsedGame is one that was read from the log to take a late reveal. The
// sequencer does not keep those, since most never get one.
type lapsedGame struct {
	*openGame
	epoch int
}

// lateReveals tells the sequencer whether a lapsed game was revealed after it
// was read from the log. It forgets now and then; a game that was read before
// that, in an earlier epoch, is read again.
type lateReveals struct {
	epoch int
	games map[int64]bool
}

func (r *lateReveals) add(game int64) { put(&r.games, game, true) }

// stillLapsed returns g if it is known to have had no reveal.
func (r *lateReveals) stillLapsed(g lapsedGame) *openGame {
	if g.openGame == nil || g.epoch != r.epoch || r.games[g.ID()] {
		return nil
	}
	return g.openGame
}

// forgetIfMany needs every reveal so far to be in the archive.
func (r *lateReveals) forgetIfMany() {
	if len(r.games) > mostSteps {
		*r = lateReveals{epoch: r.epoch + 1}
	}
}
