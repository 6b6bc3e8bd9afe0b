package verify

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// A Game is a game with its judgement so far. Only Data may be changed.
type Game struct {
	ID   int64
	Seal *events.Seal

	// State stays as it was before the game's first fault. It is nil if that
	// fault is the seal's.
	State *game.Game
	Fault *events.Fault
	// FailedAt is the entry that showed the fault. For the dice of a sealed game
	// that is the reveal, while the entry at fault is a roll.
	FailedAt int64

	Verdict Verdict    // as an audit counts it, so never Unproven
	Grade   Grade      // Asserted until the game is Verified
	End     events.End // once it has a reveal, even if it failed
	Late    bool       // its reveal came after a lapse

	// Replaying is set while an auditor that resumes is shown this game's earlier entries again.
	Replaying bool
	// Data is the place for what a hook keeps about the game.
	Data any

	lapsed  bool
	entries []int64 // kept by an auditor, so that it can resume
}

func (j *Judge) open(seal *events.Entry) *Game {
	g := &Game{ID: seal.I, Seal: seal.Seal, Verdict: Open}
	var fault *events.Fault
	if g.State, fault = game.Open(seal, &j.genesis.Beacon); fault != nil {
		g.fail(seal, fault)
	}
	return g
}

func (g *Game) fail(at *events.Entry, fault *events.Fault) {
	g.Verdict, g.Fault, g.FailedAt = Failed, fault, at.I
}

// apply takes the game's next entry, which is not past its reveal.
func (g *Game) apply(e *events.Entry, checks game.Checks) {
	verdict := Open
	switch e.Kind {
	case events.KindLapse:
		verdict, g.lapsed = Withheld, true
	case events.KindReveal:
		verdict, g.End, g.Late = Verified, e.End, g.lapsed
	}
	if g.Fault != nil {
		return
	}
	g.Verdict = verdict
	if fault := g.State.Apply(e, checks); fault != nil {
		g.fail(e, fault)
	}
}

// grade returns the lowest grade of the draws that gave a verified game its rolls.
// It asks proven about each of them that is anchored.
func (g *Game) grade(proven func(game.Evidence) bool) Grade {
	draws := g.State.Evidence()
	if len(draws) == 0 {
		return Asserted
	}
	lowest := Proven
	for _, draw := range draws {
		if draw.Round == 0 || !proven(draw) {
			lowest = min(lowest, unwitnessed(draw))
		}
	}
	return lowest
}

// unwitnessed returns the grade of a draw that is not proven.
func unwitnessed(draw game.Evidence) Grade {
	if draw.Signed {
		return Signed
	}
	return Asserted
}

// margin is the least number of seconds between a cosignature that counts and its round.
const margin = 2

// inTime reports whether a cosignature of a Unix second counts for a round.
func inTime(cosigned int64, chain *events.Chain, round int64) bool {
	return cosigned <= chain.Time(round)/1000-margin
}

func neverProven(game.Evidence) bool { return false }
