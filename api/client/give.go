package client

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

// ErrNotDue means that the game does not wait for this from this seat.
var ErrNotDue = errors.New("it is not the time for that")

const (
	valueSize    = 16 // bytes: the least that live takes, and too many to guess
	maxValueSize = 64
)

// Contribute returns this seat's value for the newest draw, for the game server
// to [Game.Relay]. However often it is asked, also after a reload, it gives one
// value for one commitment.
//
// In a per-roll scheme the value tells the server the dice, so it stands for
// the wish to roll: call it once the player has decided not to double.
func (t *Table) Contribute() (events.Command, error) {
	return t.give(events.KindContribution, func(c, _ *events.Command) error {
		c.Value = make(events.Hex, valueSize)
		_, err := rand.Read(c.Value)
		return err
	})
}

// ContributeText is [Table.Contribute] for a value that the player has typed, in
// a sealed game. The log shows its bytes to everyone, for good.
func (t *Table) ContributeText(text string) (events.Command, error) {
	return t.give(events.KindContribution, func(c, sent *events.Command) error {
		c.Value = events.Hex(text)
		switch {
		case t.history.game.PerRoll():
			return errors.New("only a sealed game takes a typed value")
		case text == "" || len(text) > maxValueSize:
			return fmt.Errorf("a typed value has 1 to %d bytes, not %d", maxValueSize, len(text))
		case sent != nil && !bytes.Equal(sent.Value, c.Value):
			return fmt.Errorf("%w: this device has given another value for this game", ErrNotDue)
		}
		return nil
	})
}

// Move returns the command for this seat's move, if the play is legal. A move
// that was given cannot be changed.
func (t *Table) Move(play events.Play) (events.Command, error) {
	return t.give(events.KindMove, func(c, sent *events.Command) error {
		c.Play = &events.Move{Pairs: play}
		if sent != nil && !t.samePosition(sent.Play.Pairs, play) {
			return fmt.Errorf("%w: this device has given another move for roll %d", ErrNotDue, c.N)
		}
		s := t.history.state()
		return s.Board.Play(t.seat, s.Dice, play)
	})
}

// Cube returns the command for this seat's double, or for its answer to one.
func (t *Table) Cube(action events.Action) (events.Command, error) {
	return t.give(events.KindCube, func(c, sent *events.Command) error {
		c.Action = action
		s := t.history.state()
		var allowed bool
		switch action {
		case events.ActionDouble:
			allowed = s.MayDouble
		case events.ActionTake, events.ActionDrop:
			allowed = s.Next == events.KindCube
		case events.ActionBeaver:
			allowed = s.Next == events.KindCube && t.terms.Length == 0
		}
		if !allowed || sent != nil && sent.Action != action {
			return fmt.Errorf("%w: seat %d cannot %s now", ErrNotDue, t.seat, action)
		}
		return nil
	})
}

// Roll returns the command with which this seat asks for its roll in a sealed
// game, having decided not to double.
func (t *Table) Roll() (events.Command, error) {
	return t.give(events.KindRoll, func(*events.Command, *events.Command) error { return nil })
}

// give returns the command that fill makes for a step, or the one that was sent
// for it before. No command leaves unless it has been saved.
func (t *Table) give(kind events.Kind, fill func(c, sent *events.Command) error) (events.Command, error) {
	t.mu.Lock()
	defer t.release()
	if t.alarm != nil {
		return events.Command{}, t.alarm
	}
	s := t.history.state()
	if why := t.whyNot(kind, &s); why != "" {
		return events.Command{}, fmt.Errorf("%w: %s", ErrNotDue, why)
	}
	c := &events.Command{Kind: kind, Game: t.history.game.ID(), N: s.N}
	at := step{kind, s.N}
	if err := fill(c, t.sent[at]); err != nil {
		return events.Command{}, err
	}
	if kind == events.KindRoll { // it holds no choice, and an opening roll has no seat
		return *c, nil
	}
	if t.sent[at] == nil {
		c.Seat = new(t.seat)
		if kind == events.KindContribution && t.key != nil {
			c.Sig = dice.Sign(t.key, t.history.game.State(), t.seat, c.Value)
		}
		t.sent[at] = c
		t.journal.add(note{Sent: c})
	}
	if err := t.journal.save(); err != nil {
		return events.Command{}, err
	}
	return *t.sent[at], nil
}

// whyNot says why this seat has no step of a kind to give, or nothing if it has.
func (t *Table) whyNot(kind events.Kind, s *State) string {
	if t.history.game == nil {
		return "the seal has not come"
	}
	own := !s.Seat.Set || s.Seat.V == t.seat
	var due bool
	switch kind {
	case events.KindContribution:
		due = s.Awaited[t.seat]
	case events.KindMove:
		due = own && s.Next == events.KindMove
	case events.KindCube:
		due = own && (s.MayDouble || s.Next == events.KindCube)
	default:
		due = own && (s.Next == events.KindRoll || s.Next == events.KindAnchor)
	}
	switch {
	case !due:
		return "the game waits for " + t.history.game.Awaits()
	case kind == events.KindCube && t.gaveValue():
		return fmt.Sprintf("this device has given its value for roll %d", s.N)
	case kind != events.KindCube && t.doubleIsOut(s):
		return "this device has doubled; send that again"
	}
	return ""
}
