//go:build unix

package main

import (
	"fmt"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/load"
	"github.com/rollbook/rollbook/api/stack"
)

func (b *bench) writes() {
	tessera := map[int]func() float64{1: b.tessera(1), 64: b.tessera(64), inFlight: b.tessera(inFlight)}
	var missed [][]string
	report := func(t *target, what, peer string, p pair, goal float64) {
		if ratioRow(what, peer, p, goal); p.ratio < goal {
			cost, most := t.floor()
			missed = append(missed, []string{what, peer, cost, most, count(goal * p.theirs)})
		}
	}
	measure := func(t *target, what string, l load.Load, goal float64) {
		report(t, what, "Tessera", b.compare(what, t.rolls(l), tessera[l.Callers*max(l.Array, 1)]), goal)
	}
	ratioTable("entries a second")

	s := b.newSite()
	running := must(stack.Start(b, stack.Options{Data: s.data, Listen: "127.0.0.1:0", Postgres: stack.PostgresOff}))
	measure(b.inProcess(running.Ledger), "durable rolls in process, 1 in flight", load.Load{Callers: 1}, 6)
	measure(b.inProcess(running.Ledger), "in process, 64 in flight", load.Load{Callers: 64}, 3)
	measure(b.inProcess(running.Ledger), "in process, 1,024 in flight", load.Load{Callers: inFlight}, 4)
	check(running.Close())
	s.close()

	s = b.newSite()
	s.serve("--postgres", "off", "--nats-listen", "127.0.0.1:0")
	web := s.dial(s.url)
	lean := func() *target {
		t := s.target(web)
		t.roll = s.lean()
		return t
	}
	measure(lean(), "HTTP, one command a request, 1 connection", load.Load{Callers: 1}, 3)
	measure(lean(), "HTTP, 64 connections", load.Load{Callers: 64}, 1)
	measure(s.target(web), "HTTP, 64 connections of `net/http`'s client", load.Load{Callers: 64}, 1)
	measure(s.target(web), "HTTP, 1,024 in flight in arrays", arrays, 2)
	nats := s.dial(s.nats)
	measure(s.target(nats), "NATS, 1,024 in flight in arrays", arrays, 2)
	nats.Close()
	whole := func(peer string, theirs func() float64, goal float64) {
		const what = "whole games with moves, 1,024 at once through the Go client"
		t := s.target(web)
		report(t, what, peer, b.compare(what, t.wholeGames(web, s.secret), theirs), goal)
	}
	whole("Tessera", tessera[inFlight], 2)
	whole("one `INSERT` an event", b.insertRate, 8)
	latencies := s.latencies(web)
	web.Close()
	s.close()

	table("a goal that is missed", "against", "processor time for an entry", "the most that the cores allow", "the goal needs")
	for _, cells := range missed {
		row(cells...)
	}
	table("offered over HTTP, one roll a request", "p50", "p99")
	for _, cells := range latencies {
		row(cells...)
	}
}

func (s *site) latencies(c *client.Client) (rows [][]string) {
	games := must(load.Open(s, c.Send, inFlight))
	for _, rate := range []float64{100, 1000, 10_000} {
		figure := must(games.Roll(s, c.Send, load.Load{Callers: 64, Rate: rate, For: 2 * s.duration}))
		rows = append(rows, []string{fmt.Sprintf("%s a second", count(rate)), latency(figure.Percentile(50)), latency(figure.Percentile(99))})
	}
	check(games.Close(s, c.Send))
	return rows
}
