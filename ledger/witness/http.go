package witness

import (
	"errors"
	"fmt"
	"io"
	"net/http"
)

// Handler serves POST /add-checkpoint for logs, and for monitors
// GET /{SHA-256 of an origin, in hex}/checkpoint and GET /readyz.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST "+addPath, answer(s.serveAdd))
	mux.Handle("GET /{log}/checkpoint", answer(s.serveHeld))
	mux.Handle("GET /readyz", answer(func(*http.Request) ([]byte, error) { return []byte("ready\n"), nil }))
	return mux
}

func (s *Server) serveAdd(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r.Body, largestBody+1))
	if len(body) > largestBody {
		return nil, refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("a request has at most %d bytes", largestBody)}
	}
	var parsed request
	if err == nil {
		parsed, err = parseRequest(body)
	}
	if err != nil {
		return nil, refusal{http.StatusBadRequest, err.Error()}
	}
	return s.add(parsed)
}

func (s *Server) serveHeld(r *http.Request) ([]byte, error) {
	l, ok := s.logs[r.PathValue("log")]
	if !ok {
		return nil, errUnknown
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.closed:
		return nil, errClosed
	case l.held.Note == nil:
		return nil, refusal{http.StatusNotFound, "this witness has seen no checkpoint of that log"}
	}
	line, err := s.cosign(l.held)
	return l.held.With(line).Note, err
}

// An answer gives the body of a 200, or an error that picks another status.
type answer func(*http.Request) ([]byte, error)

func (a answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	body, err := a(r)
	if held, ok := errors.AsType[conflict](err); ok {
		w.Header().Set("Content-Type", sizeType)
		w.WriteHeader(http.StatusConflict)
		_, _ = fmt.Fprintln(w, int64(held))
	} else if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, refused.reason, refused.status)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	} else {
		_, _ = w.Write(body)
	}
}
