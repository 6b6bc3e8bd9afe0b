package client

import (
	"cmp"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/game"
)

// A State is a game at one moment: what to show, and what comes next.
type State struct {
	// Next is the kind of entry that play goes on with, or "" once the game is
	// revealed. [events.KindCube] is the answer to a double. Both
	// [events.KindAnchor] and [events.KindRoll] call for [Game.Roll].
	Next events.Kind
	// Seat is the one that has to move, answer or roll. An opening roll is nobody's.
	Seat events.Opt[events.Seat]
	// N is the number of the roll to be played if a move is next, and else of the next roll.
	N int
	// Dice are the dice to be played, if a move is next.
	Dice events.Dice
	// Awaited says, by seat, whose values are needed, if a contribution is next.
	Awaited [2]bool
	// MayDouble reports whether Seat may double now.
	MayDouble bool

	Board backgammon.Board
	Cube  backgammon.Cube
	// Result has an End once play has decided the game, or it is revealed.
	Result game.Result
}

// A history is a game's entries so far, and the state that they lead to.
type history struct {
	game    *game.Game // nil before the seal
	entries []*events.Entry
}

func (h *history) state() State {
	g := h.game
	if g == nil {
		return State{Next: events.KindSeal, Board: backgammon.Start()}
	}
	s := State{MayDouble: g.MayDouble(), Next: g.Next(), Board: g.Board(), Cube: g.Cube()}
	s.Seat, s.N = h.turn()
	s.Result, _ = g.Result()
	if turn, due := g.MoveDue(); due {
		s.Dice = turn.Dice
	}
	if s.Next == events.KindContribution {
		s.Awaited = [2]bool{g.Contributes(0), g.Contributes(1)}
	}
	return s
}

// turn returns the seat and the n of the next move, cube action or roll.
func (h *history) turn() (events.Opt[events.Seat], int) {
	g := h.game
	if turn, due := g.MoveDue(); due {
		return events.Some(turn.Seat), turn.N
	}
	if g.Next() == events.KindCube {
		return events.Some(g.OnTurn().V.Other()), g.N()
	}
	return g.OnTurn(), g.N()
}

// newest returns the index of the newest entry, or 0 before the seal.
func (h *history) newest() int64 {
	if h.game == nil {
		return 0
	}
	return h.game.Last().I
}

// after returns the entries past an index. Entries that come later leave them as they are.
func (h *history) after(index int64) []*events.Entry {
	place, found := slices.BinarySearchFunc(h.entries, index, func(e *events.Entry, i int64) int { return cmp.Compare(e.I, i) })
	if found {
		place++
	}
	return slices.Clip(h.entries[place:])
}

// holds reports whether e is one of the entries.
func (h *history) holds(e *events.Entry) bool {
	if e.I >= h.newest() {
		return h.game != nil && e.Hash == h.game.Last().Hash
	}
	from := h.after(e.I - 1)
	return len(from) > 0 && from[0].Hash == e.Hash
}

// rollNumber returns roll n, or nil.
func (h *history) rollNumber(n int) *events.Entry {
	for _, e := range slices.Backward(h.entries) {
		if e.Kind == events.KindRoll && e.N == n {
			return e
		}
	}
	return nil
}
