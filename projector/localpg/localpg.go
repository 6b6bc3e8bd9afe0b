// Package localpg runs a private Postgres from the programs that are installed
// on the machine.
//
// The server listens on a Unix socket only, inside a folder that no other user
// can enter. It is started again if it dies, and it stops when this process
// ends, however that happens. Under root it runs as the user postgres, and no
// folder's mode is loosened to let that user in: on Linux it is handed the open
// folder, and elsewhere the path to it must be open to that user already.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// An UnavailableError means that this machine cannot run a private Postgres.
// Its text is one line that says how to get one.
type UnavailableError struct{ Cause, Remedy string }

func (e *UnavailableError) Error() string { return e.Cause + "; " + e.Remedy }

// Config says where and how a server runs.
type Config struct {
	// Dir holds the server's files. It is made if it is missing.
	Dir string
	// Disposable turns syncing off. It is for tests: a power cut ruins the files.
	Disposable bool
	// Log is told of restarts. It may be nil.
	Log *slog.Logger
}

// A Server is a running private Postgres.
type Server struct {
	cluster *cluster
	log     *slog.Logger
	stop    context.CancelFunc
	stopped chan error
}

// Start returns once the server takes connections. The context bounds only the
// start. The error is an [*UnavailableError] if Postgres is not installed.
func Start(ctx context.Context, config Config) (*Server, error) {
	c, err := openCluster(ctx, config)
	if err != nil {
		return nil, err
	}
	p, err := c.launch(ctx)
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{cluster: c, log: config.Log, stop: stop, stopped: make(chan error, 1)}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	go func() {
		defer close(s.stopped)
		s.supervise(life, p)
		s.stopped <- c.close()
	}()
	return s, nil
}

// URL returns the address of the server's database, for pgx or psql.
// It stays the same when the server is started again.
func (s *Server) URL() string { return s.cluster.url }

// Close shuts the server down and waits for it. It may be called again.
func (s *Server) Close() error {
	s.stop()
	if err := <-s.stopped; err != nil {
		return fmt.Errorf("closing the private Postgres: %w", err)
	}
	return nil
}

func (s *Server) supervise(ctx context.Context, p *process) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 100*time.Millisecond, 30*time.Second
	for {
		err := p.wait(ctx)
		if ctx.Err() != nil {
			return
		}
		s.log.Warn("the private Postgres stopped; starting it again", "err", err)
		p, err = backoff.Retry(ctx, func() (*process, error) { return s.cluster.launch(ctx) },
			backoff.WithBackOff(pause), backoff.WithMaxElapsedTime(0),
			backoff.WithNotify(func(err error, _ time.Duration) { s.log.Warn(err.Error()) }))
		if err != nil {
			return
		}
	}
}
