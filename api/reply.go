package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/rollbook/rollbook/events"
)

// A reply stands between a public request's handler and its connection. It turns
// every error into a problem, whichever layer wrote it, and charges what is being
// sent to a budget, so that readers who do not read cannot fill the memory.
type reply struct {
	http.ResponseWriter
	request *http.Request
	budget  *budget // nil if the answer is free

	status  int
	begun   bool // the header has gone out
	refused bool // a problem has gone out, in place of all that the handler writes
}

// copies is how many times over an answer is in memory: as entries, as text, and in growing buffers.
const copies = 4

func (r *reply) WriteHeader(status int) { r.status = cmp.Or(r.status, status) }

func (r *reply) Write(p []byte) (int, error) {
	if cost := int64(copies * len(p)); r.budget != nil && !r.refused {
		// The largest answer must still pass when it is alone.
		if cost = min(cost, r.budget.most); r.budget.take(cost) {
			defer r.budget.give(cost)
		} else if r.begun {
			return 0, errors.New("too much is waiting to be sent")
		} else {
			r.refuse(events.Refusef(events.CodeOverloaded, "too many answers are waiting to be sent; try again, or read from a mirror"))
		}
	}
	if r.begin(p); r.refused {
		return len(p), nil
	}
	return r.ResponseWriter.Write(p)
}

// FlushError and Unwrap serve [http.ResponseController].
func (r *reply) FlushError() error {
	r.begin(nil)
	return http.NewResponseController(r.ResponseWriter).Flush()
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *reply) finish() { r.begin(nil) }

func (r *reply) refuse(refusal *events.Refusal) {
	if !r.begun {
		r.status, r.begun, r.refused = refusal.Status, true, true
		writeProblem(r.ResponseWriter, refusal)
	}
}

// begin sends the header, given the start of the body.
func (r *reply) begin(body []byte) {
	if r.begun {
		return
	}
	r.status = cmp.Or(r.status, http.StatusOK)
	kind := r.Header().Get("Content-Type")
	forBrowser := strings.HasPrefix(kind, "text/html") && strings.Contains(r.request.Header.Get("Accept"), "text/html")
	switch {
	case r.status < http.StatusBadRequest || forBrowser || r.isPage(kind):
		r.begun = true
		r.ResponseWriter.WriteHeader(r.status)
	case r.status == http.StatusNotFound:
		r.refuse(refuseStatus(r.status, fmt.Sprintf("there is nothing at %.200q; %s lists the paths", r.request.URL.Path, openAPIPath)))
	case r.status == http.StatusMethodNotAllowed:
		r.refuse(refuseStatus(r.status, fmt.Sprintf("expected %s, not %.20s", cmp.Or(r.Header().Get("Allow"), "GET"), r.request.Method)))
	default:
		r.refuse(refuseStatus(r.status, cmp.Or(fmt.Sprintf("%.200s", strings.TrimSpace(string(body))), http.StatusText(r.status))))
	}
}

// isPage reports whether the error is a page that explains itself, such as that of statistics with no Postgres.
func (r *reply) isPage(kind string) bool {
	return strings.HasPrefix(kind, "text/html") && r.status != http.StatusNotFound && r.status != http.StatusMethodNotAllowed
}

// gathered holds back what h writes, if the header calls for that, and sends it
// in one piece once h has returned. A reader who does not read then holds neither
// a gate that h passes nor its compressor, but only bytes that the budget sees.
func gathered(h http.Handler, when func(http.Header) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g := &gatherer{ResponseWriter: w, when: when}
		if h.ServeHTTP(g, r); g.body.Len() > 0 {
			_, _ = w.Write(g.body.Bytes()) // nobody is left to tell
		}
	})
}

func always(http.Header) bool       { return true }
func compressed(h http.Header) bool { return h.Get("Content-Encoding") != "" }

// A gatherer passes the status on, which a [reply] keeps until the body comes.
type gatherer struct {
	http.ResponseWriter
	when func(http.Header) bool
	body bytes.Buffer
}

func (g *gatherer) Write(p []byte) (int, error) {
	if g.when(g.Header()) {
		return g.body.Write(p)
	}
	return g.ResponseWriter.Write(p)
}
