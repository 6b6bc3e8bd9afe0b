package client_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/dice"
)

// BenchmarkWholeGames plays 1,024 sealed games at once, with the ledger in the
// same process. Anchors are awaited and moves are chosen before the timing.
func BenchmarkWholeGames(b *testing.B) {
	for _, v := range []via{overHTTP, overNATS} {
		b.Run(string(v), func(b *testing.B) {
			c, entries := dial(b, startLedger(b), v), 0
			games, plays := make([]*client.Game, 1024), make([][]events.Play, 1024)
			each := func(do func(k int) error) {
				var all errgroup.Group
				for k := range games {
					all.Go(func() error { return do(k) })
				}
				check(b, all.Wait())
			}
			for round := 0; b.Loop(); round++ {
				b.StopTimer()
				each(func(k int) (err error) {
					games[k], plays[k], err = prepare(b.Context(), c, fmt.Sprint("m", round, "-", k))
					return err
				})
				b.StartTimer()
				each(func(k int) error { return replay(b.Context(), games[k], plays[k]) })
				for k := range games {
					entries += 2 * len(plays[k])
				}
			}
			b.ReportMetric(float64(entries)/b.Elapsed().Seconds(), "entries/s")
		})
	}
}

// prepare plays a game to its first roll, and works out all its moves from the seed.
func prepare(ctx context.Context, c *client.Client, match string) (g *client.Game, plays []events.Play, err error) {
	seal := rollsOnly(match, events.SchemeSealed)
	seal.Rules = events.RulesBackgammon
	if g, err = c.Seal(ctx, seal); err == nil {
		_, err = rollOnce(ctx, g)
	}
	if err != nil {
		return nil, nil, err
	}
	draw := dice.Draw{Match: match, Number: 1, Values: [2][]byte{value}, Anchor: dice.Anchor(g.Entries(0)[2].Signature)}
	cup := draw.Cup(secret.Seed(c.Genesis().Hash, "site", match, 1, 1))
	board, player := backgammon.Start(), sim.Heuristic{Rand: rand.New(rand.NewPCG(1, 2))}
	for seat := me; !board.Won(seat.Other()) && err == nil; seat = seat.Other() {
		d := cup.Roll(len(plays) + 1)
		plays = append(plays, player.Choose(&board, seat, d))
		err = board.Play(seat, d, plays[len(plays)-1])
	}
	return g, plays, err
}

func replay(ctx context.Context, g *client.Game, plays []events.Play) error {
	for i, play := range plays {
		if i > 0 {
			if _, err := g.Roll(ctx); err != nil {
				return err
			}
		}
		if _, err := g.Move(ctx, play); err != nil {
			return err
		}
	}
	_, err := g.Finish(ctx)
	return err
}
