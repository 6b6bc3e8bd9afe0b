//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/transparency-dev/tessera"
	"github.com/transparency-dev/tessera/storage/posix"
	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/projector/localpg"
)

// rollSize is the bytes of a sealed game's roll, in a log of a million entries.
const rollSize = 227

// closedLoop has callers add entries for a time, and returns how many a second.
func closedLoop(callers int, d time.Duration, add func(index int64, entry []byte)) float64 {
	var (
		added   atomic.Int64
		working sync.WaitGroup
		start   = time.Now()
	)
	text := []byte(rand.Text() + rand.Text() + rand.Text() + rand.Text() + rand.Text() + rand.Text() + rand.Text() + rand.Text() + rand.Text())
	for range callers {
		working.Go(func() {
			for time.Since(start) < d {
				index := added.Add(1)
				entry := binary.BigEndian.AppendUint64(make([]byte, 0, rollSize), uint64(index))
				add(index, append(entry, text[:rollSize-len(entry)]...))
			}
		})
	}
	working.Wait()
	return float64(added.Load()) / time.Since(start).Seconds()
}

// tessera returns a measurement of Tessera's POSIX log, with the batch size that suits it best.
func (b *bench) tessera(inFlight int) func() float64 {
	best, bestRate := 1, 0.0
	for batch := inFlight; batch >= max(inFlight/4, 1) && inFlight > 1; batch /= 2 {
		rate := b.tesseraOnce(inFlight, batch, b.duration/2)
		log.Printf("Tessera, %d in flight, batches of %d: %.4g", inFlight, batch, rate)
		if rate > bestRate {
			best, bestRate = batch, rate
		}
	}
	return func() float64 { return b.tesseraOnce(inFlight, best, b.duration) }
}

func (b *bench) tesseraOnce(inFlight, batch int, d time.Duration) float64 {
	dir := b.folder()
	ctx, cancel := context.WithCancel(b)
	defer cancel()
	key, _, err := note.GenerateKey(rand.Reader, "tessera.example/log")
	// A batch is full before its timer matters, but for the last ones.
	options := tessera.NewAppendOptions().WithCheckpointSigner(must(note.NewSigner(must(key, err)))).
		WithBatching(uint(batch), 10*time.Millisecond).WithCheckpointInterval(time.Second)
	appender, shutdown, _, err := tessera.NewAppender(ctx, must(posix.New(ctx, posix.Config{Path: dir})), options)
	check(err)
	rate := closedLoop(inFlight, d, func(_ int64, entry []byte) { must(appender.Add(ctx, tessera.NewEntry(entry))()) })
	check(shutdown(ctx))
	return rate
}

// postgres starts a Postgres with its default durability.
func (b *bench) postgres() (url string, stop func()) {
	server := must(localpg.Start(b, localpg.Config{Dir: b.folder()}))
	return server.URL(), func() { check(server.Close()) }
}

// insertRate is that of one INSERT an event, each its own transaction, over 64 connections.
func (b *bench) insertRate() float64 {
	const connections = 64
	url, stop := b.postgres()
	defer stop()
	config := must(pgxpool.ParseConfig(url))
	config.MaxConns = connections
	pool := must(pgxpool.NewWithConfig(b, config))
	defer pool.Close()
	must(pool.Exec(b, "CREATE TABLE events (i bigint PRIMARY KEY, entry bytea NOT NULL)"))
	insert := func(d time.Duration) float64 {
		must(pool.Exec(b, "TRUNCATE events"))
		return closedLoop(connections, d, func(i int64, entry []byte) { must(pool.Exec(b, "INSERT INTO events VALUES ($1, $2)", i, entry)) })
	}
	insert(b.duration / 2) // opens the connections
	return insert(b.duration)
}
