package client

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// A Seal is all that opens a game.
type Seal struct {
	Terms
	// Players are the site's names for them. The log gets pseudonyms.
	Players [2]string
	// Keys are the public keys of the players whose devices sign their values.
	Keys [2]ed25519.PublicKey
	// Tags are up to four public labels for each seat, by which statistics compare cohorts.
	Tags [2][]string
	// TTL is the silence after which the ledger closes the game. The default is
	// an hour, and 30 days in correspondence.
	TTL time.Duration
}

func (s *Seal) command() *events.Command {
	c := &events.Command{
		Kind: events.KindSeal, Match: s.Match, Number: s.Number, Players: &s.Players,
		Scheme: s.Scheme, Rules: s.Rules, Variant: s.Variant, First: s.First, House: s.House,
	}
	if len(s.Options) > 0 {
		c.Options = s.Options
	}
	if s.Length != 0 {
		c.Length = &s.Length
	}
	if s.Length != 0 || s.Score != [2]int64{} {
		c.Score = &s.Score
	}
	if len(s.Keys[0])+len(s.Keys[1]) > 0 {
		c.Keys = &[2]events.Hex{events.Hex(s.Keys[0]), events.Hex(s.Keys[1])}
	}
	if len(s.Tags[0])+len(s.Tags[1]) > 0 {
		c.Tags = &s.Tags
	}
	if s.TTL != 0 {
		c.TTL = new(int64(s.TTL / time.Second))
	}
	return c
}

// Seal opens a game. Sealing it again returns the same game as it was at its
// seal; [Game.Sync] then brings in what has been played since.
func (c *Client) Seal(ctx context.Context, s Seal) (*Game, error) {
	command := s.command()
	switch s.Custody {
	case "", events.CustodyLedger:
	case events.CustodyServer:
		if c.secret == nil || c.server == "" {
			return nil, errors.New("server custody needs a Secret and a Token in the client's Config")
		}
		command.Commitment = new(dice.Commit(c.secret.Seed(c.genesis.Hash, c.server, s.Match, s.Number, 1)))
	default:
		return nil, events.Refusef(events.CodeInvalid, "custody: expected one of %v, not %+.70q", events.Custodies, s.Custody)
	}
	answer, err := c.send(ctx, command)
	if err != nil {
		return nil, err
	}
	return c.open(answer.Entry)
}

// Resume takes up a game where the log has it, as after a restart of the game server.
func (c *Client) Resume(ctx context.Context, id int64) (*Game, error) {
	p, err := c.page(ctx, gamePath(id, 0))
	if err != nil {
		return nil, err
	}
	if len(p.Entries) == 0 {
		return nil, fmt.Errorf("game %d: the ledger gave no seal", id)
	}
	g, err := c.open(p.Entries[0])
	if err != nil {
		return nil, err
	}
	if _, err := g.absorb(p.Entries...); err != nil {
		return nil, err
	}
	return g, nil
}

func (c *Client) open(seal *events.Entry) (*Game, error) {
	if seal.Kind != events.KindSeal {
		return nil, fmt.Errorf("the ledger gave the %s in entry %d for a seal", seal.Kind, seal.I)
	}
	state, fault := game.Open(seal, &c.genesis.Genesis.Beacon)
	if fault != nil {
		return nil, fault
	}
	g := &Game{client: c, id: seal.I, seal: seal.Seal, calling: make(chan struct{}, 1)}
	g.history = history{state, []*events.Entry{seal}}
	if g.holdsSeeds() && (c.secret == nil || dice.Commit(g.seed(1)) != seal.Seal.Commitment) {
		return nil, fmt.Errorf("game %d is in server custody; give the client the Secret that it was sealed with", seal.I)
	}
	return g, nil
}
