package sim

import (
	"fmt"
	"math/rand/v2"

	"github.com/rollbook/rollbook/events"
)

// regulars is the number of players that a mix draws on, so that each has a history.
const regulars = 24

// Mix returns match k of a varied series, named prefix-k: one money game, between
// two players or against the house, in either custody, signed or not. The
// schemes take turns; with none given, all three do.
func Mix(prefix string, seed uint64, k int, schemes ...events.Scheme) Match {
	if len(schemes) == 0 {
		schemes = events.Schemes
	}
	r := rand.New(rand.NewPCG(seed, uint64(k)))
	m := Match{Seed: r.Uint64(), Signed: r.IntN(2) == 0}
	m.Match, m.Number = fmt.Sprintf("%s-%d", prefix, k), 1
	m.Scheme, m.Custody = schemes[k%len(schemes)], events.Custodies[r.IntN(2)]
	for seat, player := range r.Perm(regulars)[:2] {
		m.Players[seat] = fmt.Sprintf("player-%d", player+1)
		m.Tags[seat] = []string{[]string{"subscriber", "free", "free"}[player%3]}
	}
	if r.IntN(4) == 0 {
		house := events.Seat(r.IntN(2))
		m.House, m.Players[house], m.Tags[house] = &house, "house-bot", []string{"bot"}
	}
	return m
}
