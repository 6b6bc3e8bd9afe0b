// Package game is the one state machine of a game, as in sections 2 to 4 of
// docs/protocol.md. Applying an entry gives the next state or a fault. The
// ledger uses it to refuse commands, and every reader to judge entries.
//
// It knows one game at a time. The faults that span games (duplicate, orphan,
// and reuse by a seal) are for its callers to find.
package game

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/dice"
)

// Checks are the two slow checks. They are passed in so that a caller can run
// them ahead, in parallel, and answer from memory.
type Checks interface {
	// Beacon reports whether signature is the chain's for the round.
	Beacon(round int64, signature events.BeaconSignature) bool
	// Signature reports what [dice.Signed.Verify] would.
	Signature(s dice.Signed) bool
}

// Trusting passes both slow checks unseen. It is for entries that a ledger has
// checked, where that ledger is trusted: never for a verdict.
type Trusting struct{}

// Beacon implements [Checks].
func (Trusting) Beacon(int64, events.BeaconSignature) bool { return true }

// Signature implements [Checks].
func (Trusting) Signature(dice.Signed) bool { return true }

// A Game is the state after a game's newest entry. It keeps no entry, but it
// shares their Seal and Value, which nobody may change.
// It is not safe for concurrent use.
type Game struct {
	id     int64
	seal   *events.Seal
	scheme *scheme
	chain  *events.Chain

	last   Link
	result Result           // of a decided or revealed game
	n      int              // the next roll's number
	due    events.Opt[Turn] // the roll that awaits its move

	draw      draw
	unchecked []loggedRoll        // rolls whose seed is not shown yet
	used      []events.Commitment // sorted
	evidence  evidence

	board   backgammon.Board
	cube    backgammon.Cube
	turn    events.Opt[events.Seat] // whose the next roll is; nobody's in the opening
	moved   bool
	doubled bool // a double awaits its answer
	status  Status
	late    bool
}

// A Link identifies a game's newest entry.
type Link struct {
	I, T int64
	Hash events.Hash
}

// A Status says whether a game is over.
type Status uint8

// The statuses.
const (
	InPlay Status = iota
	Lapsed
	Revealed
)

// Open starts a game from its seal. The chain is the log's.
func Open(e *events.Entry, chain *events.Chain) (*Game, *events.Fault) {
	if flaw := sealFlaw(e.Seal); flaw != "" {
		return nil, events.Faultf(events.CodeSeal, e.I, "the seal makes no sense: %s", flaw)
	}
	g := &Game{
		id:     e.I,
		seal:   e.Seal,
		scheme: schemes[e.Seal.Scheme],
		chain:  chain,
		last:   Link{e.I, e.T, e.Hash},
		n:      1,
		turn:   e.Seal.First,
		board:  backgammon.Start(),
	}
	g.beginDraw(e.Seal.Commitment, e.Stamp)
	return g, nil
}

// Apply moves the game past its next entry, which has been parsed or spelled.
// If it returns a fault, the game is unchanged.
func (g *Game) Apply(e *events.Entry, checks Checks) *events.Fault {
	if fault := g.step(e, checks); fault != nil {
		return fault
	}
	g.last = Link{e.I, e.T, e.Hash}
	return nil
}

// Bookmark returns a copy of g from which entries that g has accepted can be
// applied again. It is cheap because it leaves out the earlier rolls and
// commitments, so it cannot find their faults, and has no grade.
func (g *Game) Bookmark() Game {
	mark := *g
	mark.unchecked, mark.used, mark.evidence = nil, nil, evidence{}
	return mark
}

// step has each kind check all its rules before it changes anything.
func (g *Game) step(e *events.Entry, checks Checks) *events.Fault {
	switch {
	case e.Game != g.id:
		return g.fault(events.CodeOrphan, e, "this %s does not go on with it", e.Kind)
	case g.status == Revealed:
		return g.fault(events.CodeOrphan, e, "it was revealed in entry %d, and takes no %s after that", g.last.I, e.Kind)
	case e.Last != g.last.Hash:
		return g.fault(events.CodeLink, e, "last is %v, but its previous entry, %d, has the hash %v", e.Last, g.last.I, g.last.Hash)
	case e.Kind == events.KindReveal:
		return g.reveal(e)
	case g.status == Lapsed:
		return g.fault(events.CodeOrder, e, "it has lapsed, and takes only a reveal, not a %s", e.Kind)
	case e.Kind == events.KindLapse:
		return g.lapse(e)
	case g.decided():
		return g.outOfOrder(e)
	}
	switch e.Kind {
	case events.KindContribution:
		return g.contribute(e, checks)
	case events.KindAnchor:
		return g.anchor(e, checks)
	case events.KindRoll:
		return g.roll(e)
	case events.KindMove:
		return g.move(e)
	default:
		return g.cubeAction(e)
	}
}

func (g *Game) fault(code events.Code, e *events.Entry, format string, args ...any) *events.Fault {
	return events.Faultf(code, e.I, "game %d: %s", g.id, fmt.Sprintf(format, args...))
}

// outOfOrder is the fault of a step that is not the one that the game waits for.
func (g *Game) outOfOrder(e *events.Entry) *events.Fault {
	step := fmt.Sprintf("%s with n %d", e.Kind, e.N)
	if e.Seat.Set && e.Kind != events.KindRoll {
		step += fmt.Sprintf(" by seat %d", e.Seat.V)
	}
	return g.fault(events.CodeOrder, e, "expected %s, not the %s", g.Awaits(), step)
}
