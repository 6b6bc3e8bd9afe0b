package stack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rollbook/rollbook/api/pages"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector"
	"github.com/rollbook/rollbook/projector/localpg"
)

// readModels are Postgres and what is served from it. They come up behind the
// ledger, and hold up nothing while they do or when they cannot.
type readModels struct {
	db    atomic.Pointer[projector.DB]
	pages atomic.Pointer[http.Handler]
}

func (m *readModels) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(*m.pages.Load()).ServeHTTP(w, r)
}

// prepare checks the URL of an outside Postgres, without connecting.
func (m *readModels) prepare(s *Stack) error {
	if url := s.options.Postgres; url != "" && url != PostgresOff {
		db, err := projector.Open(url, s.Dir.Genesis.Key)
		if err != nil {
			return fmt.Errorf("--postgres: %w", err)
		}
		m.db.Store(db)
		s.onClose(db.Close)
	}
	return nil
}

func (m *readModels) start(ctx context.Context, s *Stack) {
	m.makePages(s)
	switch s.options.Postgres {
	case PostgresOff:
	case "":
		s.background(ctx, func(ctx context.Context) { m.runPrivate(ctx, s) })
	default:
		s.background(ctx, func(ctx context.Context) { m.project(ctx, s) })
	}
}

func (m *readModels) makePages(s *Stack) {
	m.pages.Store(new(pages.New(pages.Config{Archive: s.Ledger.Archive(), Trust: s.Trust, DB: m.db.Load(), Log: s.log})))
}

// restartPause is the time between attempts to start a private Postgres, as on a full disk.
const restartPause = 30 * time.Second

func (m *readModels) runPrivate(ctx context.Context, s *Stack) {
	for ctx.Err() == nil {
		err := m.tryPrivate(ctx, s)
		if missing, ok := errors.AsType[*localpg.UnavailableError](err); ok {
			s.log.Warn(missing.Error())
			return
		}
		if err != nil && !errors.Is(err, context.Canceled) {
			s.log.Error("the private Postgres failed; all but search and statistics goes on", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(restartPause):
		}
	}
}

func (m *readModels) tryPrivate(ctx context.Context, s *Stack) (err error) {
	server, err := localpg.Start(ctx, localpg.Config{Dir: s.Dir.Path("postgres"), Log: s.log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	db, err := projector.Open(server.URL(), s.Dir.Genesis.Key)
	if err != nil {
		return err
	}
	defer db.Close()
	m.db.Store(db)
	m.makePages(s)
	s.log.Info("the private Postgres is up", "url", server.URL())
	m.project(ctx, s)
	return nil
}

// project fills the database from the published tiles, as anyone else's projector would, until ctx ends.
func (m *readModels) project(ctx context.Context, s *Stack) {
	source, err := tiles.Open(s.Dir.Path("log"))
	if err != nil {
		s.log.Error("the projector cannot read the log", "error", err)
		return
	}
	m.db.Load().Run(ctx, projector.Config{Source: source, Trust: s.Trust, Log: s.log, Metrics: s.metrics})
}
