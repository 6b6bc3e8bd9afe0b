package load

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/dice"
)

// WholeGames are sealed games of backgammon whose moves are chosen to the bear-off.
type WholeGames struct{ scripts []script }

// Script seals and opens games through a client that has this secret, and chooses
// their moves, which the holder of their seeds can do.
func Script(ctx context.Context, c *client.Client, secret *client.Secret, games int) (WholeGames, error) {
	scripts, match := make([]script, games), newMatch()
	preparing, ctx := errgroup.WithContext(ctx)
	for k := range scripts {
		preparing.Go(func() error { return scripts[k].prepare(ctx, c, secret, match, int64(k+1)) })
	}
	return WholeGames{scripts}, preparing.Wait()
}

// Play plays the games, which it can do once, so many at a time. A latency is that
// of one roll, move or reveal.
func (w WholeGames) Play(ctx context.Context, atOnce int) (Figure, error) {
	scripts := w.scripts
	var taken atomic.Int64
	latencies, start := make([][]time.Duration, atOnce), time.Now()
	playing, ctx := errgroup.WithContext(ctx)
	for i := range atOnce {
		playing.Go(func() (err error) {
			ctx, cancel := context.WithCancel(ctx) // one for each, as a server's handlers have
			defer cancel()
			for k := taken.Add(1); k <= int64(len(scripts)) && err == nil; k = taken.Add(1) {
				latencies[i], err = scripts[k-1].play(ctx, latencies[i])
				scripts[k-1] = script{}
			}
			return err
		})
	}
	err := playing.Wait()
	return newFigure(1, time.Since(start), latencies), err
}

// A script is a game whose first move is due, and all its moves.
type script struct {
	game  *client.Game
	plays []events.Play
}

func (s *script) prepare(ctx context.Context, c *client.Client, secret *client.Secret, match string, number int64) (err error) {
	s.game, err = c.Seal(ctx, client.Seal{
		Terms:   client.Terms{Match: match, Number: number, Custody: events.CustodyServer},
		Players: [2]string{"bench-0", "bench-1"}, Tags: [2][]string{{Tag}, {Tag}},
	})
	draw := dice.Draw{Match: match, Number: number, Values: [2][]byte{newValue(), newValue()}}
	for seat := events.Seat(0); seat < 2 && err == nil; seat++ {
		_, err = s.game.Contribute(ctx, seat, draw.Values[seat])
	}
	for err == nil && s.game.State().Next != events.KindMove {
		_, err = s.game.Roll(ctx)
	}
	if err != nil {
		return err
	}

	entries := s.game.Entries(0)
	for _, e := range entries {
		if e.Kind == events.KindAnchor {
			draw.Anchor = dice.Anchor(e.Signature)
		}
	}
	cup := draw.Cup(secret.Seed(c.Genesis().Hash, entries[0].Seal.Server, match, number, 1))
	player := sim.Heuristic{Rand: rand.New(rand.NewPCG(rand.Uint64(), 0))}
	state, board := s.game.State(), backgammon.Start()
	for n, seat := state.N, state.Seat.V; !board.Won(seat.Other()); n, seat = n+1, seat.Other() {
		roll := cup.Roll(n)
		play := player.Choose(&board, seat, roll)
		if err := board.Play(seat, roll, play); err != nil {
			return err
		}
		s.plays = append(s.plays, play)
	}
	return nil
}

func (s *script) play(ctx context.Context, latencies []time.Duration) ([]time.Duration, error) {
	since := time.Now()
	timed := func(_ *events.Entry, err error) error {
		if now := time.Now(); err == nil {
			latencies, since = append(latencies, now.Sub(since)), now
		}
		return err
	}
	for k, play := range s.plays {
		if k > 0 {
			if err := timed(s.game.Roll(ctx)); err != nil {
				return latencies, err
			}
		}
		if err := timed(s.game.Move(ctx, play)); err != nil {
			return latencies, err
		}
	}
	err := timed(s.game.Finish(ctx))
	return latencies, err
}
