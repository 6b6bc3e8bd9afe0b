// Package stack puts a whole ledger together in one process: data folder, NATS,
// ledger, front ends, pages and projector. It is what `rollbook serve` runs.
package stack

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/relay"
	"github.com/rollbook/rollbook/ledger/roster"
)

// DefaultListen is the address of the HTTP port unless another is given.
const DefaultListen = "127.0.0.1:8080"

// PostgresOff as [Options.Postgres] does without search and statistics.
const PostgresOff = "off"

// Options say how a ledger runs. Only Data is needed.
type Options struct {
	Data   string      // a folder made by [datadir.Init]
	Listen string      // for HTTP
	TLS    *tls.Config // for HTTP, and for NATSListen

	// NATSListen is where game servers reach the embedded NATS; nowhere if it is empty.
	NATSListen string
	// NATS, if it has a URL, is an outside cluster, and GamesNATS the game servers' account there.
	NATS, GamesNATS broker.Login
	Replicas        int // of a new stream; [broker.Broker.Replicas] if 0

	// Postgres is a URL, or [PostgresOff], or empty for a private one.
	Postgres string

	// Beacons stands in for the drand relays, which are Drand or else the data folder's.
	Beacons ledger.Beacons
	Drand   []string
	Policy  *trust.Policy
	Lead    time.Duration

	Limits    ledger.Limits
	APILimits api.Limits
	Clock     ledger.Clock
	Log       *slog.Logger
}

// A Stack is a running ledger.
type Stack struct {
	URL     string // the root of the HTTP port
	NATSURL string // of the embedded NATS, if it has a port
	Dir     *datadir.Dir
	Ledger  *ledger.Ledger
	Trust   trust.Trust // what its own answers judge by

	options Options
	former  *trust.Policy // the published one, if this start drops its witnesses
	log     *slog.Logger
	metrics *prometheus.Registry
	server  *api.Server
	broker  *broker.Broker
	roster  *roster.Roster
	models  readModels

	closers []func() error // in the order of the start
	close   func() error
}

// Start returns once the ledger takes commands. Mistakes in the options are found
// before anything slow begins. Only the start is bound to ctx.
func Start(ctx context.Context, o Options) (*Stack, error) {
	s := &Stack{options: o, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)), metrics: prometheus.NewRegistry()}
	s.close = sync.OnceValue(func() (err error) {
		for _, closer := range slices.Backward(s.closers) {
			err = errors.Join(err, closer())
		}
		return err
	})
	s.metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, step := range []func(context.Context) error{s.prepare, s.connect, s.openLedger, s.serve} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Stack) onClose(closer func()) {
	s.closers = append(s.closers, func() error { closer(); return nil })
}

// background runs work until the stack is closed, which waits for it.
func (s *Stack) background(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.onClose(func() { cancel(); running.Wait() })
}

// prepare does all that is quick.
func (s *Stack) prepare(ctx context.Context) (err error) {
	o := &s.options
	if o.Replicas > 1 && o.NATS.URL == "" {
		return fmt.Errorf("--replicas %d needs a cluster: give its URL with --nats", o.Replicas)
	}
	var unlock func()
	if s.Dir, unlock, err = o.takeFolder(); err != nil {
		return err
	}
	s.onClose(unlock)
	if s.roster, err = roster.Open(s.Dir); err != nil {
		return err
	}
	if err := s.findBeacons(); err != nil {
		return err
	}
	if err := s.models.prepare(s); err != nil {
		return err
	}
	if s.server, err = api.Listen(cmp.Or(o.Listen, DefaultListen), o.TLS, s.log); err != nil {
		return err
	}
	s.URL = s.server.URL()
	s.onClose(func() { s.server.Close(ended(ctx)) })
	return s.choosePolicy()
}

// takeFolder opens and locks the data folder, if the options may be used on it.
func (o *Options) takeFolder() (_ *datadir.Dir, unlock func(), _ error) {
	dir, err := datadir.Open(o.Data)
	if err == nil && o.NATS.URL == "" {
		err = dir.CheckEmbedded()
	}
	if err == nil {
		unlock, err = dir.Lock()
	}
	return dir, unlock, err
}

func (s *Stack) choosePolicy() (err error) {
	if text, err := s.Dir.ReadFile("log/policy"); err == nil && s.options.Policy == nil {
		if old, err := trust.ParsePolicy(text); err == nil && len(old.Witnesses()) > 0 {
			s.former = old
			s.log.Warn("this log had witnesses, and has none now; give --policy to keep them")
		}
	}
	s.Trust.Chains = []events.Hash{s.Dir.Genesis.Beacon.Hash}
	s.Trust.Policy, err = s.Dir.OwnPolicy(s.options.Policy)
	return err
}

func ended(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return ctx
}

func (s *Stack) findBeacons() error {
	o := &s.options
	if o.Beacons != nil {
		return nil
	}
	if len(o.Drand) == 0 {
		o.Drand = s.Dir.Relays
	}
	if len(o.Drand) == 0 {
		return fmt.Errorf("%s names no drand relay: give one with --drand URL", s.Dir)
	}
	relays, err := relay.New(s.Dir.Genesis.Beacon, o.Drand)
	if err != nil {
		return fmt.Errorf("--drand: %w", err)
	}
	o.Beacons = relays
	return nil
}

func (s *Stack) connect(ctx context.Context) (err error) {
	o := &s.options
	s.broker, err = broker.Start(broker.Config{
		StoreDir: s.Dir.Path("nats"), Listen: o.NATSListen, TLS: o.TLS,
		Stream: o.NATS, Games: o.GamesNATS, Log: s.log,
		Admit: func(token string) (string, bool) {
			server, ok := s.roster.Admit(token)
			return server.Name, ok
		},
	})
	if err != nil {
		return err
	}
	s.onClose(s.broker.Close)
	s.NATSURL = s.broker.URL()
	o.Replicas = cmp.Or(o.Replicas, s.broker.Replicas())
	if !s.broker.Embedded() {
		if err := s.roster.Share(ctx, s.broker.Stream, o.Replicas); err != nil {
			return err
		}
	}
	s.background(ctx, func(ctx context.Context) { s.roster.Follow(ctx, s.log, s.broker.Recheck) })
	return nil
}

func (s *Stack) openLedger(ctx context.Context) (err error) {
	o := &s.options
	s.Ledger, err = ledger.Open(ctx, ledger.Config{
		Dir: s.Dir, NATS: s.broker.Stream, Replicas: o.Replicas, Beacons: o.Beacons,
		Policy: s.Trust.Policy, Former: s.former, Lead: o.Lead, Limits: o.Limits, Clock: o.Clock, Log: s.log, Metrics: s.metrics,
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.Ledger.Close)
	if !s.broker.Embedded() { // only now, so that a --nats given by mistake leaves no mark
		if err := s.Dir.MarkOutside(); err != nil {
			return err
		}
	}
	// Only now, so that a start which the former witnesses have stopped is stopped again.
	if _, err := s.Dir.SetPolicy(s.Trust.Policy); err != nil {
		return err
	}
	return s.Ledger.Archive().Wait(ctx, 1) // a follower may be up before the genesis has reached it
}

// grace is how long a stop waits for requests in progress, which is enough for all but a pending anchor.
const grace = 2 * time.Second

func (s *Stack) serve(ctx context.Context) error {
	s.models.start(ctx, s)
	front, err := api.New(api.Config{
		Archive: s.Ledger.Archive(), Trust: s.Trust, Ledger: s.Ledger, Roster: s.roster,
		Database: s.models.db.Load, Pages: &s.models,
		Limits: s.options.APILimits, Metrics: s.metrics, Log: s.log,
	})
	if err != nil {
		return err
	}
	requests, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s.onClose(cancel)
	nats, err := front.ServeNATS(requests, s.broker)
	if err != nil {
		return err
	}
	s.server.Start(front)
	s.onClose(func() {
		front.Stop()
		defer time.AfterFunc(grace, cancel).Stop()
		s.server.Close(requests)
		nats.Close()
	})
	return nil
}

// AddToken lets a game server in, as `rollbook token add` does.
func (s *Stack) AddToken(ctx context.Context, name string, pseudonyms ledger.Pseudonyms) (string, error) {
	token, err := roster.Add(s.Dir, name, string(pseudonyms))
	if err != nil {
		return "", err
	}
	if err := roster.Await(ctx, s.Dir); err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	return token, nil
}

// Wait returns when ctx ends, or with an error when the HTTP port fails.
func (s *Stack) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-s.server.Failed():
		return err
	}
}

// Close answers the requests in progress, signs a last checkpoint, and stops all
// that [Start] has started. It may be called again.
func (s *Stack) Close() error { return s.close() }
