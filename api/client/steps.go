package client

import (
	"context"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// Relay logs what the device of a seat has sent: a contribution, a move, a cube
// action or the wish to roll. The seat must be the one that the site knows the
// sender by, and the command is refused if it speaks for anyone else. A command
// that arrives twice, however late, is logged once.
func (g *Game) Relay(ctx context.Context, seat events.Seat, command events.Command) (*events.Entry, error) {
	if refusal := g.mayRelay(seat, &command); refusal != nil {
		return nil, refusal
	}
	if err := g.begin(ctx); err != nil {
		return nil, err
	}
	defer g.end()
	if command.Kind != events.KindRoll {
		command.Seat = &seat
		return g.log(ctx, &command)
	}
	return g.roll(ctx, command.N, events.Some(seat))
}

func (g *Game) mayRelay(seat events.Seat, c *events.Command) *events.Refusal {
	switch refusal := c.Check(); {
	case refusal != nil:
		return refusal
	case c.Kind == events.KindSeal, c.Kind == events.KindReveal:
		return events.Refusef(events.CodeForbidden, "a %s is the game server's to send, not a player's", c.Kind)
	case c.Game != g.id:
		return events.Refusef(events.CodeForbidden, "the %s is for game %d, not for game %d", c.Kind, c.Game, g.id)
	case c.Seat != nil && *c.Seat != seat, c.By != "":
		return events.Refusef(events.CodeForbidden, "game %d: seat %d may speak only for itself", g.id, seat)
	}
	return nil
}

// step logs a command for the turn that the game is at.
func (g *Game) step(ctx context.Context, command *events.Command) (*events.Entry, error) {
	if err := g.begin(ctx); err != nil {
		return nil, err
	}
	defer g.end()
	seat, n := g.history.turn()
	if command.N = n; command.Seat == nil {
		command.Seat = &seat.V
	}
	return g.log(ctx, command)
}

// Contribute logs an unsigned value that a player made without a [Device].
func (g *Game) Contribute(ctx context.Context, seat events.Seat, value []byte) (*events.Entry, error) {
	return g.step(ctx, &events.Command{Kind: events.KindContribution, Seat: &seat, Value: value})
}

// Away has the ledger make the value of a player who is away. The log says so,
// and the draw is anchored, so its roll waits for a drand round.
func (g *Game) Away(ctx context.Context, seat events.Seat) (*events.Entry, error) {
	return g.step(ctx, &events.Command{Kind: events.KindContribution, Seat: &seat, By: events.ByServer})
}

// Move logs the move that is due, as a house bot makes it. The zero Play is the
// move of a seat that cannot move.
func (g *Game) Move(ctx context.Context, play events.Play) (*events.Entry, error) {
	return g.step(ctx, &events.Command{Kind: events.KindMove, Play: &events.Move{Pairs: play}})
}

// MoveText is [Game.Move] for text such as "24/18 13/11" or "bar/22* 6/off(2)".
func (g *Game) MoveText(ctx context.Context, text string) (*events.Entry, error) {
	return g.step(ctx, &events.Command{Kind: events.KindMove, Play: &events.Move{Text: text}})
}

// Cube logs a double by the seat on turn, or the other seat's answer.
func (g *Game) Cube(ctx context.Context, action events.Action) (*events.Entry, error) {
	return g.step(ctx, &events.Command{Kind: events.KindCube, Action: action})
}

// Finish reveals a game that play has decided, with its true result.
func (g *Game) Finish(ctx context.Context) (*events.Entry, error) {
	return g.Reveal(ctx, game.Result{})
}

// Resign reveals a game that a seat has given up for some points.
func (g *Game) Resign(ctx context.Context, loser events.Seat, points int) (*events.Entry, error) {
	return g.Reveal(ctx, game.Result{End: events.EndResign, Winner: events.Some(loser.Other()), Points: points})
}

// Reveal ends the game with any result, such as a timeout or an abort, and shows its last seed.
func (g *Game) Reveal(ctx context.Context, result game.Result) (*events.Entry, error) {
	if err := g.begin(ctx); err != nil {
		return nil, err
	}
	defer g.end()
	command := &events.Command{Kind: events.KindReveal, Game: g.id, End: result.End, Winner: result.Winner.Ptr()}
	if result.Points != 0 {
		command.Points = &result.Points
	}
	if g.holdsSeeds() {
		if err := g.addLastSeed(ctx, command); err != nil {
			return nil, err
		}
	}
	return g.log(ctx, command)
}
