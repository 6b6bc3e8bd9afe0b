//go:build unix

package main

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/load"
)

// A reading is one figure of a ledger at some size.
type reading struct {
	what   string
	value  float64
	format func(float64) string
}

// A grower plays one ledger up to a size, in games of usual length.
type grower struct {
	*site
	finished []int64
}

const (
	rollsInAGame = 100
	gamesInAWave = 4 * inFlight
)

func (b *bench) growth() {
	g := &grower{site: b.newSite()}
	g.start()
	c := g.dial(g.url)
	open := must(load.Open(b, c.Send, inFlight)) // they stay open throughout
	must(open.Roll(b, c.Send, load.Load{Callers: 4, Array: inFlight / 4, Rolls: rollsInAGame / 2}))
	c.Close()
	small := g.measureAt(b.entries)
	large := g.measureAt(10 * b.entries)
	g.close()

	table("with 1,024 games open", "smaller log", "larger log", "ratio")
	for i, r := range small {
		row(r.what, r.format(r.value), r.format(large[i].value), digits(large[i].value/r.value)+"×")
	}
	b.openGames()
}

// start names rounds with no lead, since most of the growing is waiting for them.
func (g *grower) start() { g.serve("--postgres", "off", "--lead", "1ms") }

// wave plays games from their seals to their reveals, and returns the rate of their rolls.
func (g *grower) wave() float64 {
	c := g.dial(g.url)
	defer c.Close()
	games := must(load.Open(g, c.Send, gamesInAWave))
	l := arrays
	l.Rolls = rollsInAGame
	figure := must(games.Roll(g, c.Send, l))
	check(games.Close(g, c.Send))
	g.finished = append(g.finished, games.IDs()...)
	return figure.Rate()
}

func (g *grower) measureAt(size int64) (readings []reading) {
	add := func(what string, format func(float64) string, value float64) {
		readings = append(readings, reading{what, value, format})
	}
	var rates []float64
	for g.size()+gamesInAWave*rollsInAGame/2 < size {
		rates = append(rates, g.wave())
		log.Printf("%d entries, at %.4g a second", g.size(), rates[len(rates)-1])
	}
	entries := float64(g.size())
	add("entries", count, entries)
	add("rolls a second, HTTP in arrays", count, middle(rates[max(len(rates)-5, 0):]))
	add("the ledger's peak memory under that load", megabytes, g.stop())

	add("a restart, until it takes commands", span, g.median("restart", func() float64 {
		defer g.stop()
		return seconds(g.start)
	}))
	g.start()
	games := make([]int64, 101)
	for i := range games {
		games[i] = g.finished[rand.IntN(len(g.finished))]
	}
	add("the record of a game at random, from the disk or its cache", span, g.getTime("/v1/games/%d/record", games))
	add("the same, once the system has cached its tiles", span, g.getTime("/v1/games/%d/record", games))
	add("its page", span, g.getTime("/games/%d", games))
	g.stop()

	dir, chain := filepath.Join(g.data, "log"), "--chain="+g.chain()
	perMillion := func(what string, c cost) {
		add(what+", for each million entries", span, c.seconds/entries*1e6)
		add("its peak memory", megabytes, c.memory)
	}
	add("`audit`, for each million entries, from the disk or its cache", span, g.run(nil, "audit", dir, chain).seconds/entries*1e6)
	perMillion("`audit` again, from the cache", g.run(nil, "audit", dir, chain))
	perMillion("`export --format ndjson`", g.run(io.Discard, "export", dir, "--format", "ndjson"))
	url, stop := g.postgres()
	perMillion("`project`", g.run(nil, "project", dir, "--postgres", url, chain))
	stop()
	g.start()
	mirror := g.folder()
	perMillion("`mirror`, from the ledger", g.run(nil, "mirror", g.url, mirror, chain))
	g.remove(mirror)
	return readings
}

// getTime returns the median time of a path, over some games.
func (g *grower) getTime(path string, games []int64) float64 {
	var times []float64
	for _, id := range games {
		times = append(times, seconds(func() { g.get(g.url + fmt.Sprintf(path, id)) }))
	}
	return middle(times)
}

// openGames holds 100,000 games open, each in the middle of its play.
func (b *bench) openGames() {
	const games, rolls = 100_000, 25
	g := &grower{site: b.newSite()}
	defer g.close()
	g.start()
	c := g.dial(g.url)
	defer c.Close()
	var opening errgroup.Group
	opening.SetLimit(4)
	for range 10 {
		opening.Go(func() error {
			open, err := load.Open(b, c.Send, games/10)
			if err == nil {
				_, err = open.Roll(b, c.Send, load.Load{Callers: 1, Array: 250, Rolls: rolls})
			}
			return err
		})
	}
	check(opening.Wait())
	table("100,000 open games of 26 rolls each", "")
	row("the ledger's peak memory, while they are played", megabytes(g.stop()))
	row("a restart", span(seconds(g.start)))
	row("its peak memory", megabytes(g.stop()))
}
