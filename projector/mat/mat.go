// Package mat reads and writes match transcripts in the .mat format of
// Jellyfish, which most backgammon sites and programs export, and compares a
// player's transcript with a game of the log.
package mat

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

// A Game is one game of a transcript. Seat 0 is the left column.
type Game struct {
	Site string    // from the header, if it names one
	Date time.Time // likewise; the day's start in UTC

	Number  int64
	Players [2]string // either may be empty
	Score   [2]int64  // before this game
	Steps   []Step
	Winner  events.Opt[events.Seat]
	Points  int
}

// A Step is a roll with its move, or a cube action. With neither Dice nor
// Action, it is text that could not be read.
type Step struct {
	Line   int
	Seat   events.Seat
	Dice   events.Dice // in no meaningful order
	Action events.Action
	Text   string // what follows the dice or the action
}

// IsRoll reports whether the step has dice.
func (s *Step) IsRoll() bool { return s.Dice != events.Dice{} }

// hidden reports whether the move is given as ???, as after a resignation.
func (s *Step) hidden() bool { return strings.HasPrefix(s.Text, "?") }

// A Turn is a roll of a transcript, in its position.
type Turn struct {
	*Step
	// Board is the position before the roll, and changes with the next turn.
	// It is nil after a step that could not be followed.
	Board *backgammon.Board
}

// Turns yields every roll of the game, played or not. It calls lost for the
// first step that it cannot follow, if the game goes on after it.
func (g *Game) Turns(lost func(line int, why error)) iter.Seq[Turn] {
	return func(yield func(Turn) bool) {
		board := new(backgammon.Start())
		var previous *Step
		lose := func(s *Step, why error) {
			if board != nil && why != nil {
				lost(s.Line, why)
				board = nil
			}
		}
		for i := range g.Steps {
			s := &g.Steps[i]
			if !s.IsRoll() {
				if s.Action == "" {
					lose(s, fmt.Errorf("%.40q is neither a roll nor a cube action", s.Text))
				}
				continue
			}
			if previous != nil && previous.Seat == s.Seat {
				lose(s, errors.New("one player rolls twice in a row"))
			}
			if !yield(Turn{s, board}) {
				return
			}
			unplayed := i == len(g.Steps)-1 && (s.Text == "" || s.hidden())
			if previous = s; board != nil && !unplayed {
				lose(s, s.play(board, s.Seat))
			}
		}
	}
}

// play makes the step's move for a seat.
func (s *Step) play(b *backgammon.Board, seat events.Seat) error {
	p, err := b.Parse(seat, s.Dice, s.Text)
	switch {
	case errors.Is(err, backgammon.ErrSyntax):
		return fmt.Errorf("the move is given as %.24q", s.Text)
	case err != nil:
		return err
	}
	return b.Play(seat, s.Dice, p)
}
