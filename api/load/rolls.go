package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events"
)

// Tag marks both seats of every game of a load, so that statistics can leave them aside.
const Tag = "bench"

// A Send has commands answered, in one request.
type Send func(context.Context, []events.Command) ([]events.Answer, error)

// log is Send where any refusal is an error.
func (send Send) log(ctx context.Context, commands []events.Command) ([]events.Answer, error) {
	answers, err := send(ctx, commands)
	for i := 0; err == nil && i < len(answers); i++ {
		if refusal := answers[i].Error; refusal != nil {
			err = fmt.Errorf("a %s was refused: %w", commands[i].Kind, refusal)
		}
	}
	return answers, err
}

// setUpArray keeps an array of seals, and its answer, within any transport's limit.
const setUpArray = 500

// logAll is log for any number of commands.
func (send Send) logAll(ctx context.Context, commands []events.Command) (all []events.Answer, _ error) {
	for array := range slices.Chunk(commands, setUpArray) {
		answers, err := send.log(ctx, array)
		if err != nil {
			return all, err
		}
		all = append(all, answers...)
	}
	return all, nil
}

func newMatch() string { return Tag + "-" + rand.Text()[:10] }

func newValue() []byte {
	value := make([]byte, 32)
	rand.Read(value)
	return value
}

// Games are sealed games under the rules dice, whose seeds the ledger holds, so
// that they take roll after roll.
type Games struct {
	next []events.Command // each game's next roll
}

// Open seals n games, and waits for their anchors.
func Open(ctx context.Context, send Send, n int) (*Games, error) {
	match := newMatch()
	seals := make([]events.Command, n)
	for k := range seals {
		seals[k] = events.Command{
			Kind: events.KindSeal, Match: match, Number: int64(k + 1), Rules: events.RulesDice,
			Players: &[2]string{"bench-0", "bench-1"}, Tags: &[2][]string{{Tag}, {Tag}},
		}
	}
	sealed, err := send.logAll(ctx, seals)
	if err != nil {
		return nil, err
	}
	g := new(Games)
	var contributions, first []events.Command
	for _, answer := range sealed {
		id := answer.Entry.I
		for seat := range events.Seat(2) {
			contributions = append(contributions, events.Command{Kind: events.KindContribution, Game: id, N: 1, Seat: &seat, Value: newValue()})
		}
		first = append(first, events.Command{Kind: events.KindRoll, Game: id, N: 1})
		g.next = append(g.next, events.Command{Kind: events.KindRoll, Game: id, N: 2})
	}
	_, err = send.logAll(ctx, append(contributions, first...))
	return g, err
}

// IDs returns the games' ids.
func (g *Games) IDs() (ids []int64) {
	for _, roll := range g.next {
		ids = append(ids, roll.Game)
	}
	return ids
}

// Close reveals the games, as ties.
func (g *Games) Close(ctx context.Context, send Send) error {
	var reveals []events.Command
	for _, id := range g.IDs() {
		reveals = append(reveals, events.Command{Kind: events.KindReveal, Game: id, End: events.EndTie})
	}
	_, err := send.logAll(ctx, reveals)
	return err
}

// A Load says how to roll. It ends after For, or when the games have had Rolls
// more each, or as many as a game may have.
type Load struct {
	Callers int // each of which waits for its answer
	Array   int // rolls in a request; 1 if 0
	For     time.Duration
	Rolls   int
	// Rate, if it is not 0, is the requests a second that are offered. A latency
	// then counts from when its request was due, however late it was sent.
	Rate float64
}

// Roll runs a load. There must be at least as many games as rolls in flight.
func (g *Games) Roll(ctx context.Context, send Send, l Load) (Figure, error) {
	l.Array = max(l.Array, 1)
	share := len(g.next) / l.Callers / l.Array * l.Array
	if share == 0 {
		return Figure{}, fmt.Errorf("%d games are too few for %d rolls in flight", len(g.next), l.Callers*l.Array)
	}
	run := run{Load: l, send: send, start: time.Now()}
	latencies := make([][]time.Duration, l.Callers)
	callers, ctx := errgroup.WithContext(ctx)
	for i := range l.Callers {
		callers.Go(func() (err error) {
			latencies[i], err = run.call(ctx, g.next[i*share:][:share])
			return err
		})
	}
	err := callers.Wait()
	return newFigure(l.Array, time.Since(run.start), latencies), err
}

type run struct {
	Load
	send    Send
	start   time.Time
	offered atomic.Int64
}

// call rolls in one caller's games, in turn.
func (r *run) call(ctx context.Context, games []events.Command) (latencies []time.Duration, _ error) {
	now := time.Since(r.start)
	for range cmp.Or(r.Rolls, events.MaxRolls) {
		for rolls := range slices.Chunk(games, r.Array) {
			due := r.due(now)
			over := r.For > 0 && due >= r.For
			if over || slices.ContainsFunc(rolls, func(c events.Command) bool { return c.N > events.MaxRolls }) {
				return latencies, nil
			}
			if err := ctx.Err(); err != nil {
				return latencies, err
			}
			if _, err := r.send.log(ctx, rolls); err != nil {
				return latencies, err
			}
			now = time.Since(r.start)
			latencies = append(latencies, now-due)
			for i := range rolls {
				rolls[i].N++
			}
		}
	}
	return latencies, nil
}

// due waits until the next request is to be sent. Both times count from the start.
func (r *run) due(now time.Duration) time.Duration {
	if r.Rate == 0 {
		return now
	}
	due := time.Duration(float64(r.offered.Add(1)) / r.Rate * float64(time.Second))
	time.Sleep(min(due, r.For) - now)
	return due
}
