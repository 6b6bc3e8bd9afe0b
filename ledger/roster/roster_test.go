package roster_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/roster"
)

func newDir(t *testing.T) *datadir.Dir {
	return testenv.Must(datadir.Init(t.TempDir(), "example.org/log", beacon.Quicknet(), nil))
}

// twin returns the folder of another machine of the same log.
func twin(t *testing.T, of *datadir.Dir) *datadir.Dir {
	path := t.TempDir()
	for _, name := range []string{"keys.json", "settings.json"} {
		testenv.Check(t, os.WriteFile(path+"/"+name, testenv.Must(os.ReadFile(of.Path(name))), 0o600))
	}
	return testenv.Must(datadir.Open(path))
}

type running struct {
	*roster.Roster
	changes atomic.Int64
	stop    func()
}

// run does with a folder what a ledger does, in a cluster if conn is not nil.
func run(t *testing.T, dir *datadir.Dir, conn *nats.Conn) *running {
	unlock := testenv.Must(dir.Lock())
	r := &running{Roster: testenv.Must(roster.Open(dir))}
	if conn != nil {
		testenv.Check(t, r.Share(t.Context(), conn, 1))
	}
	ctx, cancel := context.WithCancel(t.Context())
	var following sync.WaitGroup
	following.Go(func() { r.Follow(ctx, slog.New(slog.DiscardHandler), func() { r.changes.Add(1) }) })
	r.stop = func() { cancel(); following.Wait(); unlock() }
	t.Cleanup(r.stop)
	return r
}

func (r *running) admits(token string) bool {
	_, ok := r.Admit(token)
	return ok
}

func TestAChangeIsInForceOnceItIsAwaited(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	early := testenv.Must(roster.Add(dir, "site", "none"))
	testenv.Check(t, roster.Await(t.Context(), dir))
	r := run(t, dir, nil)
	late := testenv.Must(roster.Add(dir, "site", ""))
	testenv.Check(t, roster.Await(t.Context(), dir))
	if s, ok := r.Admit(late); !ok || !r.admits(early) || s != (roster.Server{Name: "site", Pseudonyms: "none"}) {
		t.Errorf("a second token gives %v, %v", s, ok)
	}
	if _, secret, _ := strings.Cut(late, "."); strings.Contains(string(testenv.Must(os.ReadFile(dir.Path("servers.json")))), secret[:10]) {
		t.Error("the token is stored")
	}
	told := r.changes.Load()
	testenv.Check(t, roster.Revoke(dir, "site", ""), roster.Await(t.Context(), dir))
	_, named := r.Named("site")
	if r.admits(early) || r.admits(late) || named || r.changes.Load() == told {
		t.Error("the revocation is not in force")
	}
	if _, ok := r.Named("stranger"); !ok {
		t.Error("a server with NATS credentials of its own is refused")
	}
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	r := run(t, dir, nil)
	var adding sync.WaitGroup
	for i := range 20 {
		adding.Go(func() {
			token := testenv.Must(roster.Add(dir, fmt.Sprint("site", i), ""))
			if err := roster.Await(t.Context(), dir); err != nil || !r.admits(token) {
				t.Errorf("token %d is not admitted: %v", i, err)
			}
		})
	}
	adding.Wait()
	if tokens := testenv.Must(roster.List(dir)); len(tokens) != 20 {
		t.Errorf("%d tokens are listed", len(tokens))
	}
}

func TestADamagedFileIsNeitherTrustedNorOverwritten(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	testenv.Check(t, os.WriteFile(dir.Path("servers.json"), []byte(`{"tokens":`), 0o600))
	_, addErr := roster.Add(dir, "site", "")
	_, openErr := roster.Open(dir)
	if addErr == nil || openErr == nil || !strings.Contains(openErr.Error(), "servers.json is damaged") {
		t.Errorf("add: %v; open: %v", addErr, openErr)
	}
}

func TestAClusterSharesOneRoster(t *testing.T) {
	t.Parallel()
	b := testenv.Must(broker.Start(broker.Config{StoreDir: t.TempDir()}))
	t.Cleanup(b.Close)
	here := newDir(t)
	there, foreign := twin(t, here), newDir(t)
	a, z, stranger := run(t, here, b.Stream), run(t, there, b.Stream), run(t, foreign, b.Stream)

	token := testenv.Must(roster.Add(here, "site", "match"))
	testenv.Check(t, roster.Await(t.Context(), here))
	testenv.Eventually(t, "the other machine lists the token", func() bool { return len(testenv.Must(roster.List(there))) == 1 })
	if s, ok := z.Admit(token); !ok || s.Pseudonyms != "match" || stranger.admits(token) {
		t.Errorf("the other machine has %v, %v, and another log's admits it: %v", s, ok, stranger.admits(token))
	}

	a.stop()
	testenv.Check(t, roster.Revoke(there, "site", ""), roster.Set(there, "site", "none"), roster.Await(t.Context(), there))
	offline := testenv.Must(roster.Add(here, "other", ""))
	if err := roster.Await(t.Context(), here); !errors.Is(err, roster.ErrNotInForce) {
		t.Errorf("an edit on a machine that is down: %v", err)
	}
	a = run(t, here, b.Stream)
	if s, _ := a.Named("site"); a.admits(token) || s.Pseudonyms != "none" {
		t.Error("a machine that was down has brought back what was changed meanwhile")
	}
	testenv.Eventually(t, "the edit made while it was down arrives", func() bool { return z.admits(offline) })
}
