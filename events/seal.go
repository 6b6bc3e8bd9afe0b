package events

import "slices"

// A Seal holds the fields of the entry that opens a game.
type Seal struct {
	Server     string
	Match      string
	Number     int64
	Scheme     Scheme
	Rules      Rules
	Variant    string // "" if left out
	Options    []Option
	First      Opt[Seat]
	Length     int // 0 in money play
	Score      Opt[[2]int64]
	Players    [2]string
	Keys       [2]Hex // Ed25519 public keys; empty for a seat without one
	House      Opt[Seat]
	Tags       [2][]string
	Custody    Custody
	TTL        int64 // seconds
	Commitment Commitment
}

// Has reports whether the game is played with an option.
func (s *Seal) Has(o Option) bool { return slices.Contains(s.Options, o) }

// A Scheme says what a draw covers, and whether it is anchored.
type Scheme string

// The schemes.
const (
	SchemeSealed         Scheme = "sealed"
	SchemeLive           Scheme = "live"
	SchemeCorrespondence Scheme = "correspondence"
)

// Rules says whether a game's moves are logged and checked.
type Rules string

// The sets of rules.
const (
	RulesBackgammon Rules = "backgammon"
	RulesDice       Rules = "dice"
)

// An Option changes the rules of one game.
type Option string

// The options.
const (
	OptionCrawford Option = "crawford"
	OptionJacoby   Option = "jacoby"
	OptionReroll   Option = "reroll"
)

// Custody says who holds a game's seeds.
type Custody string

// The holders of seeds.
const (
	CustodyLedger Custody = "ledger"
	CustodyServer Custody = "server"
)
