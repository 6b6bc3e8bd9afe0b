package ledger

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"fmt"

	"github.com/rollbook/rollbook/events"
)

// A Server is a game server that has shown its token.
type Server struct {
	Name       string
	Pseudonyms Pseudonyms
}

// Pseudonyms says how a game server's players appear in the log, which cannot forget.
type Pseudonyms string

// The choices. The empty one means [PseudonymsStable].
const (
	PseudonymsStable   Pseudonyms = "stable" // one for each player of a server
	PseudonymsPerMatch Pseudonyms = "match"  // a fresh one for each match
	PseudonymsNone     Pseudonyms = "none"   // names as given
)

// pseudonymBytes makes a clash unlikely among billions of players.
const pseudonymBytes = 10

var pseudonymDigits = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// Pseudonym returns the name under which a server's player appears in a match.
func (l *Ledger) Pseudonym(s Server, match, player string) string {
	switch s.Pseudonyms {
	case PseudonymsNone:
		return player
	case PseudonymsPerMatch:
	default:
		match = ""
	}
	mac := hmac.New(sha256.New, l.config.Dir.PseudonymKey[:])
	fmt.Fprintf(mac, "%d:%s%d:%s%s", len(s.Name), s.Name, len(match), match, player)
	return "p-" + pseudonymDigits.EncodeToString(mac.Sum(nil)[:pseudonymBytes])
}

func (l *Ledger) publicPlayers(s Server, seal *events.Command) [2]string {
	return [2]string{l.Pseudonym(s, seal.Match, seal.Players[0]), l.Pseudonym(s, seal.Match, seal.Players[1])}
}
