package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/clocktest"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/devbeacon"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/ledger/witness"
)

var site = ledger.Server{Name: "site"}

// A world is a ledger on embedded NATS, with a beacon that can go away.
type world struct {
	testing.TB
	*ledger.Ledger
	clock  *clocktest.Clock
	drand  *flakyBeacon
	broker *broker.Broker
	config ledger.Config
}

type flakyBeacon struct {
	*devbeacon.Beacon
	away atomic.Bool
}

type flakyBeacons struct{ *flakyBeacon }

func (f flakyBeacons) Beacon(ctx context.Context, round int64) (beacon.Beacon, error) {
	if f.away.Load() {
		return beacon.Beacon{}, errors.New("the relay is away")
	}
	return f.flakyBeacon.Beacon.Beacon(ctx, round)
}

// newWorld makes a log whose time runs speed times faster, and does not start it.
func newWorld(t testing.TB, speed int) *world {
	t.Helper()
	w := &world{TB: t, clock: clocktest.New(speed)}
	dev, err := devbeacon.New([32]byte{1}, w.clock.True().Add(-time.Hour), 3*time.Second, w.clock.True)
	w.must(err)
	w.drand = &flakyBeacon{Beacon: dev}
	dir, err := datadir.Init(filepath.Join(t.TempDir(), "data"), "dice.example/test", dev.Chain(), []string{"http://127.0.0.1:1"})
	w.must(err)
	w.config = ledger.Config{
		Dir: dir, Beacons: flakyBeacons{w.drand}, Clock: w.clock,
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	t.Cleanup(w.stop)
	return w
}

func running(t testing.TB) *world {
	t.Helper()
	w := newWorld(t, 20)
	w.must(w.start())
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) startBroker() {
	w.Helper()
	if w.broker != nil {
		return
	}
	var err error
	w.broker, err = broker.Start(broker.Config{StoreDir: w.config.Dir.Path("nats"), Log: w.config.Log})
	w.must(err)
	w.config.NATS = w.broker.Stream
}

func (w *world) start() (err error) {
	w.Helper()
	w.startBroker()
	w.Ledger, err = ledger.Open(w.Context(), w.config)
	return err
}

func (w *world) stop() {
	if w.Ledger != nil {
		if err := w.Close(); err != nil {
			w.Error(err)
		}
	}
	if w.broker != nil {
		w.broker.Close()
	}
	w.Ledger, w.broker = nil, nil
}

func (w *world) restart() {
	w.Helper()
	w.stop()
	w.must(w.start())
}

func (w *world) remove(names ...string) {
	w.Helper()
	for _, name := range names {
		w.must(os.RemoveAll(w.config.Dir.Path(name)))
	}
}

// second returns another process of the same log, on w's NATS, not started.
func (w *world) second() *world {
	w.Helper()
	path := w.TempDir()
	for _, name := range []string{"settings.json", "keys.json"} {
		data, err := os.ReadFile(w.config.Dir.Path(name))
		w.must(err)
		w.must(os.WriteFile(filepath.Join(path, name), data, 0o600))
	}
	other := &world{TB: w.TB, clock: w.clock, drand: w.drand, config: w.config}
	var err error
	other.config.Dir, err = datadir.Open(path)
	w.must(err)
	w.Cleanup(other.stop)
	return other
}

// join starts a second process on the NATS of its configuration.
func (w *world) join() (err error) {
	w.Ledger, err = ledger.Open(w.Context(), w.config)
	return err
}

// addWitnesses gives the log a policy that needs some of n witnesses.
func (w *world) addWitnesses(need, n int) []*httptest.Server {
	w.Helper()
	var (
		servers []*httptest.Server
		names   []string
	)
	policy := fmt.Appendln(nil, "log", w.config.Dir.Genesis.Key)
	for i := range n {
		s, err := witness.Open(w.Context(), witness.Config{Dir: w.TempDir(), Logs: []string{w.config.Dir.Genesis.Key}, Now: w.clock.True})
		w.must(err)
		server := httptest.NewServer(s.Handler())
		w.Cleanup(func() {
			w.stop()
			server.Close()
			w.must(s.Close())
		})
		servers = append(servers, server)
		names = append(names, fmt.Sprint("w", i))
		policy = fmt.Appendln(policy, "witness", names[i], s.Key(), server.URL)
	}
	var err error
	w.config.Policy, err = trust.ParsePolicy(fmt.Appendf(policy, "group some %d %s\nquorum some\n", need, strings.Join(names, " ")))
	w.must(err)
	return servers
}

// sendAs submits a body, which is formatted first, just once.
func (w *world) sendAs(server ledger.Server, format string, args ...any) []events.Answer {
	w.Helper()
	commands, _, refusal := events.DecodeCommands(fmt.Appendf(nil, format, args...))
	if refusal != nil {
		w.Fatal(refusal)
	}
	return w.Submit(w.Context(), server, commands)
}

// send submits a body until no answer is temporary, as a client would. With a
// fast clock on a busy machine, the beacon is stale now and then.
func (w *world) send(format string, args ...any) (answers []events.Answer) {
	w.Helper()
	testenv.Eventually(w, "a lasting answer", func() bool {
		answers = w.sendAs(site, format, args...)
		for _, a := range answers {
			if a.Error != nil && a.Error.Temporary() {
				return false
			}
		}
		return true
	})
	return answers
}

// log sends commands that must be accepted, and returns the last entry.
func (w *world) log(format string, args ...any) *events.Entry {
	w.Helper()
	answers := w.send(format, args...)
	for _, a := range answers {
		if a.Error != nil {
			w.Fatalf("%s: %v", fmt.Sprintf(format, args...), a.Error)
		}
	}
	return answers[len(answers)-1].Entry
}

// expect checks the codes of answers, with "ok" for an entry.
func (w *world) expect(want string, answers []events.Answer) {
	w.Helper()
	var codes []string
	for _, a := range answers {
		if a.Error == nil {
			codes = append(codes, "ok")
		} else {
			codes = append(codes, string(a.Error.Code))
		}
	}
	if got := strings.Join(codes, " "); got != want {
		for _, a := range answers {
			w.Log(a.Error)
		}
		w.Fatalf("the answers are %q, want %q", got, want)
	}
}

var matches atomic.Int64

// seal opens a game with more fields, such as `,"scheme":"live"`.
func (w *world) seal(fields string) int64 {
	w.Helper()
	return w.log(`{"kind":"seal","match":"m%d","number":1,"players":["ann","bob"]%s}`, matches.Add(1), fields).I
}

const value = `"value":"000102030405060708090a0b0c0d0e0f"`

func bothContribute(game int64) string {
	return fmt.Sprintf(`[{"kind":"contribution","game":%d,"n":1,"seat":0,%s},{"kind":"contribution","game":%[1]d,"n":1,"seat":1,%[2]s}]`, game, value)
}

// dealt returns a sealed game under the rules dice whose first roll is logged.
func (w *world) dealt(fields string) int64 {
	w.Helper()
	game := w.seal(`,"rules":"dice"` + fields)
	w.log("%s", bothContribute(game))
	w.log(`{"kind":"roll","game":%d,"n":1}`, game)
	return game
}

func (w *world) newest(game int64) *events.Entry {
	w.Helper()
	entries, err := w.Archive().Game(w.Context(), game)
	w.must(err)
	return entries[len(entries)-1]
}

// pass waits until some of the world's time has passed.
func (w *world) pass(d time.Duration) { <-w.clock.After(d) }

func (w *world) trust() trust.Trust {
	return trust.Trust{Policy: w.config.Policy, Chains: []events.Hash{w.drand.Chain().Hash}}
}

func (w *world) copyOfLog(dir string) *tiles.Reader {
	w.Helper()
	reader, err := tiles.Open(dir)
	w.must(err)
	return reader
}

// audit checks the published log once it has every entry so far.
func (w *world) audit() audit.Report {
	w.Helper()
	size := w.Archive().Size()
	testenv.Eventually(w, "a checkpoint", func() bool { return w.Archive().Checkpoint().Size >= size })
	report, err := audit.New(w.copyOfLog(w.config.Dir.Path("log")), audit.Options{Trust: w.trust()}).Run(w.Context())
	w.must(err)
	return report
}
