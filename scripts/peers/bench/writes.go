//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/load"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger"
)

const inFlight = 1024

var arrays = load.Load{Callers: 4, Array: inFlight / 4}

// A target is a ledger under load.
type target struct {
	*bench
	open, send      load.Send
	size, published func() int64
}

// rolls returns a measurement of a load, on games of its own. The time runs until
// the published checkpoint covers the last entry.
func (t target) rolls(l load.Load) func() float64 {
	games := must(load.Open(t, t.open, inFlight))
	l.For = t.duration
	return func() float64 {
		figure := must(games.Roll(t, t.send, l))
		figure.Elapsed += awaitCheckpoint(t.size(), t.published)
		return figure.Rate()
	}
}

func (s *site) target(c *client.Client) target {
	return target{s.bench, c.Send, c.Send, s.size, s.published}
}

func (s *site) wholeGames(c *client.Client) func() float64 {
	return func() float64 {
		figure := must(load.WholeGames(s, c, s.secret, 3*inFlight, inFlight))
		figure.Elapsed += awaitCheckpoint(s.size(), s.published)
		return figure.Rate()
	}
}

func (b *bench) writes() {
	tessera := map[int]func() float64{1: b.tessera(1), 64: b.tessera(64), inFlight: b.tessera(inFlight)}
	ratioTable("entries a second")
	measure := func(t target, what string, l load.Load, goal float64) {
		ratioRow(what, "Tessera", b.compare(what, t.rolls(l), tessera[l.Callers*max(l.Array, 1)]), goal)
	}

	s := b.newSite()
	running := must(stack.Start(b, stack.Options{Data: s.data, Listen: "127.0.0.1:0", Postgres: stack.PostgresOff}))
	archive := running.Ledger.Archive()
	submit := func(ctx context.Context, commands []events.Command) ([]events.Answer, error) {
		return running.Ledger.Submit(ctx, ledger.Server{Name: "bench"}, commands), nil
	}
	inProcess := target{b, submit, submit, archive.Size, func() int64 { return archive.Checkpoint().Size }}
	measure(inProcess, "durable rolls in process, 1 in flight", load.Load{Callers: 1}, 6)
	measure(inProcess, "the same, 64 in flight", load.Load{Callers: 64}, 3)
	measure(inProcess, "the same, 1,024 in flight", load.Load{Callers: inFlight}, 4)
	check(running.Close())
	s.close()

	s = b.newSite()
	s.serve("--postgres", "off", "--nats-listen", "127.0.0.1:0")
	web, nats := s.dial(s.url), s.dial(s.nats)
	lean := s.target(web)
	lean.send = s.lean()
	measure(lean, "HTTP, one command a request, 1 connection", load.Load{Callers: 1}, 3)
	measure(lean, "the same, 64 connections", load.Load{Callers: 64}, 1)
	measure(s.target(web), "the same, from the client of `net/http`", load.Load{Callers: 64}, 1)
	measure(s.target(web), "HTTP, 1,024 in flight in arrays", arrays, 2)
	measure(s.target(nats), "NATS, 1,024 in flight in arrays", arrays, 2)
	nats.Close()
	const whole = "whole games with moves, 1,024 at once through the Go client"
	ratioRow(whole, "Tessera", b.compare(whole, s.wholeGames(web), tessera[inFlight]), 2)
	ratioRow("the same", "one `INSERT` an event", b.compare(whole, s.wholeGames(web), b.insertRate), 8)
	latencies := s.latencies(web)
	web.Close()
	s.close()

	table("offered over HTTP, one roll a request", "p50", "p99")
	for _, cells := range latencies {
		row(cells...)
	}
}

func (s *site) latencies(c *client.Client) (rows [][]string) {
	games := must(load.Open(s, c.Send, inFlight))
	for _, rate := range []float64{100, 1000, 10_000} {
		figure := must(games.Roll(s, c.Send, load.Load{Callers: 64, Rate: rate, For: 3 * s.duration}))
		rows = append(rows, []string{fmt.Sprintf("%s a second", count(rate)), latency(figure.Percentile(50)), latency(figure.Percentile(99))})
	}
	check(games.Close(s, c.Send))
	return rows
}
