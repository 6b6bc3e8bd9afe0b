package client_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
)

// An unreliable network loses a tenth of the answers, delivers a tenth of the
// requests twice at once, and brings one in fifty again at some later time.
type unreliable struct {
	mu                sync.Mutex
	rand              *rand.Rand
	delayed           []client.Try
	dropped, repeated int
	copies            sync.WaitGroup
}

func (u *unreliable) carry(ctx context.Context, _ string, try client.Try) ([]byte, error) {
	u.mu.Lock()
	fate := u.rand.IntN(10)
	switch {
	case fate == 0:
		u.dropped++
	case fate == 1:
		u.repeat(try)
	case fate == 2 && u.rand.IntN(5) == 0:
		u.delayed = append(u.delayed, try)
	case fate == 3 && len(u.delayed) > 2:
		i := u.rand.IntN(len(u.delayed))
		u.repeat(u.delayed[i])
		u.delayed = slices.Delete(u.delayed, i, i+1)
	}
	u.mu.Unlock()
	answer, err := try(ctx)
	if fate == 0 {
		return nil, client.ErrDropped
	}
	return answer, err
}

func (u *unreliable) repeat(try client.Try) {
	u.repeated++
	u.copies.Go(func() { _, _ = try(context.Background()) })
}

// drain delivers all that is delayed, when its games are long over.
func (u *unreliable) drain() {
	for _, try := range u.delayed {
		u.repeat(try)
		u.copies.Wait()
	}
	u.copies.Wait()
}

func TestEachStepIsLoggedOnceOnAnUnreliableNetwork(t *testing.T) {
	overBoth(t, func(t *testing.T, ledger *stacktest.Stack, v via) {
		c, network := dial(t, ledger, v), &unreliable{rand: rand.New(rand.NewPCG(1, 2))}
		c.Intercept(network.carry)
		site := testenv.Must(sim.NewSite(c, ledger.Clock.True))
		played := make([]*sim.Game, testenv.Size(45, 1000))
		var all errgroup.Group
		for k := range played {
			all.Go(func() error {
				m := sim.Mix("m", 7, k)
				if m.Scheme == events.SchemeCorrespondence {
					m.Rolls = testenv.Size(12, 0)
				}
				games, err := site.Play(t.Context(), m)
				if err == nil {
					played[k] = games[0]
				}
				return err
			})
		}
		testenv.Check(t, all.Wait())
		network.drain()

		steps, logged := map[string]int{}, map[int64][]events.Hash{}
		report := audited(t, ledger, audit.Options{Entry: func(e *events.Entry, g *verify.Game) error {
			if g != nil {
				steps[fmt.Sprint(g.Seal.Match, " ", e.Kind, e.N, e.Seat)]++
				logged[g.ID] = append(logged[g.ID], e.Hash)
			}
			return nil
		}})
		for step, times := range steps {
			if times != 1 {
				t.Errorf("%s is logged %d times", step, times)
			}
		}
		for _, g := range played {
			if !slices.EqualFunc(g.Entries, logged[g.ID], func(e *events.Entry, h events.Hash) bool { return e.Hash == h }) {
				t.Errorf("game %d: the log has other entries than the game server", g.ID)
			}
		}
		if report.Games.Verified != int64(len(played)) || len(logged) != len(played) || network.dropped == 0 || network.repeated == 0 {
			t.Errorf("%+v of %d games", report.Games, len(played))
		}
		t.Logf("%d games, %d steps; %d answers dropped, %d requests repeated", len(played), len(steps), network.dropped, network.repeated)
	})
}
