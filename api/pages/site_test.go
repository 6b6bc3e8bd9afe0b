package pages_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/pages"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector"
)

// A site serves a log's pages behind the real API, as a mirror does.
type site struct {
	*logtest.Log
	URL     string
	archive *archive.Archive
	server  *httptest.Server
	t       testing.TB
	meddler atomic.Pointer[meddler]
}

// A meddler stands between the server and the browser.
type meddler func(w http.ResponseWriter, r *http.Request, server http.Handler)

// newSite serves a log, with the read models in db unless that is nil.
func newSite(t testing.TB, log *logtest.Log, db *projector.DB) *site {
	s := &site{Log: log, t: t}
	var err error
	s.archive, err = archive.Open(t.Context(), archive.Config{LogDir: t.TempDir(), IndexDir: t.TempDir()}, trust.Checkpoint{})
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, s.archive.Close()) })
	s.catchUp()

	handler, err := api.New(api.Config{
		Archive:  s.archive,
		Trust:    log.Trust,
		Database: func() *projector.DB { return db },
		Pages:    pages.New(pages.Config{Archive: s.archive, Trust: log.Trust, DB: db}),
	})
	testenv.Check(t, err)
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle := s.meddler.Load(); meddle != nil {
			(*meddle)(w, r, handler)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	s.URL = s.server.URL
	t.Cleanup(s.server.Close)
	t.Cleanup(handler.Stop)
	return s
}

func (s *site) meddle(m meddler) { s.meddler.Store(&m) }

// catchUp serves what has been added to the log.
func (s *site) catchUp() {
	ctx := s.t.Context()
	source, err := tiles.Open(s.Dir)
	testenv.Check(s.t, err)
	tree := source.Tree(s.Checkpoint.Tree())
	for s.archive.Size() < s.Checkpoint.Size {
		bundle, err := tree.Bundle(ctx, s.archive.Size()/tiles.Width)
		testenv.Check(s.t, err)
		for _, raw := range bundle[s.archive.Size()%tiles.Width:] {
			e, err := events.Parse(raw)
			testenv.Check(s.t, err)
			s.archive.Append([]*events.Entry{e})
		}
	}
	_, err = s.archive.Flush(ctx, s.Checkpoint.Size)
	testenv.Check(s.t, err)
	testenv.Check(s.t, s.archive.Publish(ctx, s.Checkpoint, true))
}

// rolls returns the dice of a game, as in "6-5".
func (s *site) rolls(game int64) (rolls []string) {
	entries, err := s.archive.Game(s.t.Context(), game)
	testenv.Check(s.t, err)
	for _, e := range entries {
		if e.Kind == events.KindRoll {
			rolls = append(rolls, e.Dice.String())
		}
	}
	return rolls
}

type answer struct {
	status int
	path   string // after redirects
	header http.Header
	body   string
}

// get takes pairs of a header and its value.
func (s *site) get(path string, headers ...string) answer {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodGet, s.URL+path, nil)
	testenv.Check(s.t, err)
	request.Header.Set("Accept", "text/html, */*")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.server.Client().Do(request)
	testenv.Check(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	testenv.Check(s.t, err)
	return answer{response.StatusCode, response.Request.URL.RequestURI(), response.Header, string(body)}
}

// expect fails unless the answer has a status and each of some texts.
func (a answer) expect(t testing.TB, status int, texts ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("%s has status %d, not %d", a.path, a.status, status)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Errorf("%s lacks %q", a.path, text)
		}
	}
}
