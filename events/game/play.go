package game

import "github.com/rollbook/rollbook/events"

// A Result says how a game ended.
type Result struct {
	End    events.End
	Winner events.Opt[events.Seat]
	Points int
}

func (g *Game) decided() bool { return g.result.End != "" }

func (g *Game) refuseUnderDice(e *events.Entry) *events.Fault {
	return g.fault(events.CodeOrder, e, `its rules are "dice", so it has no %s entries`, e.Kind)
}

func (g *Game) move(e *events.Entry) *events.Fault {
	turn := g.due.V
	switch {
	case g.seal.Rules == events.RulesDice:
		return g.refuseUnderDice(e)
	case !g.due.Set || e.N != turn.N || e.Seat.V != turn.Seat:
		return g.outOfOrder(e)
	}
	if err := g.board.Play(turn.Seat, turn.Dice, e.Play); err != nil {
		return g.fault(events.CodeRules, e, "seat %d cannot play %v with roll %d, %v: %v", turn.Seat, e.Play, turn.N, turn.Dice, err)
	}
	g.due, g.moved = events.Opt[Turn]{}, true
	if g.board.Won(turn.Seat) {
		multiple := g.board.Multiple(turn.Seat)
		if g.seal.Has(events.OptionJacoby) && !g.cube.Owner().Set {
			multiple = 1
		}
		g.result = Result{events.EndBearoff, e.Seat, multiple * g.cube.Value()}
	}
	return nil
}

func (g *Game) cubeAction(e *events.Entry) *events.Fault {
	seat := e.Seat.V
	switch {
	case g.seal.Rules == events.RulesDice:
		return g.refuseUnderDice(e)
	case e.Action == events.ActionDouble:
		return g.double(e)
	case !g.doubled || e.N != g.n || e.Seat == g.turn:
		return g.outOfOrder(e)
	case e.Action == events.ActionTake:
		g.cube = g.cube.Take(seat)
	case e.Action == events.ActionDrop:
		g.result = Result{events.EndDrop, g.turn, g.cube.Value()}
	case g.seal.Length != 0:
		return g.fault(events.CodeRules, e, "a beaver is for money play; in a match, take or drop")
	default:
		g.cube = g.cube.Beaver(seat)
	}
	g.doubled = false
	return nil
}

func (g *Game) double(e *events.Entry) *events.Fault {
	if !g.drawing(e.N) || e.Seat != g.turn {
		return g.outOfOrder(e)
	}
	if why := g.whyNoDouble(); why != "" {
		return g.fault(events.CodeRules, e, "seat %d cannot double: %s", e.Seat.V, why)
	}
	g.doubled = true
	return nil
}

// whyNoDouble says why the seat on turn may not double before its roll, or nothing if it may.
func (g *Game) whyNoDouble() string {
	switch {
	case !g.moved:
		return "the game has had no move yet"
	case g.seal.Has(events.OptionCrawford):
		return "this is the Crawford game"
	case g.scheme.perRoll && g.draw.begun():
		return "a double comes before the contributions to its roll"
	}
	if err := g.cube.MayDouble(g.turn.V); err != nil {
		return err.Error()
	}
	return ""
}
