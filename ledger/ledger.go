package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/semaphore"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/internal/stream"
	"github.com/rollbook/rollbook/ledger/witness"
)

// startWait is how long a start waits for JetStream, as while a cluster elects its leaders.
const startWait = 30 * time.Second

// A Ledger is one process's part in keeping a log. It is safe for concurrent use.
type Ledger struct {
	config   Config
	log      *slog.Logger
	name     string // of this process, for the lease
	key      *trust.Log
	chain    *events.Chain
	verifier *beacon.Verifier
	metrics  *metrics

	stream    *stream.Stream
	shared    *stream.Shared
	archive   *archive.Archive
	witnesses *witness.Group

	watermark    watermark
	acknowledged int64 // by the watermark, before this process began

	time         *timekeeper
	newestBeacon watched[beacon.Beacon]

	holder  watched[string] // of the lease
	role    watched[role]
	space   watched[error] // why the disk has no room
	rot     watched[error] // what is wrong with an old block
	started atomic.Bool    // it has had a role
	checkpoints

	queued, parked *budget
	historians     *semaphore.Weighted // bounds the games that are read from disk at once

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open starts a ledger, and returns once it takes commands, as the writer or
// for one. It refuses if going on could break a promise that the log has made.
// Only the start is bound to ctx.
func Open(ctx context.Context, config Config) (*Ledger, error) {
	l, err := prepare(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := l.openArchive(ctx); err != nil {
		l.watermark.close()
		return nil, l.advise(err)
	}
	l.metrics.watch(l)
	l.space.set(l.checkSpace())

	run, stop := context.WithCancel(context.WithoutCancel(ctx))
	l.stop = stop
	if err := l.checkFirstStart(ctx); err != nil {
		return nil, errors.Join(l.advise(err), l.Close())
	}
	// A first beacon, if one can be had, dates the first entries and lets them name rounds.
	tried := make(chan struct{})
	l.running.Go(func() { l.watchBeacons(run, tried) })
	l.running.Go(func() { l.watchSpace(run) })
	if await(ctx, tried) {
		l.running.Go(func() { l.takePart(run) })
	}
	if err := l.awaitStart(ctx); err != nil {
		return nil, errors.Join(l.advise(err), l.Close())
	}
	l.running.Go(func() { l.scrub(run) })
	return l, nil
}

// prepare returns a ledger with its stream, and nothing running.
func prepare(ctx context.Context, config Config) (l *Ledger, err error) {
	config = config.withDefaults()
	genesis := &config.Dir.Genesis
	l = &Ledger{
		config:     config,
		log:        config.Log,
		name:       rand.Text(),
		chain:      &genesis.Beacon,
		metrics:    newMetrics(config.Metrics),
		witnesses:  witness.NewGroup(config.Policy, config.Log, config.Metrics),
		time:       newTimekeeper(config.Clock, &genesis.Beacon, config.Lead),
		queued:     newBudget(config.Limits),
		parked:     newBudget(config.Limits),
		historians: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	l.witnesses.Now = func() time.Time { return time.UnixMilli(l.time.now()) }
	l.role.set(role{absent: errors.New("the ledger is starting")})
	if l.key, err = trust.NewLog(genesis.Key); err != nil {
		return nil, err
	}
	if l.verifier, err = beacon.NewVerifier(l.chain); err != nil {
		return nil, err
	}
	if err := persist(ctx, l.openStream); err != nil {
		return nil, l.advise(err)
	}
	l.watermark = openWatermark(config.Dir.Path(watermarkFile))
	l.acknowledged = l.watermark.get(l.stream.Restored())
	return l, nil
}

// persist tries a step of the start again, for as long as a cluster may be electing its leaders.
func persist(ctx context.Context, step func(context.Context) error) error {
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = step(ctx); isFinal(err) {
			err = backoff.Permanent(err)
		}
		return none, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(retryPause)), backoff.WithMaxElapsedTime(startWait))
	return err
}

func (l *Ledger) openStream(ctx context.Context) (err error) {
	l.stream, err = stream.Open(ctx, stream.Config{
		NATS: l.config.NATS, Key: l.key.Key(), Replicas: l.config.Replicas,
		Acknowledged: func(size int64) { l.watermark.set(l.stream.Restored(), size) },
	})
	if err == nil {
		l.shared, err = l.stream.Shared(ctx)
	}
	return err
}

// awaitStart waits for the first role. It gives up at once on a cause that will
// not pass, and on any other once that has lasted for startWait.
func (l *Ledger) awaitStart(ctx context.Context) error {
	var giveUp <-chan time.Time
	for {
		role, replaced := l.role.watch()
		switch {
		case role.absent == nil || isFinal(role.absent):
			return role.absent
		case role.failed && giveUp == nil:
			giveUp = time.After(startWait)
		}
		select {
		case <-replaced:
		case <-giveUp:
			return fmt.Errorf("the ledger could not start: %w", role.absent)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Archive returns the read side of the log.
func (l *Ledger) Archive() *archive.Archive { return l.archive }

// Writing reports whether this process is the writer.
func (l *Ledger) Writing() bool { return l.role.get().sequencer != nil }

// Close finishes the block on its way, refuses what waits behind it, signs a
// last checkpoint and gives up the lease. It must come before the close of NATS.
func (l *Ledger) Close() error {
	l.stop()
	l.running.Wait()
	l.role.set(role{absent: errors.New("the ledger has stopped")})
	l.watermark.close()
	return l.archive.Close()
}
