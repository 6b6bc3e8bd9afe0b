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
	"net/url"
	"strings"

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
	for path, handler := range map[string]http.Handler{
		"/games":                    s.serve(s.search),
		"/games/{id}":               s.serve(s.game),
		"/matches/{server}/{match}": s.serve(s.match),
		"/stats":                    s.serve(s.stats),
		"/dice":                     s.serve(explainDice),
	} {
		mux.Handle("GET "+path, handler)
		mux.HandleFunc("GET "+path+"/{$}", dropSlash)
	}
	mux.Handle("GET /", s.serve(func(*http.Request) (page, error) { return page{}, errNoPage }))
	for path, file := range files {
		mux.Handle("GET "+path, file)
		mux.HandleFunc("GET "+path+"/{$}", dropSlash)
	}
	return gzhttp.GzipHandler(mux)
}

// dropSlash leads to a page's one URL from a link that has gained a slash at its end.
func dropSlash(w http.ResponseWriter, r *http.Request) {
	to := url.URL{Path: strings.TrimSuffix(r.URL.Path, "/"), RawPath: strings.TrimSuffix(r.URL.RawPath, "/"), RawQuery: r.URL.RawQuery}
	http.Redirect(w, r, to.String(), http.StatusMovedPermanently)
}
