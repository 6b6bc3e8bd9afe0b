package api

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollbook/rollbook/events"
)

const (
	eventsPath     = "/v1/events"
	pseudonymsPath = "/v1/pseudonyms"
)

var jsonType = []string{"application/json"}

// servePost does a job over HTTP. It is the hot path, and so stays clear of the router and of reflection.
func (a *API) servePost(w http.ResponseWriter, r *http.Request, j *job) {
	start := time.Now()
	token := bearer(r)
	server, ok := a.config.Roster.Admit(token)
	if !ok {
		a.metrics.called(overHTTP, j, start, refuseUnread(w, r, unauthorized(token)))
		return
	}
	c := a.newCall(server)
	defer c.release()
	if refusal := c.read(r); refusal != nil {
		a.metrics.called(overHTTP, j, start, refuseUnread(w, r, refusal))
		return
	}
	// A body can take its time, and the token be revoked meanwhile.
	var out []byte
	var refusal *events.Refusal
	if _, ok := a.config.Roster.Admit(token); ok {
		out, refusal = j.do(a, r.Context(), c)
	} else {
		refusal = unauthorized(token)
	}
	a.metrics.called(overHTTP, j, start, refusal)
	if refusal != nil {
		writeProblem(w, refusal)
		return
	}
	w.Header()["Content-Type"] = jsonType
	w.Header()["Content-Length"] = []string{strconv.Itoa(len(out))}
	_, _ = w.Write(out) // a client that has left sends the commands again
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func unauthorized(token string) *events.Refusal {
	if token == "" {
		return events.Refusef(events.CodeUnauthorized, "expected the header Authorization: Bearer TOKEN, with a token from `rollbook token add`")
	}
	return events.Refusef(events.CodeUnauthorized, "the token is unknown or revoked; the ledger's operator makes one with `rollbook token add`")
}

// read takes in the body, and pays for its memory before it uses it.
func (c *call) read(r *http.Request) *events.Refusal {
	if r.ContentLength > MaxBody {
		return tooLarge()
	}
	if refusal := c.grow(requestCost); refusal != nil {
		return refusal
	}
	more := int(r.ContentLength) + 1 // the last byte shows that the body ends
	for {
		if len(c.body) == cap(c.body) {
			if refusal := c.grow(more); refusal != nil {
				return refusal
			}
			c.body = slices.Grow(c.body, more)
			more = max(cap(c.body), smallBody)
		}
		n, err := r.Body.Read(c.body[len(c.body):cap(c.body)])
		c.body = c.body[:len(c.body)+n]
		switch {
		case len(c.body) > MaxBody:
			return tooLarge()
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return events.Refusef(events.CodeInvalid, "the body broke off, or did not arrive within %v; send it again", readTimeout)
		}
	}
}

// refuseUnread answers at once, and then for a moment discards the rest of the
// body: many clients read no answer until they have sent all of it.
func refuseUnread(w http.ResponseWriter, r *http.Request, refusal *events.Refusal) *events.Refusal {
	if 0 <= r.ContentLength && r.ContentLength <= smallBody {
		writeProblem(w, refusal)
		return refusal
	}
	// These are courtesies. Where one fails, the connection is closed the sooner.
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	if r.ProtoMajor == 1 {
		w.Header().Set("Connection", "close")
	}
	writeProblem(w, refusal)
	_ = control.Flush()
	_ = control.SetReadDeadline(time.Now().Add(2 * time.Second))
	_, _ = io.Copy(io.Discard, r.Body)
	return refusal
}
