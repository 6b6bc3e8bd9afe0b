package api

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"

	"github.com/rollbook/rollbook/events"
)

// Limits on connections.
const (
	maxConnections = 16_000
	maxHeader      = 16 << 10 // bytes
	headerTimeout  = 10 * time.Second
	readTimeout    = 30 * time.Second // for header and body together
	writeTimeout   = 30 * time.Second // for a reader to take an answer, or a feed's next events
	idleTimeout    = 2 * time.Minute
	startPatience  = 10 * time.Second // for a request that comes before the log is open
)

// A Server is an HTTP port with limits on connections, headers and slow clients.
// It is opened first of all, so that a port in use is known at once, and so that
// probes are answered while a large log is opened.
type Server struct {
	url    string
	http   *http.Server
	cancel context.CancelFunc
	failed chan error
	unused sync.Map // the connections that have not sent a request yet

	handler http.Handler // set before started is closed
	started chan struct{}
}

// Listen opens a port, with TLS if secure is not nil.
func Listen(address string, secure *tls.Config, log *slog.Logger) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen another HOST:PORT, or port 0 for any that is free", err)
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Server{url: "http://" + bound.String(), cancel: cancel, failed: make(chan error, 1), started: make(chan struct{})}
	most := connectionLimit()
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnState:         s.watch(most - most/10),
		TLSConfig:         secure,
		MaxHeaderBytes:    maxHeader,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      MaxWait + writeTimeout,
		IdleTimeout:       idleTimeout,
		HTTP2:             &http.HTTP2Config{MaxReadFrameSize: 16 << 10, WriteByteTimeout: writeTimeout},
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	s.http.RegisterOnShutdown(s.closeUnused)
	listener = netutil.LimitListener(listener, most)
	if secure == nil {
		go func() { s.failed <- s.http.Serve(listener) }()
		return s, nil
	}
	s.url, s.http.TLSConfig = "https://"+bound.String(), secure.Clone()
	go func() { s.failed <- s.http.ServeTLS(listener, "", "") }()
	return s, nil
}

// watch closes the idle connections when there are many, so that they keep nobody out.
func (s *Server) watch(many int) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	seldom := rate.Sometimes{Interval: time.Second}
	return func(conn net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			s.unused.Store(conn, nil)
			if open.Add(1) > int64(many) {
				seldom.Do(func() {
					s.http.SetKeepAlivesEnabled(false)
					s.http.SetKeepAlivesEnabled(true)
				})
			}
		case http.StateActive:
			s.unused.Delete(conn)
		case http.StateClosed:
			s.unused.Delete(conn)
			open.Add(-1)
		}
	}
}

// closeUnused closes the spare connections that browsers and pools open, for
// which [http.Server.Shutdown] would wait.
func (s *Server) closeUnused() {
	for conn := range s.unused.Range {
		_ = conn.(net.Conn).Close()
	}
}

// URL returns the server's root as this machine reaches it, with the port that it really has.
func (s *Server) URL() string { return s.url }

// Failed yields the error with which the server has stopped taking connections.
func (s *Server) Failed() <-chan error { return s.failed }

// Start hands all requests to a handler. It is called once.
func (s *Server) Start(handler http.Handler) {
	s.handler = handler
	close(s.started)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	select {
	case <-s.started:
		s.handler.ServeHTTP(w, r)
	default:
		s.serveEarly(w, r)
	}
}

func (s *Server) serveEarly(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		w.Header()["Content-Type"] = jsonType
		_ = marshal(w, health{"ok"})
		return
	}
	if r.URL.Path != "/readyz" {
		select {
		case <-s.started:
			s.handler.ServeHTTP(w, r)
			return
		case <-time.After(startPatience):
		case <-r.Context().Done():
		}
	}
	w.Header()["Access-Control-Allow-Origin"] = anyOrigin
	writeProblem(w, events.Refusef(events.CodeUnavailable, "not ready: the log is being opened"))
}

// Close takes no more connections, and gives requests in progress until ctx ends.
// Those that still wait then are told to try again.
func (s *Server) Close(ctx context.Context) {
	err := s.http.Shutdown(ctx)
	s.cancel()
	if err != nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
		defer cancel()
		_ = s.http.Shutdown(last)
	}
	_ = s.http.Close() // the error would be the listener's, which is closed already
}
