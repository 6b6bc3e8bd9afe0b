package demo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

const siteName = "demo-site"

// A site is the demo's honest game server.
type site struct {
	*sim.Site
	ledger *stack.Stack
	client *client.Client

	run     int64 // the log's size at the start, which keeps the names of matches apart
	matches atomic.Int64
}

func dial(ctx context.Context, ledger *stack.Stack, name string) (*client.Client, *client.Secret, error) {
	token, err := ledger.AddToken(ctx, name, "")
	if err != nil {
		return nil, nil, err
	}
	// Derived from the folder's keys, so that the next run can end the games that this one leaves.
	secret := client.Secret(sha256.Sum256(append([]byte(name), ledger.Dir.DealerKey[:]...)))
	c, err := client.Dial(ctx, client.Config{URLs: []string{ledger.URL}, Token: token, Secret: &secret})
	return c, &secret, err
}

func openSite(ctx context.Context, w *world) (s *site, err error) {
	s = &site{ledger: w.ledger, run: w.ledger.Ledger.Archive().Size()}
	if s.client, _, err = dial(ctx, w.ledger, siteName); err != nil {
		return nil, err
	}
	if s.Site, err = sim.NewSite(s.client, nil); err == nil {
		err = s.endOpenGames(ctx)
	}
	if err != nil {
		s.client.Close()
		return nil, err
	}
	return s, nil
}

// close leaves no game to lapse. What it cannot end in time, the next run does.
func (s *site) close(ctx context.Context) {
	defer s.client.Close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if s.endOpenGames(ctx) != nil {
		_ = s.endOpenGames(ctx) // a step that was on its way may have crossed the first try
	}
}

func (s *site) endOpenGames(ctx context.Context) error {
	var open []int64
	err := s.ledger.Ledger.Archive().OpenGames(ctx, func(e *events.Entry) error {
		if e.Kind == events.KindSeal && e.Seal.Server == siteName {
			open = append(open, e.I)
		}
		return nil
	})
	errs := make([]error, len(open))
	var all sync.WaitGroup
	for i, id := range open {
		all.Go(func() { errs[i] = s.end(ctx, id) })
	}
	all.Wait()
	return errors.Join(err, errors.Join(errs...))
}

func (s *site) end(ctx context.Context, id int64) error {
	g, err := s.client.Resume(ctx, id)
	if err != nil {
		return err
	}
	result := g.State().Result
	if result.End == "" {
		result = game.Result{End: events.EndAbort}
	}
	_, err = g.Reveal(ctx, result)
	return err
}

// next returns a match that has not been played.
func (s *site) next(scheme events.Scheme) sim.Match {
	return sim.Mix(fmt.Sprint("run", s.run), uint64(s.run), int(s.matches.Add(1)), scheme)
}

// pace lets a reader follow a game on its page.
const pace = 1500 * time.Millisecond

// keepPlaying has two whole games of each scheme in play until ctx ends.
func (s *site) keepPlaying(ctx context.Context, log *slog.Logger) {
	var tables sync.WaitGroup
	for i := range 2 * len(schemes) {
		tables.Go(func() {
			for ctx.Err() == nil {
				m := s.next(schemes[i%len(schemes)])
				m.Pace = pace
				if _, err := s.Play(ctx, m); err != nil && ctx.Err() == nil {
					log.Warn("a simulated game broke off", "error", err)
				}
				select {
				case <-ctx.Done():
				case <-time.After(pace):
				}
			}
		})
	}
	tables.Wait()
}

// hasty players end a game with a dropped double after its third roll.
type hasty struct{ sim.Heuristic }

func newHasty(seed uint64) hasty { return hasty{sim.Heuristic{Rand: rand.New(rand.NewPCG(seed, 0))}} }

func (hasty) Cube(p *sim.Position) (events.Action, error) {
	switch {
	case p.Next == events.KindCube:
		return events.ActionDrop, nil
	case p.N > 3:
		return events.ActionDouble, nil
	default:
		return "", nil
	}
}
