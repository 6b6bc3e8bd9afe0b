package client

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// ErrGap means that entries are missing. Ask for those past [Table.After].
var ErrGap = errors.New("entries before this one are missing")

// Receive checks entries that the game server has sent, and saves them. It skips
// those that it has, and stops at a gap or an alarm. Each roll is checked here
// if its seed is shown; signatures and beacons are checked in the background.
func (t *Table) Receive(entries ...*events.Entry) error {
	t.mu.Lock()
	defer t.release()
	err := t.receive(entries)
	if settled := t.settle(); settled != nil {
		return settled
	}
	return err
}

func (t *Table) receive(entries []*events.Entry) error {
	now := t.device.config.Now().UnixMilli()
	for _, e := range entries {
		if t.stopped() {
			return nil
		}
		if e == nil {
			return errors.New("an entry is null")
		}
		if t.history.holds(e) {
			continue
		}
		if err := t.take(e, now); err != nil {
			return err
		}
		if t.history.holds(e) {
			t.journal.add(note{Entry: e, Held: now})
		}
	}
	return nil
}

// take adds an entry that is new and has been held since a Unix millisecond, or raises an alarm.
func (t *Table) take(e *events.Entry, held int64) error {
	h := &t.history
	id, ofGame := e.GameID()
	switch {
	case e.Kind == events.KindSeal && h.game == nil:
		t.takeSeal(e)
	case e.Kind == events.KindSeal && e.I == h.game.ID():
		t.find(AlarmRewritten, e.I, "the seal, which holds the first commitment, came again with other content")
	case e.Kind == events.KindSeal:
		t.find(AlarmSecondSeal, e.I, "this game was sealed as entry %d, and now again as entry %d", h.game.ID(), e.I)
	case !ofGame || h.game != nil && id != h.game.ID():
		return fmt.Errorf("the %s in entry %d is not of this game", e.Kind, e.I)
	case h.game == nil:
		return ErrGap
	case e.I > h.newest() && e.Last == h.game.Last().Hash:
		t.takeStep(e, held)
	case e.I <= h.newest() || slices.ContainsFunc(h.entries, func(old *events.Entry) bool { return old.Hash == e.Last }):
		t.find(AlarmRewritten, e.I, "the %s in entry %d takes back what was shown up to entry %d", e.Kind, e.I, h.newest())
	default:
		return ErrGap
	}
	return nil
}

func (t *Table) takeSeal(e *events.Entry) {
	var public ed25519.PublicKey
	if t.key != nil {
		public = ed25519.PublicKey(t.key[ed25519.SeedSize:])
	}
	g, fault := game.Open(e, t.device.config.Chain)
	switch mismatch := t.terms.mismatch(e.Seal); {
	case e.Seal.House == events.Some(t.seat):
		t.find(AlarmTerms, e.I, "the seal names this player's seat as the house, so the player would have no say in the dice")
	case mismatch != "":
		t.find(AlarmTerms, e.I, "%s", mismatch)
	case !bytes.Equal(e.Seal.Keys[t.seat], public):
		t.find(AlarmTerms, e.I, "the seal's key for seat %d is not this device's", t.seat)
	case fault != nil:
		t.find(AlarmFault, fault.Entry, "%v", fault)
	default:
		t.history = history{g, []*events.Entry{e}}
	}
}

func (t *Table) takeStep(e *events.Entry, held int64) {
	g := t.history.game
	if e.Kind == events.KindCube && t.gaveValue() {
		t.find(AlarmAfterValue, e.I, "a %s came after this device gave its value for roll %d, which told the server the dice", e.Action, g.N())
		return
	}
	if e.Seat == events.Some(t.seat) && !t.isOwn(e) {
		t.find(AlarmForged, e.I, "the %s of seat %d in entry %d is not one that this device sent", e.Kind, t.seat, e.I)
		return
	}
	before := t.history.state()
	foreseen := t.gaveValue() || before.Next == events.KindRoll && e.End == events.EndAbort
	if fault := g.Apply(e, later{t, e.I}); fault != nil {
		t.find(AlarmFault, fault.Entry, "%v", fault)
		return
	}
	t.history.entries = append(t.history.entries, e)
	t.notice(e, held, &before, foreseen)
}

// isOwn reports whether an entry with this seat is what the player chose.
func (t *Table) isOwn(e *events.Entry) bool {
	sent := t.sent[step{e.Kind, e.N}]
	switch e.Kind {
	case events.KindContribution:
		return e.ByServer || sent != nil && bytes.Equal(sent.Value, e.Value)
	case events.KindCube:
		return sent != nil && sent.Action == e.Action
	case events.KindMove:
		if sent != nil {
			return t.samePosition(sent.Play.Pairs, e.Play)
		}
		// Servers play a forced move for the player, who loses no choice by it.
		turn, due := t.history.game.MoveDue()
		board := t.history.game.Board()
		return !due || len(board.Plays(turn.Seat, turn.Dice)) <= 1
	default:
		return true
	}
}

// samePosition reports whether two plays of the move that is due end alike.
func (t *Table) samePosition(a, b events.Play) bool {
	turn, _ := t.history.game.MoveDue()
	afterA, afterB := t.history.game.Board(), t.history.game.Board()
	return a == b || afterA.Play(turn.Seat, turn.Dice, a) == nil && afterB.Play(turn.Seat, turn.Dice, b) == nil && afterA == afterB
}

// notice tells the player what is odd about an entry that is valid. A reveal was
// foreseen if the server chose it when it could know the roll that was due.
func (t *Table) notice(e *events.Entry, held int64, before *State, foreseen bool) {
	if e.ByServer && e.Seat.V == t.seat && t.sent[step{e.Kind, e.N}] != nil {
		t.find(NoticeReplaced, e.I, "the server made the value for roll %d, although this device sent one", e.N)
	}
	if e.Kind == events.KindContribution && e.Round != 0 {
		if late := held - t.device.config.Chain.Time(e.Round); late >= 0 {
			t.find(NoticeLate, e.I, "round %d was not seen in time: it had been out for %d ms when the entry that names it came", e.Round, late)
		}
	}
	drawn := e.Kind == events.KindContribution || e.Kind == events.KindRoll
	if drawn && t.doubleIsOut(before) {
		t.find(NoticeLostDouble, e.I, "roll %d went ahead without the double that this device sent", e.N)
	}
	switch {
	case e.Kind == events.KindLapse:
		t.find(NoticeWithheld, e.I, "the game has lapsed: the server has not shown its seed")
	case e.Kind == events.KindReveal && foreseen:
		t.find(NoticeUnrolled, e.I, "the game ended by %s in place of roll %d, which the seed's holder could know", e.End, before.N)
	}
}

// doubleIsOut reports whether this seat has sent a double that has yet to be logged.
func (t *Table) doubleIsOut(s *State) bool {
	return s.MayDouble && s.Seat.V == t.seat && t.sent[step{events.KindCube, s.N}] != nil
}
