package mat

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

// A loggedGame is a game of the log as a transcript would show it: with no tied
// opening roll, and none that is rolled again.
type loggedGame struct {
	seal   *events.Entry
	steps  []loggedStep
	reveal *events.Entry // nil if there is none
}

// A loggedStep is a roll or a cube action.
type loggedStep struct {
	*events.Entry
	seat   events.Seat
	move   *events.Entry // nil if the roll was not played
	before backgammon.Board
	after  backgammon.Board
}

// follow arranges a game's entries, the seal first. It stops before a move that
// cannot be made, which only a failed game has.
func follow(entries []*events.Entry) loggedGame {
	g := loggedGame{seal: entries[0]}
	board := backgammon.Start()
	for _, e := range entries[1:] {
		step := loggedStep{Entry: e, seat: e.Seat.V, before: board, after: board}
		switch {
		case e.Kind == events.KindReveal:
			g.reveal = e
		case e.Kind == events.KindMove:
			if !g.move(e, &board) {
				return g
			}
		case e.Kind == events.KindCube, e.Kind == events.KindRoll && e.Seat.Set:
			g.steps = append(g.steps, step)
		case e.Kind == events.KindRoll && !e.Dice.Double() && !g.seal.Seal.Has(events.OptionReroll):
			if e.Dice[1] > e.Dice[0] {
				step.seat = 1
			}
			g.steps = append(g.steps, step)
		}
	}
	return g
}

func (g *loggedGame) move(e *events.Entry, board *backgammon.Board) bool {
	if len(g.steps) == 0 {
		return false
	}
	roll := &g.steps[len(g.steps)-1]
	if roll.Kind != events.KindRoll || roll.move != nil || board.Play(roll.seat, roll.Dice, e.Play) != nil {
		return false
	}
	roll.move, roll.after = e, *board
	return true
}

func (g *loggedGame) hasMoves() bool { return g.seal.Seal.Rules == events.RulesBackgammon }

// winner returns who won and how much, if anybody did.
func (g *loggedGame) winner() (events.Seat, int, bool) {
	if g.reveal == nil {
		return 0, 0, false
	}
	return g.reveal.Winner.V, g.reveal.Points, g.reveal.Winner.Set
}

// highFirst puts dice in the order of a transcript.
func highFirst(d events.Dice) events.Dice { return events.Dice{max(d[0], d[1]), min(d[0], d[1])} }
