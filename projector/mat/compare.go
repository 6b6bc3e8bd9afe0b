package mat

import (
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
)

// An Agreement says what a transcript and a game of the log have in common.
type Agreement struct {
	Game  int64 `json:"game"` // its number in the transcript
	Rolls int   `json:"rolls"`
	Moves int   `json:"moves"`
	Cubes int   `json:"cube_actions"`
}

func (a Agreement) String() string {
	return fmt.Sprintf("Game %d of the transcript agrees with the record (rolls: %d, moves: %d, cube actions: %d).", a.Game, a.Rolls, a.Moves, a.Cubes)
}

// A Difference is the first place in which a transcript and a game of the log part.
type Difference struct {
	Game   int64  `json:"game"`           // its number in the transcript
	Line   int    `json:"line,omitempty"` // of the transcript; 0 if the difference is past its steps
	Entry  int64  `json:"entry"`          // of the log; its last step's or the seal's if the difference is past them
	Roll   int    `json:"roll"`           // that entry's n
	Detail string `json:"detail"`
}

func (d *Difference) Error() string {
	if d.Line == 0 {
		return fmt.Sprintf("game %d of the transcript differs from the record: %s", d.Game, d.Detail)
	}
	return fmt.Sprintf("game %d of the transcript differs from the record on line %d: %s", d.Game, d.Line, d.Detail)
}

// chanceAgreement is more rolls than two different games are likely to start with alike.
const chanceAgreement = 4

// Compare holds a game's entries, the seal first, against the games of a
// transcript, of which there is at least one. It takes the game with the seal's
// number, unless another clearly fits better, as where a site counts its own way.
//
// Dice may be in either order, and moves are equal if they reach one position.
// A transcript may lack the opening rolls that were not played, and a last roll
// that was not.
func Compare(transcript []*Game, entries []*events.Entry) (Agreement, *Difference) {
	logged := follow(entries)
	var best comparison
	bestFit := -1
	for _, g := range transcript {
		c := comparison{logged: &logged, game: g, Agreement: Agreement{Game: g.Number}}
		c.difference = c.run()
		fit := 2 * c.Rolls
		if g.Number == logged.seal.Seal.Number {
			fit += 2 * chanceAgreement
		}
		if c.difference == nil {
			fit++
		}
		if fit > bestFit {
			best, bestFit = c, fit
		}
	}
	return best.Agreement, best.difference
}

type comparison struct {
	Agreement
	logged     *loggedGame
	game       *Game
	seats      [2]events.Seat // by column
	difference *Difference
}

func (c *comparison) differ(line int, e *events.Entry, format string, args ...any) *Difference {
	return &Difference{Game: c.Game, Line: line, Entry: e.I, Roll: e.N, Detail: fmt.Sprintf(format, args...)}
}

// steps returns those of the transcript's steps that the log can have.
func (c *comparison) steps() []Step {
	steps := make([]Step, 0, len(c.game.Steps))
	for i, s := range c.game.Steps {
		// Some programs write a take after a beaver, which in the log needs no answer.
		takesBeaver := s.Action == events.ActionTake && i > 0 && c.game.Steps[i-1].Action == events.ActionBeaver
		if s.IsRoll() || c.logged.hasMoves() && !takesBeaver {
			steps = append(steps, s)
		}
	}
	return steps
}

// seat finds each column's seat: by the names if they are the log's, else by who starts.
func (c *comparison) seat(steps []Step) (known bool) {
	names, players := c.game.Players, c.logged.seal.Seal.Players
	same := func(column, seat int) bool { return shortName(names[column]) == shortName(players[seat]) }
	c.seats = [2]events.Seat{0, 1}
	switch {
	case same(0, 0) && same(1, 1):
	case same(0, 1) && same(1, 0):
		slices.Reverse(c.seats[:])
	case len(steps) == 0 || len(c.logged.steps) == 0:
		return false
	case steps[0].Seat != c.logged.steps[0].seat:
		slices.Reverse(c.seats[:])
	}
	return true
}

func (c *comparison) run() *Difference {
	steps, logged := c.steps(), c.logged.steps
	seated := c.seat(steps)
	last := c.logged.seal
	for i := range steps {
		s := &steps[i]
		if i == len(logged) {
			return c.differ(s.Line, last, "it has %s after the record's last step", c.describe(s))
		}
		if d := c.compare(s, &logged[i]); d != nil {
			return d
		}
		last = logged[i].Entry
	}
	if rest := logged[len(steps):]; len(rest) > 0 {
		unplayed := len(rest) == 1 && rest[0].Kind == events.KindRoll && rest[0].move == nil && c.logged.hasMoves()
		if !unplayed {
			return c.differ(0, rest[0].Entry, "it ends before %s", describe(&rest[0]))
		}
	}
	if !seated {
		return nil
	}
	return c.compareResult()
}

func (c *comparison) compare(s *Step, l *loggedStep) *Difference {
	if c.seats[s.Seat] != l.seat || s.Action != l.Action || highFirst(s.Dice) != highFirst(l.Dice) {
		return c.differ(s.Line, l.Entry, "it has %s, where the record has %s", c.describe(s), describe(l))
	}
	if !s.IsRoll() {
		c.Cubes++
		return nil
	}
	c.Rolls++
	if !c.logged.hasMoves() || s.hidden() || l.move == nil && s.Text == "" {
		return nil
	}
	board := l.before
	err := s.play(&board, l.seat)
	switch {
	case l.move == nil && (err != nil || board != l.before):
		return c.differ(s.Line, l.Entry, "it has the move %.40q for roll %d, which the record shows as not played", s.Text, l.N)
	case l.move == nil:
		return nil
	case err != nil || board != l.after:
		return c.differ(s.Line, l.move, "it has the move %.40q for roll %d (%v), where the record has %q",
			s.Text, l.N, highFirst(l.Dice), l.before.Format(l.seat, l.move.Play))
	}
	c.Moves++
	return nil
}

func (c *comparison) compareResult() *Difference {
	g, seal, reveal := c.game, c.logged.seal.Seal, c.logged.reveal
	winner, points, won := c.logged.winner()
	if reveal == nil || !g.Winner.Set {
		return nil
	}
	// Sites cap, or make up, the points that end a match.
	endsMatch := seal.Score.Set && seal.Score.V[winner]+int64(min(points, g.Points)) >= int64(seal.Length)
	switch claimed := c.seats[g.Winner.V]; {
	case !won:
		return c.differ(0, reveal, "seat %d wins in it, but the record ends in %s, with no winner", claimed, reveal.End)
	case claimed != winner:
		return c.differ(0, reveal, "seat %d wins in it, but seat %d in the record", claimed, winner)
	case g.Points != points && !endsMatch:
		return c.differ(0, reveal, "the win is worth %d in it, but %d in the record", g.Points, points)
	}
	return nil
}

func (c *comparison) describe(s *Step) string {
	switch seat := c.seats[s.Seat]; {
	case s.IsRoll():
		return fmt.Sprintf("a roll of %v by seat %d", highFirst(s.Dice), seat)
	case s.Action != "":
		return fmt.Sprintf("a %s by seat %d", s.Action, seat)
	}
	return fmt.Sprintf("%.40q", s.Text)
}

func describe(l *loggedStep) string {
	if l.Kind == events.KindRoll {
		return fmt.Sprintf("roll %d, %v by seat %d", l.N, highFirst(l.Dice), l.seat)
	}
	return fmt.Sprintf("a %s by seat %d before roll %d", l.Action, l.seat, l.N)
}
