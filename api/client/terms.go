package client

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
)

// Terms are what the players agree to. The game server seals a game on them, and
// each device holds the seal against them.
type Terms struct {
	// Match and Number name the game. A game that is played again takes a new number.
	Match  string `json:"match"`
	Number int64  `json:"number"`

	Scheme  events.Scheme   `json:"scheme,omitzero"`  // sealed by default
	Custody events.Custody  `json:"custody,omitzero"` // ledger by default
	Rules   events.Rules    `json:"rules,omitzero"`   // backgammon by default
	Variant string          `json:"variant,omitzero"` // the game that is played under the rules dice
	Options []events.Option `json:"options,omitzero"`

	Length int      `json:"length,omitzero"` // of the match; 0 in money play
	Score  [2]int64 `json:"score,omitzero"`  // before this game

	First *events.Seat `json:"first,omitzero"` // who starts, where there is no opening roll
	House *events.Seat `json:"house,omitzero"` // the seat that the game server plays itself
}

// mismatch says how a seal differs from the terms, or nothing if it does not.
func (t *Terms) mismatch(s *events.Seal) string {
	for _, term := range []struct {
		name           string
		sealed, agreed any
	}{
		{"match", s.Match, t.Match},
		{"number", s.Number, t.Number},
		{"scheme", s.Scheme, cmp.Or(t.Scheme, events.SchemeSealed)},
		{"custody", s.Custody, cmp.Or(t.Custody, events.CustodyLedger)},
		{"rules", s.Rules, cmp.Or(t.Rules, events.RulesBackgammon)},
		{"variant", cmp.Or(s.Variant, "none"), cmp.Or(t.Variant, "none")},
		{"options", fmt.Sprint(s.Options), fmt.Sprint(slices.Sorted(slices.Values(t.Options)))},
		{"length", s.Length, t.Length},
		{"score", s.Score.V, t.Score},
		{"first", seatName(s.First), seatName(events.OptOf(t.First))},
		{"house", seatName(s.House), seatName(events.OptOf(t.House))},
	} {
		if term.sealed != term.agreed {
			return fmt.Sprintf("the seal has %v as its %s, but the terms have %v", term.sealed, term.name, term.agreed)
		}
	}
	return ""
}

func seatName(seat events.Opt[events.Seat]) string {
	if !seat.Set {
		return "nobody"
	}
	return fmt.Sprintf("seat %d", seat.V)
}
