package api

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollbook/rollbook/events"
)

// Limits on one request.
const (
	MaxBody    = 2 << 20 // bytes
	MaxWait    = 30 * time.Second
	MaxEntries = 1000 // in an answer of /v1/entries
)

// Limits bound what is in progress at once. Past one, a request is refused as
// overloaded. A field that is 0 has the default that its comment gives.
type Limits struct {
	ServerMemory  int64 // bytes for one game server's requests: 64 MiB
	CommandMemory int64 // bytes for all game servers' requests: 256 MiB
	ReadMemory    int64 // bytes for public answers that are being sent: 128 MiB
	Readers       int64 // public requests, feeds among them: 12,000
	Feeds         int64 // feeds over HTTP: 8,000
	LogFeeds      int64 // those of them that follow the whole log: 1,000
}

func (l Limits) orDefaults() Limits {
	return Limits{
		ServerMemory:  cmp.Or(l.ServerMemory, 64<<20),
		CommandMemory: cmp.Or(l.CommandMemory, 256<<20),
		ReadMemory:    cmp.Or(l.ReadMemory, 128<<20),
		Readers:       cmp.Or(l.Readers, 12_000),
		Feeds:         cmp.Or(l.Feeds, 8_000),
		LogFeeds:      cmp.Or(l.LogFeeds, 1_000),
	}
}

// scrapeMemory is ReadMemory for the answers of /metrics.
const scrapeMemory = 64 << 20

// What a request is charged besides its body.
const (
	requestCost = 8 << 10 // for its goroutine
	commandCost = 2 << 10 // for each command, its entry and its answer
	decodedCost = 6       // for each byte: the three of "", in a list decode into sixteen
)

// A budget counts something up to a limit, and never makes anyone wait.
type budget struct {
	most int64
	used atomic.Int64
}

func (b *budget) take(n int64) bool {
	for {
		used := b.used.Load()
		if used+n > b.most {
			return false
		}
		if b.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

func (b *budget) give(n int64) { b.used.Add(-n) }

// A gate lets a few callers through at a time, and makes the others wait.
type gate chan struct{}

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) leave() { <-g }

func (g gate) do(ctx context.Context, work func() error) error {
	if err := g.enter(ctx); err != nil {
		return err
	}
	defer g.leave()
	return work()
}

func through[T any](ctx context.Context, g gate, work func() (T, error)) (result T, err error) {
	err = g.do(ctx, func() error {
		result, err = work()
		return err
	})
	return result, err
}

// shares divides memory among the game servers.
type shares struct {
	each     int64
	all      budget
	byServer sync.Map // of *share
}

type share struct {
	budget
	all *budget
	// decoding keeps one server's large bodies from filling the scheduler's queue ahead of others' rolls.
	decoding gate
	bulk     gate // see pace
}

// Bodies of hundreds of commands are paced.
const (
	bulkBody   = 8 << 10 // bytes
	bulkAtOnce = 8       // for one server, which is enough to keep the sequencer busy
	bulkPause  = 500 * time.Millisecond
)

// pace holds a large body back while its server has several in progress. A flood
// then waits, where it would spend the cores on being decoded, refused and sent
// again. The wait is short, since those in progress may be waiting for anchors.
func (s *share) pace(ctx context.Context) (done func()) {
	ctx, cancel := context.WithTimeout(ctx, bulkPause)
	defer cancel()
	if s.bulk.enter(ctx) != nil {
		return func() {}
	}
	return s.bulk.leave
}

func (s *shares) of(server string) *share {
	found, ok := s.byServer.Load(server)
	if !ok {
		found, _ = s.byServer.LoadOrStore(server, &share{
			budget: budget{most: s.each}, all: &s.all,
			decoding: make(gate, runtime.GOMAXPROCS(0)), bulk: make(gate, bulkAtOnce),
		})
	}
	return found.(*share)
}

// A hold is the part of a share that one request has.
type hold struct {
	share *share
	bytes int64
}

func (h *hold) grow(bytes int) *events.Refusal {
	n := int64(bytes)
	if !h.share.take(n) {
		return events.Refusef(events.CodeOverloaded, "this server's requests in progress fill its share of %d MiB; wait for their answers", h.share.most>>20)
	}
	if !h.share.all.take(n) {
		h.share.give(n)
		return events.Refusef(events.CodeOverloaded, "the ledger has as many requests in progress as it can hold; try again")
	}
	h.bytes += n
	return nil
}

func (h *hold) release() {
	h.share.give(h.bytes)
	h.share.all.give(h.bytes)
}
