package api

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
)

// A judgement is that of a game's first entries. Whoever has its turn may read and change it.
type judgement struct {
	turn gate

	count int   // of those entries
	last  int64 // the index of the last of them
	view  gameView
	state *game.Game // nil unless the verdict is open

	proofs proofs // of the record that was judged, if one was
	final  bool   // no other record of these entries gives another view
}

// fewEntries is how many new entries are checked without waiting behind the judging of whole games.
const fewEntries = 32

// judged returns a game's view without entries, and the index of the last entry
// that it takes in. That is never before the game's newest at the time of the call.
func (a *API) judged(ctx context.Context, id int64) (view gameView, last int64, err error) {
	var count int
	newest, err := through(ctx, a.reading, func() (e *events.Entry, err error) {
		e, count, err = a.config.Archive.Last(ctx, id)
		return e, err
	})
	if err != nil {
		return view, 0, err
	}
	j, final := a.games.of(id), false
	inTurn := func(work func() error) error {
		return j.turn.do(ctx, func() error {
			err := work()
			view, last, final = j.view, j.last, j.final && j.count >= count
			a.games.charge(id, j, j.size())
			return err
		})
	}
	if newest.Kind != events.KindReveal || !a.config.Trust.Policy.NeedsWitnesses() {
		err = inTurn(func() error { return a.catchUp(ctx, id, j, count, newest) })
		return view, last, err
	}

	// Where witnesses count, only its record shows the verdict and the grade of a finished game.
	if err = inTurn(func() error { return nil }); err != nil || final {
		return view, last, err
	}
	err = a.cutting.do(ctx, func() error {
		record, _ := a.config.Archive.Record(ctx, id) // it may wait, and so must not have the turn
		return inTurn(func() error {
			if record == nil || len(record.Entries) != count || j.count > count {
				return a.catchUp(ctx, id, j, count, newest)
			}
			return a.judgeRecord(ctx, id, j, record, newest)
		})
	})
	return view, last, err
}

// catchUp brings j up to a game's newest entry, of so many.
func (a *API) catchUp(ctx context.Context, id int64, j *judgement, count int, newest *events.Entry) error {
	if j.count > 0 && j.count < count && newest.Kind != events.KindReveal {
		g := a.judging
		if count-j.count <= fewEntries {
			g = a.reading
		}
		if err := g.do(ctx, func() error { return a.advance(ctx, id, j) }); err != nil {
			return err
		}
	}
	if j.count >= count {
		return nil
	}
	return a.judging.do(ctx, func() error {
		entries, err := a.config.Archive.Game(ctx, id)
		if err == nil {
			j.set(entries[0], entries[len(entries)-1], len(entries), a.judge.Game(entries))
		}
		return err
	})
}

// advance takes in new entries as long as they leave the verdict as it is. Those
// that change it, a lapse, a first fault and a reveal, are for the one judge, and
// a game has each of them once.
func (a *API) advance(ctx context.Context, id int64, j *judgement) error {
	entries, err := a.config.Archive.GameAfter(ctx, id, j.last)
	for _, e := range entries {
		if e.Kind == events.KindReveal || j.view.End != "" {
			break
		}
		if j.view.Verdict != verify.Failed && (j.state == nil || e.Kind == events.KindLapse || j.state.Apply(e, a.judge.Checks()) != nil) {
			break
		}
		j.count, j.last = j.count+1, e.I
	}
	if j.state != nil {
		j.view.State = newGameState(j.state)
	}
	return err
}

// judgeRecord judges a finished game by its record, unless that proves no more than the one before.
func (a *API) judgeRecord(ctx context.Context, id int64, j *judgement, record *verify.Record, reveal *events.Entry) error {
	proofs := proofsOf(record, a.config.Trust.Policy)
	if j.last == reveal.I && (j.final || j.proofs == proofs) {
		return nil
	}
	return a.judging.do(ctx, func() error {
		seal, err := a.config.Archive.Entries(ctx, id, 1)
		if err != nil {
			return err
		}
		r := verify.Check(record, a.config.Trust)
		j.set(seal[0], reveal, len(record.Entries), r)
		if r.Game != nil { // or else the fault is this record's
			j.proofs, j.final = proofs, r.Quorum && !mayRise(r)
		}
		return nil
	})
}

func (j *judgement) set(seal, last *events.Entry, count int, r verify.Result) {
	j.count, j.last, j.view = count, last.I, newGameView(seal, r)
	j.state, j.proofs, j.final = nil, proofs{}, false
	if r.Verdict == verify.Open {
		j.state = r.Game.State
	}
}

// proofs are all that the verdicts on two sound records of the same entries can differ by.
type proofs struct {
	quorum     bool
	precedence [sha256.Size]byte
}

func proofsOf(record *verify.Record, policy *trust.Policy) proofs {
	p := proofs{precedence: sha256.Sum256([]byte(strings.Join(record.Precedence, "\x00")))}
	if proof, err := trust.ParseProof(record.Proof); err == nil {
		p.quorum, _ = policy.Quorum(proof.Checkpoint)
	}
	return p
}

// mayRise reports whether a witness entry could still raise a game's grade. It can prove only an anchored draw.
func mayRise(r verify.Result) bool {
	return r.Verdict == verify.Verified && r.Grade < verify.Proven &&
		slices.ContainsFunc(r.Game.State.Evidence(), func(draw game.Evidence) bool { return draw.Round != 0 })
}
