// Package api is a ledger's front ends: commands and reads over HTTP and NATS,
// live feeds, and the OpenAPI document. docs/api.md is the reference.
//
// It judges no command: that is the ledger's job. It says who is asking, bounds
// the memory that each may hold, and passes entries on in their one spelling.
package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"runtime"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/roster"
	"github.com/rollbook/rollbook/projector"
)

// A Config says what an [API] serves. Only Archive is needed.
type Config struct {
	// Archive holds at least the genesis. Its games are judged by Trust.
	Archive *archive.Archive
	Trust   trust.Trust

	// Ledger and Roster take commands. Without them, as in a mirror, the API only reads.
	Ledger *ledger.Ledger
	Roster *roster.Roster

	// Database returns the read models, or nil while there are none.
	Database func() *projector.DB
	// Pages is given every path that is not the API's.
	Pages http.Handler

	Limits  Limits
	Metrics *prometheus.Registry // served at /metrics, with the API's own added
	Log     *slog.Logger
}

// An API serves one log.
type API struct {
	config  Config
	judge   *verify.Judge
	games   *judgements
	mux     *http.ServeMux
	metrics *metrics

	shares   shares // the memory of game servers' requests
	replies  budget // the memory of public answers on their way out
	scrapes  budget // the same for /metrics, which no flood of other reads keeps out
	readers  budget
	feeds    budget
	logFeeds budget

	// Readers wait at a gate before they load entries, and so wait in little memory.
	// None is held while an answer is written, which takes as long as its reader likes.
	reading gate
	judging gate // leaves half of the cores to commands, however many games are read
	cutting gate // is wide, since a record may wait for its checkpoint
	matches gate // is apart from the others, since a transcript may wait for Postgres

	stopping context.Context
	stop     context.CancelFunc
}

// New returns the API of a log.
func New(c Config) (*API, error) {
	if c.Archive.Size() == 0 {
		return nil, errors.New("the copy of the log is still empty")
	}
	judge, err := verify.NewJudge(c.Archive.Genesis(), c.Trust)
	if err != nil {
		return nil, err
	}
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.Metrics = cmp.Or(c.Metrics, prometheus.NewRegistry())
	c.Limits = c.Limits.orDefaults()
	a := &API{config: c, judge: judge, games: newJudgements(judgementMemory), mux: http.NewServeMux()}
	cores := runtime.GOMAXPROCS(0)
	a.reading, a.judging, a.cutting = make(gate, 2*cores), make(gate, max(1, cores/2)), make(gate, 128)
	a.matches = make(gate, cores)
	a.shares.each, a.shares.all.most, a.replies.most = c.Limits.ServerMemory, c.Limits.CommandMemory, c.Limits.ReadMemory
	a.readers.most, a.feeds.most, a.logFeeds.most = c.Limits.Readers, c.Limits.Feeds, c.Limits.LogFeeds
	a.scrapes.most = scrapeMemory
	a.stopping, a.stop = context.WithCancel(context.Background())
	a.metrics = newMetrics(a)

	a.mux.Handle("GET /log/", gathered(http.StripPrefix("/log", c.Archive.Handler()), compressed))
	a.mux.Handle("GET /metrics", gathered(promhttp.HandlerFor(c.Metrics, promhttp.HandlerOpts{MaxRequestsInFlight: 8}), always))
	return a, a.register()
}

// Stop ends the feeds and the reads that wait, and makes /readyz fail. Commands are still taken.
func (a *API) Stop() { a.stop() }

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["Access-Control-Allow-Origin"] = anyOrigin
	if r.Method == http.MethodPost && a.config.Ledger != nil {
		switch r.URL.Path {
		case eventsPath:
			a.servePost(w, r, &commandsJob)
			return
		case pseudonymsPath:
			a.servePost(w, r, &pseudonymJob)
			return
		}
	}
	a.servePublic(w, r)
}

var anyOrigin = []string{"*"}

func (a *API) servePublic(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Access-Control-Expose-Headers", "*")
	if r.Method == http.MethodOptions {
		// No cookie lets anyone in, so no origin needs to be kept out. The wildcard leaves Authorization out.
		header.Set("Access-Control-Allow-Headers", "Authorization, *")
		header.Set("Access-Control-Allow-Methods", "GET, HEAD, POST")
		header.Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	reply := &reply{ResponseWriter: w, request: r, budget: &a.replies}
	defer func() { a.metrics.read(r.Pattern, reply.status) }()
	switch path := r.URL.Path; {
	case path == "/healthz" || path == "/readyz": // an operator is answered in a flood too
		reply.budget = nil
		a.mux.ServeHTTP(reply, r)
	case path == "/metrics":
		reply.budget = &a.scrapes
		a.mux.ServeHTTP(reply, r)
	case !a.readers.take(1):
		reply.refuse(events.Refusef(events.CodeOverloaded, "%d readers are being served; try again, or read from a mirror", a.readers.most))
	default:
		defer a.readers.give(1)
		a.route(path).ServeHTTP(reply, r)
	}
	reply.finish()
}

func (a *API) route(path string) http.Handler {
	if a.config.Pages == nil || path == openAPIPath || strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/log/") {
		return a.mux
	}
	if strings.HasPrefix(path, "/games/") {
		return gathered(http.HandlerFunc(a.serveGamePage), always)
	}
	return gathered(a.config.Pages, compressed)
}

// serveGamePage passes a gate, since that page loads its whole game.
func (a *API) serveGamePage(w http.ResponseWriter, r *http.Request) {
	if a.cutting.enter(r.Context()) == nil {
		defer a.cutting.leave()
		a.config.Pages.ServeHTTP(w, r)
	}
}

// untilStop returns a context that also ends when the API stops.
func (a *API) untilStop(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	unhook := context.AfterFunc(a.stopping, cancel)
	return ctx, func() { unhook(); cancel() }
}
