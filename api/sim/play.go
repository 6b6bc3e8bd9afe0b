package sim

import (
	"context"
	"crypto/ed25519"
	"time"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
)

// A sitting is one game in play.
type sitting struct {
	match  *Match
	game   *client.Game
	tables [2]*client.Table // nil for the house
	shown  int64            // the newest entry that the tables have
}

func (s *Site) playGame(ctx context.Context, m *Match) (*Game, error) {
	p, err := s.open(ctx, m)
	if err != nil {
		return nil, err
	}
	for {
		if err := p.show(); err != nil {
			return nil, err
		}
		state := p.game.State()
		if state.Next == "" {
			return &Game{p.game.ID(), state.Result, p.game.Entries(0), p.tables}, p.eachTable((*client.Table).Wait)
		}
		if err := p.step(ctx, &Position{&m.Terms, state}); err != nil {
			return nil, err
		}
	}
}

func (s *Site) open(ctx context.Context, m *Match) (p *sitting, err error) {
	p = &sitting{match: m}
	seal := client.Seal{Terms: m.Terms, Players: m.Players, Tags: m.Tags}
	for seat := range events.Seat(2) {
		if m.isHouse(seat) {
			continue
		}
		key := m.key(seat)
		if key != nil {
			seal.Keys[seat] = ed25519.PublicKey(key[ed25519.SeedSize:])
		}
		if p.tables[seat], err = s.device.Sit(m.Terms, seat, key); err != nil {
			return nil, err
		}
	}
	if p.game, err = s.client.Seal(ctx, seal); err != nil {
		return nil, err
	}
	if m.Sealed != nil {
		m.Sealed(p.game.ID())
	}
	return p, nil
}

func (p *sitting) show() error {
	entries := p.game.Entries(p.shown)
	p.shown = entries[len(entries)-1].I
	return p.eachTable(func(t *client.Table) error { return t.Receive(entries...) })
}

func (p *sitting) eachTable(do func(*client.Table) error) error {
	for _, t := range p.tables {
		if t == nil {
			continue
		}
		if err := do(t); err != nil {
			return err
		}
	}
	return nil
}

// step has at least one entry logged.
func (p *sitting) step(ctx context.Context, at *Position) (err error) {
	strategy := p.match.Strategies[at.Seat.V]
	switch {
	case at.Next == events.KindReveal:
		_, err = p.game.Finish(ctx)
		return err
	case at.Next == events.KindMove:
		return p.move(ctx, at, strategy)
	case p.match.Rolls != 0 && at.N > p.match.Rolls:
		_, err = p.game.Resign(ctx, behind(&at.Board), at.Cube.Value())
		return err
	case at.Next == events.KindCube, at.MayDouble:
		action, err := strategy.Cube(at)
		if err != nil {
			return err
		}
		if action != "" {
			return p.cube(ctx, at.Seat.V, action)
		}
	}
	if at.Next != events.KindContribution {
		_, err = p.game.Roll(ctx)
		return err
	}
	var seat events.Seat
	if !at.Awaited[0] {
		seat = 1
	}
	return p.relay(ctx, seat, (*client.Table).Contribute)
}

func (p *sitting) move(ctx context.Context, at *Position, strategy Strategy) error {
	if p.match.Pace > 0 {
		select {
		case <-time.After(p.match.Pace):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	move, err := strategy.Move(at)
	play := move.Pairs
	if err == nil && move.Text != "" {
		play, err = at.Board.Parse(at.Seat.V, at.Dice, move.Text)
	}
	if err != nil {
		return err
	}
	if p.match.isHouse(at.Seat.V) {
		_, err = p.game.Move(ctx, play)
		return err
	}
	return p.relay(ctx, at.Seat.V, func(t *client.Table) (events.Command, error) {
		command, err := t.Move(play)
		command.Play = &move
		return command, err
	})
}

func (p *sitting) cube(ctx context.Context, seat events.Seat, action events.Action) error {
	if p.match.isHouse(seat) {
		_, err := p.game.Cube(ctx, action)
		return err
	}
	return p.relay(ctx, seat, func(t *client.Table) (events.Command, error) { return t.Cube(action) })
}

func (p *sitting) relay(ctx context.Context, seat events.Seat, give func(*client.Table) (events.Command, error)) error {
	command, err := give(p.tables[seat])
	if err == nil {
		_, err = p.game.Relay(ctx, seat, command)
	}
	return err
}
