package events

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Limits on what a game server sends.
const (
	MaxCommands    = 1000     // in one array
	MaxCommandSize = 16 << 10 // bytes of one command, white space aside
	MaxPlayerSize  = 256      // bytes of a player's name, before it becomes a pseudonym
	MaxMoveText    = 256      // bytes of a play as text
)

// ByServer is the one value of [Command.By].
const ByServer = "server"

// A Command asks a ledger for an entry. It is that entry without the fields
// that the ledger fills in; a field at its zero value is left out.
type Command struct {
	Kind Kind `json:"kind"`

	Match      string       `json:"match,omitzero"`
	Number     int64        `json:"number,omitzero"`
	Scheme     Scheme       `json:"scheme,omitzero"`
	Rules      Rules        `json:"rules,omitzero"`
	Variant    string       `json:"variant,omitzero"`
	Options    []Option     `json:"options,omitzero"`
	First      *Seat        `json:"first,omitzero"`
	Length     *int         `json:"length,omitzero"`
	Score      *[2]int64    `json:"score,omitzero"`
	Players    *[2]string   `json:"players,omitzero"`
	Keys       *[2]Hex      `json:"keys,omitzero"`
	House      *Seat        `json:"house,omitzero"`
	Tags       *[2][]string `json:"tags,omitzero"`
	TTL        *int64       `json:"ttl,omitzero"`
	Commitment *Commitment  `json:"commitment,omitzero"`

	Game   int64       `json:"game,omitzero"`
	N      int         `json:"n,omitzero"`
	Seat   *Seat       `json:"seat,omitzero"`
	Value  Hex         `json:"value,omitzero"`
	By     string      `json:"by,omitzero"`
	Sig    Hex         `json:"sig,omitzero"`
	Dice   *Dice       `json:"dice,omitzero"`
	Seed   *Seed       `json:"seed,omitzero"`
	Next   *Commitment `json:"next,omitzero"`
	Play   *Move       `json:"play,omitzero"`
	Action Action      `json:"action,omitzero"`
	End    End         `json:"end,omitzero"`
	Winner *Seat       `json:"winner,omitzero"`
	Points *int        `json:"points,omitzero"`

	undecoded *Refusal
}

// CommandKeys lists, for each kind of command, the keys that it must have and
// those that it may have, besides kind.
var CommandKeys = map[Kind]struct{ Required, Optional []string }{
	KindSeal: {
		[]string{"match", "number", "players"},
		[]string{"scheme", "rules", "variant", "options", "first", "length", "score", "keys", "house", "tags", "ttl", "commitment"},
	},
	KindContribution: {[]string{"game", "n", "seat"}, []string{"value", "by", "sig"}},
	KindRoll:         {[]string{"game", "n"}, []string{"seat", "dice", "seed", "next"}},
	KindMove:         {[]string{"game", "n", "play"}, []string{"seat"}},
	KindCube:         {[]string{"game", "n", "seat", "action"}, nil},
	KindReveal:       {[]string{"game"}, []string{"end", "winner", "points", "seed"}},
}

// appendKeys appends the keys that c has.
func (c *Command) appendKeys(keys []string) []string {
	has := func(key string, there bool) {
		if there {
			keys = append(keys, key)
		}
	}
	has("match", c.Match != "")
	has("number", c.Number != 0)
	has("scheme", c.Scheme != "")
	has("rules", c.Rules != "")
	has("variant", c.Variant != "")
	has("options", c.Options != nil)
	has("first", c.First != nil)
	has("length", c.Length != nil)
	has("score", c.Score != nil)
	has("players", c.Players != nil)
	has("keys", c.Keys != nil)
	has("house", c.House != nil)
	has("tags", c.Tags != nil)
	has("ttl", c.TTL != nil)
	has("commitment", c.Commitment != nil)
	has("game", c.Game != 0)
	has("n", c.N != 0)
	has("seat", c.Seat != nil)
	has("value", c.Value != nil)
	has("by", c.By != "")
	has("sig", c.Sig != nil)
	has("dice", c.Dice != nil)
	has("seed", c.Seed != nil)
	has("next", c.Next != nil)
	has("play", c.Play != nil)
	has("action", c.Action != "")
	has("end", c.End != "")
	has("winner", c.Winner != nil)
	has("points", c.Points != nil)
	return keys
}

// Check refuses a command that could not be decoded or has the wrong keys for
// its kind. The ranges of its fields are checked when its entry is spelled.
func (c *Command) Check() *Refusal {
	if c.undecoded != nil {
		return c.undecoded
	}
	want, ok := CommandKeys[c.Kind]
	if !ok {
		return Refusef(CodeInvalid, "kind: expected seal, contribution, roll, move, cube or reveal, not %+.70q", c.Kind)
	}
	keys := c.appendKeys(make([]string, 0, 8))
	for _, key := range keys {
		if !slices.Contains(want.Required, key) && !slices.Contains(want.Optional, key) {
			return c.refuseKey(key)
		}
	}
	for _, key := range want.Required {
		if !slices.Contains(keys, key) {
			return Refusef(CodeInvalid, "%s is missing, empty or 0: a %s needs %v", key, c.Kind, want.Required)
		}
	}
	return c.checkValues()
}

func (c *Command) refuseKey(key string) *Refusal {
	if slices.Contains([]string{"i", "t", "prev", "last", "server", "custody", "round"}, key) {
		return Refusef(CodeInvalid, "%s: the ledger fills this in; leave it out", key)
	}
	want, ok := CommandKeys[c.Kind]
	if !ok {
		return Refusef(CodeInvalid, "no command has the key %+.70q", key)
	}
	return Refusef(CodeInvalid, "a %s has no key %+.70q: it takes %v", c.Kind, key, slices.Concat(want.Required, want.Optional))
}

// checkValues checks what an entry could not show to be wrong.
func (c *Command) checkValues() *Refusal {
	switch {
	case c.Game < 0 || c.Game > MaxInt:
		return Refusef(CodeInvalid, "game: expected the i of a seal, not %d", c.Game)
	case c.By != "" && c.By != ByServer:
		return Refusef(CodeInvalid, `by: expected "server" or nothing, not %+.70q`, c.By)
	case c.Kind == KindContribution && c.Value == nil && c.By == "":
		return Refusef(CodeInvalid, `value is missing: only a contribution with "by":"server" may leave it to the ledger`)
	case c.Length != nil && *c.Length == 0:
		return Refusef(CodeInvalid, "length: expected 1 or more; leave it out in money play")
	case c.Points != nil && *c.Points == 0:
		return Refusef(CodeInvalid, "points: expected 1 or more; leave it out where nobody won")
	case c.Play != nil && len(c.Play.Text) > MaxMoveText:
		return Refusef(CodeInvalid, "play: expected at most %d bytes of text, not %d", MaxMoveText, len(c.Play.Text))
	}
	if c.Players != nil {
		for seat, player := range c.Players {
			if player == "" || len(player) > MaxPlayerSize {
				return Refusef(CodeInvalid, "players: expected 1 to %d bytes for seat %d, not %d", MaxPlayerSize, seat, len(player))
			}
		}
	}
	return nil
}

// A Move is a play as a command gives it: as text, such as "24/18 13/11", or
// else as pairs.
type Move struct {
	Text  string
	Pairs Play
}

// MarshalJSON spells m as text if it has any, and as pairs if not.
func (m Move) MarshalJSON() ([]byte, error) {
	if m.Text != "" {
		return jsontext.AppendQuote(nil, m.Text)
	}
	var s speller
	m.Pairs.spell(&s)
	return s.b, nil // a point out of range is the ledger's to refuse
}

// UnmarshalJSON reads text or pairs.
func (m *Move) UnmarshalJSON(value []byte) error {
	*m = Move{}
	switch jsontext.Value(value).Kind() {
	case '"':
		return json.Unmarshal(value, &m.Text)
	case '[':
		pairs := jsontext.Value(slices.Clone(value))
		if err := pairs.Compact(); err != nil {
			return err
		}
		s := speller{reading: true, b: pairs}
		m.Pairs.spell(&s)
		return s.err
	default:
		return errors.New(`expected text such as "8/5 6/5", or pairs such as [[8,5],[6,5]]`)
	}
}
