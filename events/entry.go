package events

import "fmt"

// Limits that the protocol sets.
const (
	Version      = 1         // of the protocol
	MaxEntrySize = 65535     // bytes
	MaxInt       = 1<<53 - 1 // any integer of an entry
	MaxRolls     = 10000     // in a game
	MaxRound     = 1<<31 - 1 // of a drand chain
)

// An Entry is one line of the log. Which of its fields count depends on Kind.
// Once it is parsed or spelled it is shared, and nobody changes it.
type Entry struct {
	// Raw is the entry's spelling and Hash its leaf hash.
	// [Entry.Parse] and [Entry.Spell] set both.
	Raw  []byte
	Hash Hash

	Stamp
	Kind Kind

	Genesis    *Genesis // genesis
	Seal       *Seal    // seal
	Checkpoint []byte   // witness: the signed note, not its base64
	Version    int64    // upgrade

	Game int64 // every later entry of a game; see also [Entry.GameID]
	Last Hash
	N    int       // contribution, anchor, roll, move, cube
	Seat Opt[Seat] // contribution, move, cube, and a roll after the opening

	Value    Hex   // contribution
	ByServer bool  // contribution
	Sig      Hex   // contribution, if it is signed
	Round    int64 // anchor, and the contribution that names it; else 0

	Signature BeaconSignature // anchor

	Dice Dice            // roll
	Seed Opt[Seed]       // reveal, and a roll in a per-roll scheme
	Next Opt[Commitment] // a roll in a per-roll scheme

	Play   Play   // move
	Action Action // cube

	End    End       // reveal
	Winner Opt[Seat] // reveal
	Points int       // reveal; 0 if left out
}

// A Stamp is an entry's place in the log.
type Stamp struct {
	I    int64 // the index, from 0
	T    int64 // the ledger's time in Unix milliseconds
	Prev Hash  // the leaf hash of entry I-1
}

// GameID returns the game that e belongs to, which for a seal is its own index.
// It reports false for the entries of the log itself.
func (e *Entry) GameID() (int64, bool) {
	switch e.Kind {
	case KindSeal:
		return e.I, true
	case KindGenesis, KindWitness, KindUpgrade:
		return 0, false
	default:
		return e.Game, true
	}
}

// An Opt is a field that may be left out.
type Opt[T comparable] struct {
	V   T
	Set bool
}

// Some returns a field that is there.
func Some[T comparable](v T) Opt[T] { return Opt[T]{v, true} }

// OptOf returns *p, or a field that is left out if p is nil.
func OptOf[T comparable](p *T) Opt[T] {
	if p == nil {
		return Opt[T]{}
	}
	return Some(*p)
}

// Ptr is the inverse of [OptOf].
func (o Opt[T]) Ptr() *T {
	if !o.Set {
		return nil
	}
	return &o.V
}

// A Kind says what an entry records.
type Kind string

// The kinds of entry.
const (
	KindGenesis      Kind = "genesis"
	KindSeal         Kind = "seal"
	KindContribution Kind = "contribution"
	KindAnchor       Kind = "anchor"
	KindRoll         Kind = "roll"
	KindMove         Kind = "move"
	KindCube         Kind = "cube"
	KindReveal       Kind = "reveal"
	KindLapse        Kind = "lapse"
	KindWitness      Kind = "witness"
	KindUpgrade      Kind = "upgrade"
)

// A Seat is 0 or 1.
type Seat int8

// Other returns the opponent's seat.
func (s Seat) Other() Seat { return 1 - s }

// Dice are the two dice of a roll, in the order in which they were drawn.
type Dice [2]int8

// Double reports whether both dice show the same face.
func (d Dice) Double() bool { return d[0] == d[1] }

func (d Dice) String() string { return fmt.Sprintf("%d-%d", d[0], d[1]) }

// An Action is something done with the doubling cube.
type Action string

// The cube actions.
const (
	ActionDouble Action = "double"
	ActionTake   Action = "take"
	ActionDrop   Action = "drop"
	ActionBeaver Action = "beaver"
)

// An End says how a game ended.
type End string

// The ends of a game.
const (
	EndBearoff End = "bearoff"
	EndDrop    End = "drop"
	EndResign  End = "resign"
	EndTimeout End = "timeout"
	EndTie     End = "tie"
	EndAbort   End = "abort"
	EndExpired End = "expired"
)

// HasWinner reports whether a reveal with this end has a winner and points.
func (e End) HasWinner() bool { return e != EndTie && e != EndAbort && e != EndExpired }

// The words that each field may have. The commonest come first.
var (
	Kinds = []Kind{
		KindRoll, KindMove, KindContribution, KindAnchor, KindCube, KindSeal,
		KindReveal, KindWitness, KindLapse, KindGenesis, KindUpgrade,
	}
	Actions   = []Action{ActionDouble, ActionTake, ActionDrop, ActionBeaver}
	Ends      = []End{EndBearoff, EndDrop, EndResign, EndTimeout, EndTie, EndAbort, EndExpired}
	Schemes   = []Scheme{SchemeSealed, SchemeLive, SchemeCorrespondence}
	RuleSets  = []Rules{RulesBackgammon, RulesDice}
	Custodies = []Custody{CustodyLedger, CustodyServer}
	// Options is in the order that a seal must keep.
	Options = []Option{OptionCrawford, OptionJacoby, OptionReroll}
)
