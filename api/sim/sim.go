// Package sim plays backgammon on a ledger, through the public API alone, for
// the demo, benchmarks and tests. A [Site] is a game server together with its
// players' devices, so every game is checked as a real one would be.
package sim

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// A Site is a simulated game server. It is safe for concurrent use.
type Site struct {
	client *client.Client
	device *client.Device
}

// NewSite returns a site whose players trust the log's own chain. They read the
// time from now, or from the real clock if it is nil.
func NewSite(c *client.Client, now func() time.Time) (*Site, error) {
	device, err := client.NewDevice(client.DeviceConfig{Store: forgetful{}, Chain: &c.Genesis().Genesis.Beacon, Now: now})
	return &Site{c, device}, err
}

// forgetful is the store of players who never reload.
type forgetful struct{}

func (forgetful) Load(string) ([]byte, error)        { return nil, nil }
func (forgetful) Append(string, int64, []byte) error { return nil }

// A Match says what to play. Only Match, the name in its Terms, is needed.
type Match struct {
	// Terms are those of the first game. With no Length it is the only one.
	// Server custody needs a client with a secret.
	client.Terms
	Players [2]string
	Tags    [2][]string
	Signed  bool // the players' devices sign their values

	// Strategies are by seat. A nil one is a [Heuristic].
	Strategies [2]Strategy
	// Seed fixes the players' keys and whims. It has no say in the dice.
	Seed uint64
	// Rolls, if it is not 0, is the number of rolls after which the seat that is
	// behind resigns. Under the rules dice the default is 50.
	Rolls int
	// Pace is the time that a player takes over a turn.
	Pace time.Duration
	// Sealed, if it is set, is told of each game as it opens.
	Sealed func(game int64)
}

// A Game is one that was played to its reveal.
type Game struct {
	ID      int64
	Result  game.Result
	Entries []*events.Entry
	// Tables are the players' views of it. The house has none.
	Tables [2]*client.Table
}

// Play plays a match to its end and returns its games. A refusal or a device's
// alarm is an error. If ctx ends, the game in play is left open.
func (s *Site) Play(ctx context.Context, m Match) ([]*Game, error) {
	m.Number = max(m.Number, 1)
	m.Players = [2]string{cmp.Or(m.Players[0], "white"), cmp.Or(m.Players[1], "black")}
	if m.Rules == events.RulesDice {
		m.Rolls = cmp.Or(m.Rolls, 50)
	}
	for seat, strategy := range m.Strategies {
		if strategy == nil {
			m.Strategies[seat] = Heuristic{rand.New(rand.NewPCG(m.Seed, uint64(seat)))}
		}
	}
	var games []*Game
	for {
		g, err := s.playGame(ctx, &m)
		if err != nil {
			return games, fmt.Errorf("match %s, game %d: %w", m.Match, m.Number, err)
		}
		if games = append(games, g); !m.advance(g.Result) {
			return games, nil
		}
	}
}

// advance sets the terms of the next game, and reports whether there is one.
func (m *Match) advance(r game.Result) bool {
	length, lead := int64(m.Length), max(m.Score[0], m.Score[1])
	m.Number++
	m.Score[r.Winner.V] += int64(r.Points)
	m.Options = slices.DeleteFunc(slices.Clone(m.Options), func(o events.Option) bool { return o == events.OptionCrawford })
	if lead < length-1 && m.Score[r.Winner.V] == length-1 {
		m.Options = append(m.Options, events.OptionCrawford)
	}
	return m.Score[r.Winner.V] < length
}

// key returns the key of a seat that signs, or nil.
func (m *Match) key(seat events.Seat) ed25519.PrivateKey {
	if !m.Signed || m.isHouse(seat) {
		return nil
	}
	seed := sha256.Sum256(fmt.Appendf(nil, "%d %s", m.Seed, m.Players[seat]))
	return ed25519.NewKeyFromSeed(seed[:])
}

func (m *Match) isHouse(seat events.Seat) bool { return m.House != nil && *m.House == seat }
