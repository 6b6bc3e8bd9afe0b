package ledger

import (
	"bytes"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// An openGame is a game's state, with what its next answer needs.
type openGame struct {
	*game.Game
	anchor *events.Entry // until the roll that brings it along
	mark   *bookmark     // which may have gone to another game since
}

// apply is [game.Game.Apply] with the one exception that the protocol makes: a
// true seed is logged even if it shows that the game server's dice were false.
func (g *openGame) apply(e *events.Entry, checks game.Checks) *events.Fault {
	fault := g.Apply(e, checks)
	if fault != nil && (fault.Code != events.CodeDice || e.Kind != events.KindReveal) {
		return fault
	}
	g.anchor = nil
	if e.Kind == events.KindAnchor {
		anchor := *e
		anchor.Raw = bytes.Clone(e.Raw) // or it would keep its whole block in memory
		g.anchor = &anchor
	}
	return nil
}

// answer returns the answer for e, which is yet to be applied.
func (g *openGame) answer(e *events.Entry) events.Answer {
	if e.Kind == events.KindRoll {
		return events.Answer{Entry: e, Anchor: g.anchor}
	}
	return events.Answer{Entry: e}
}

// openGames are those with neither a reveal nor a lapse.
type openGames struct {
	all        map[int64]*openGame
	unanchored map[int64]*openGame // those that wait for a named round
	byServer   map[string]int
}

func newOpenGames() openGames {
	return openGames{all: map[int64]*openGame{}, unanchored: map[int64]*openGame{}, byServer: map[string]int{}}
}

// track notes an entry that g has taken.
func (o *openGames) track(g *openGame, e *events.Entry) {
	id := g.ID()
	switch e.Kind {
	case events.KindSeal:
		o.all[id] = g
		o.byServer[e.Seal.Server]++
	case events.KindContribution:
		if e.Round != 0 {
			o.unanchored[id] = g
		}
	case events.KindAnchor:
		delete(o.unanchored, id)
	case events.KindReveal, events.KindLapse:
		if o.all[id] == g {
			delete(o.all, id)
			delete(o.unanchored, id)
			o.byServer[g.Seal().Server]--
		}
	}
}

// checked remembers a slow check that was run ahead of the sequencer.
type checked struct {
	beacon beacon.Beacon // is the chain's
	claim  dice.Signed
	holds  bool // whether claim does
}

func (c *checked) Beacon(round int64, signature events.BeaconSignature) bool {
	return c != nil && c.beacon == beacon.Beacon{Round: round, Signature: signature}
}

func (c *checked) Signature(claim dice.Signed) bool {
	if c != nil && c.claim == claim {
		return c.holds
	}
	return claim.Verify()
}
