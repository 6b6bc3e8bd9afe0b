// Package pages serves the pages for players, in English and Russian.
//
// The server renders their text, and never a game's verdict: the reader's own
// browser computes that from the game's record, with the verifier in api/web.
// The files under static are built there, by npm run build. Everything is
// embedded, and no page loads anything from another origin.
package pages

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/klauspost/compress/gzhttp"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/projector"
)

// A Config says which log the pages show.
type Config struct {
	Archive *archive.Archive
	// Trust is what a game's page judges by. On a ledger, that is its own policy and chain.
	Trust trust.Trust
	// DB answers searches, matches and statistics. If it is nil, those pages say how to get them.
	DB *projector.DB
	// Log is told why a page could not be made. It may be nil.
	Log *slog.Logger
}

type site struct{ Config }

// New returns the handler of all pages, which answers any other path with a page
// that says so. A game's page needs /v1/games/{id}/record and /v1/games/{id}/events
// on the same origin.
func New(c Config) http.Handler {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	s := &site{c}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.serve(s.home))
	mux.Handle("GET /games", s.serve(s.search))
	mux.Handle("GET /games/{id}", s.serve(s.game))
	mux.Handle("GET /matches/{server}/{match}", s.serve(s.match))
	mux.Handle("GET /stats", s.serve(s.stats))
	mux.Handle("GET /dice", s.serve(explainDice))
	mux.Handle("GET /", s.serve(func(*http.Request) (page, error) { return page{}, errNoPage }))
	for path, file := range files {
		mux.Handle("GET "+path, file)
	}
	return gzhttp.GzipHandler(mux)
}
