// Package verify gives verdicts and grades, as in sections 5 to 7 of
// docs/protocol.md. [Check] judges a game's [Record], a [Judge] the entries of a
// game that come with no proofs, and an [Auditor] every entry of a log in turn.
// All three run the state machine of package game.
package verify

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
)

// A Verdict is what can be said of a game or a log.
type Verdict string

// The verdicts. The first that applies is given.
const (
	Failed   Verdict = "failed"   // a rule is broken
	Withheld Verdict = "withheld" // the game's last entry is a lapse
	Open     Verdict = "open"     // it has no reveal yet
	Unproven Verdict = "unproven" // its chain is not trusted, or its checkpoint lacks the quorum
	Verified Verdict = "verified"
)

// A Grade says what shows that the order of a draw's steps is true.
// A higher grade is stronger.
type Grade uint8

// The grades.
const (
	Asserted Grade = iota // the ledger's word
	Signed                // every contribution is signed
	Proven                // witnesses saw the round named before its time
)

var gradeNames = []string{"asserted", "signed", "proven"}

func (g Grade) String() string { return gradeNames[g] }

// MarshalText spells the grade's name.
func (g Grade) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText reads a grade's name.
func (g *Grade) UnmarshalText(text []byte) error {
	i := slices.Index(gradeNames, string(text))
	if i < 0 {
		return fmt.Errorf("expected asserted, signed or proven, not %.20q", text)
	}
	*g = Grade(i)
	return nil
}

// A Result is the judgement of one game.
type Result struct {
	Verdict Verdict
	Grade   Grade
	Fault   *events.Fault // if the verdict is Failed

	// Game is nil if the fault is the copy's, which blames nobody and shows
	// nothing of the game. The fields after it are then not to be relied on.
	Game  *Game
	Steps Steps

	Key     string // the verifier key of the log
	Pinned  bool   // the policy lists that key
	Chain   events.Chain
	Trusted bool  // the chain is one that the verifier trusts
	Size    int64 // of a record's checkpoint
	Quorum  bool  // that checkpoint has the policy's quorum; true where there is none to check

	witnesses bool // the policy asks for some
}

// Steps counts a game's entries.
type Steps struct {
	Entries, Rolls, Moves, CubeActions, Anchors int
	Values, Signed, ByServer                    int // contributions: all, and two sorts of them
}

func countSteps(entries []*events.Entry) Steps {
	s := Steps{Entries: len(entries)}
	for _, e := range entries {
		switch e.Kind {
		case events.KindRoll:
			s.Rolls++
		case events.KindMove:
			s.Moves++
		case events.KindCube:
			s.CubeActions++
		case events.KindAnchor:
			s.Anchors++
		case events.KindContribution:
			s.Values++
		}
		if e.Sig != nil {
			s.Signed++
		}
		if e.ByServer {
			s.ByServer++
		}
	}
	return s
}

// ResultJSON holds the keys that `rollbook verify --json` prints. Game is null
// for a fault of the copy, and End is null unless the record shows a reveal.
type ResultJSON struct {
	Verdict Verdict `json:"verdict"`
	Game    *int64  `json:"game"`
	FaultJSON
	End    *events.End `json:"end"`
	Late   bool        `json:"late,omitzero"`
	Grade  Grade       `json:"precedence"`
	Pinned bool        `json:"pinned"`
	Key    string      `json:"key,omitzero"`
}

// JSON returns r's keys.
func (r Result) JSON() ResultJSON {
	keys := ResultJSON{Verdict: r.Verdict, FaultJSON: NewFaultJSON(r.Fault), Grade: r.Grade, Pinned: r.Pinned, Key: r.Key}
	if g := r.Game; g != nil {
		keys.Game, keys.Late = &g.ID, g.Late
		if g.End != "" {
			keys.End = &g.End
		}
	}
	return keys
}

// MarshalJSON spells [Result.JSON].
func (r Result) MarshalJSON() ([]byte, error) { return json.Marshal(r.JSON()) }

// FaultJSON holds the keys by which a result or a report tells of a fault.
type FaultJSON struct {
	Fault  events.Code `json:"fault,omitzero"`
	Entry  *int64      `json:"entry,omitzero"`
	Detail string      `json:"detail,omitzero"`
	Cause  string      `json:"cause,omitzero"`
}

// NewFaultJSON returns the keys for f, which are none if it is nil.
func NewFaultJSON(f *events.Fault) FaultJSON {
	if f == nil {
		return FaultJSON{}
	}
	keys := FaultJSON{Fault: f.Code, Detail: f.Detail, Cause: f.Cause}
	if f.Entry != events.NoEntry {
		keys.Entry = &f.Entry
	}
	return keys
}
