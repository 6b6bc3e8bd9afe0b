//go:build unix

package main

import (
	"context"
	"os"
	"runtime"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/load"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger"
)

const inFlight = 1024

var arrays = load.Load{Callers: 4, Array: inFlight / 4}

// A target is a ledger under load.
type target struct {
	*bench
	open, roll      load.Send
	size, published func() int64
	process         *os.Process // nil for a ledger in this one

	// Of each run, the seconds of processor time for an entry.
	spentHere, spentThere []float64
}

func (b *bench) inProcess(l *ledger.Ledger) *target {
	submit := func(ctx context.Context, commands []events.Command) ([]events.Answer, error) {
		return l.Submit(ctx, ledger.Server{Name: "bench"}, commands), nil
	}
	published := func() int64 { return l.Archive().Checkpoint().Size }
	return &target{bench: b, open: submit, roll: submit, size: l.Archive().Size, published: published}
}

func (s *site) target(c *client.Client) *target {
	return &target{bench: s.bench, open: c.Send, roll: c.Send, size: s.size, published: s.published, process: s.serving.Process}
}

// rolls returns a measurement of a load, on games of its own.
func (t *target) rolls(l load.Load) func() float64 {
	games := must(load.Open(t, t.open, inFlight))
	l.For = t.duration
	return func() float64 { return t.rate(func() load.Figure { return must(games.Roll(t, t.roll, l)) }) }
}

func (t *target) wholeGames(c *client.Client, secret *client.Secret) func() float64 {
	return func() float64 {
		games := must(load.Script(t, c, secret, 5*inFlight))
		settle()
		return t.rate(func() load.Figure { return must(games.Play(t, inFlight)) })
	}
}

// rate runs a load. Its time runs until the published checkpoint covers the last entry.
func (t *target) rate(run func() load.Figure) float64 {
	self := &os.Process{Pid: os.Getpid()}
	here, there := processorTime(self), processorTime(t.process)
	var entries float64
	took := seconds(func() {
		entries = float64(run().Entries)
		awaitCheckpoint(t.size(), t.published)
	})
	t.spentHere = append(t.spentHere, (processorTime(self)-here)/entries)
	t.spentThere = append(t.spentThere, (processorTime(t.process)-there)/entries)
	return entries / took
}

func processorTime(p *os.Process) float64 {
	if p == nil {
		return 0
	}
	times := must((&process.Process{Pid: int32(p.Pid)}).Times())
	return times.User + times.System
}

// floor describes what the runs so far have cost, and the rate that would keep every core busy.
func (t *target) floor() (cost, most string) {
	here, there := middle(t.spentHere), middle(t.spentThere)
	if cost = digits(here*1e6) + " µs"; t.process != nil {
		cost = digits(there*1e6) + " µs in the ledger, " + cost + " in the client"
	}
	return cost, count(float64(runtime.NumCPU()) / (here + there))
}
