// Package stacktest runs a whole ledger for a test, on loopback and on a
// development beacon.
package stacktest

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/clocktest"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

// Options say how a test's ledger differs from the default one.
type Options struct {
	// Speed is how many times faster than real time the ledger's clock and its beacon run.
	// The default is 1, at which an anchor takes 2 to 3 seconds.
	Speed int
	// Configure may change the options before the first start. By then the data
	// folder, the clock and the beacon are made, so that it can start witnesses.
	// Postgres is off unless it sets that.
	Configure func(s *Stack, o *stack.Options)
}

// A Stack is a ledger that stops with its test.
type Stack struct {
	*stack.Stack
	Dir    *datadir.Dir
	Chain  events.Chain
	Clock  *clocktest.Clock
	Beacon *devbeacon.Beacon

	t       testing.TB
	options stack.Options
}

// Start makes a new log, and serves it over HTTP and NATS.
func Start(t testing.TB, o Options) *Stack {
	t.Helper()
	s := &Stack{t: t, Clock: clocktest.New(cmp.Or(o.Speed, 1))}
	var key [32]byte
	rand.Read(key[:])
	var err error
	s.Beacon, err = devbeacon.New(key, s.Clock.True().Add(-time.Minute).Truncate(time.Second), time.Second, s.Clock.True)
	s.must(err)
	s.Chain = s.Beacon.Chain()
	s.Dir, err = datadir.Init(filepath.Join(t.TempDir(), "data"), "rollbook.test/log", s.Chain, nil)
	s.must(err)
	s.options = stack.Options{
		Data: s.Dir.Path(), Listen: "127.0.0.1:0", NATSListen: "127.0.0.1:0",
		Postgres: stack.PostgresOff, Beacons: s.Beacon, Clock: s.Clock,
	}
	if o.Configure != nil {
		o.Configure(s, &s.options)
	}
	s.start()
	t.Cleanup(func() { s.must(s.Close()) })
	return s
}

func (s *Stack) start() {
	s.t.Helper()
	started, err := stack.Start(s.t.Context(), s.options)
	s.must(err)
	s.Stack = started
	_, s.options.Listen, _ = strings.Cut(s.URL, "://")
	_, s.options.NATSListen, _ = strings.Cut(s.NATSURL, "://")
}

// Restart stops the ledger, unless it is closed already, and starts it again on the same ports.
func (s *Stack) Restart() {
	s.t.Helper()
	s.must(s.Close())
	s.start()
}

// Token returns a new token of a game server.
func (s *Stack) Token(name string) string { return s.TokenWith(name, "") }

// TokenWith also sets that server's choice of pseudonyms.
func (s *Stack) TokenWith(name string, pseudonyms ledger.Pseudonyms) string {
	s.t.Helper()
	token, err := s.AddToken(s.t.Context(), name, pseudonyms)
	s.must(err)
	return token
}

func (s *Stack) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
