package game

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
)

func (g *Game) lapse(e *events.Entry) *events.Fault {
	if fault := g.checkSilence(e); fault != nil {
		return fault
	}
	g.status = Lapsed
	return nil
}

func (g *Game) checkSilence(e *events.Entry) *events.Fault {
	if silence := e.T - g.last.T; silence < g.seal.TTL*1000 {
		return g.fault(events.CodeOrder, e, "it may be closed after %d s of silence, not after %d ms", g.seal.TTL, silence)
	}
	return nil
}

// reveal checks the dice last: a reveal with the fault [events.CodeDice] is
// right in itself, and shows the rolls before it to be wrong.
func (g *Game) reveal(e *events.Entry) *events.Fault {
	result := Result{e.End, e.Winner, e.Points}
	switch won := e.End.HasWinner(); {
	case won && (!e.Winner.Set || e.Points == 0):
		return g.fault(events.CodeOrder, e, "the end %s needs a winner and points", e.End)
	case !won && (e.Winner.Set || e.Points != 0):
		return g.fault(events.CodeOrder, e, "the end %s has neither winner nor points", e.End)
	}
	if fault := g.checkResult(e, result); fault != nil {
		return fault
	}
	if e.End == events.EndExpired {
		if fault := g.checkSilence(e); fault != nil {
			return fault
		}
	}
	if fault := g.checkSeed(e); fault != nil {
		return fault
	}
	if len(g.unchecked) > 0 {
		if fault := g.checkDice(e.Seed.V, g.n-len(g.unchecked), g.unchecked...); fault != nil {
			return fault
		}
	}
	g.late, g.status, g.result = g.status == Lapsed, Revealed, result
	return nil
}

func (g *Game) checkResult(e *events.Entry, result Result) *events.Fault {
	switch {
	case g.seal.Rules == events.RulesDice:
	case g.decided() && result != g.result:
		return g.fault(events.CodeRules, e, "the result is %v, not %v", g.result, result)
	case !g.decided() && (e.End == events.EndBearoff || e.End == events.EndDrop || e.End == events.EndTie):
		return g.fault(events.CodeRules, e, "play has not decided it, so it ends in resign, timeout, abort or expired, not in %s", e.End)
	}
	return nil
}

func (r Result) String() string {
	if !r.Winner.Set {
		return string(r.End)
	}
	unit := "points"
	if r.Points == 1 {
		unit = "point"
	}
	return fmt.Sprintf("%s, with %d %s to seat %d", r.End, r.Points, unit, r.Winner.V)
}
