package archive_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/archive"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A world is a true log, and an archive that is fed from it.
type world struct {
	testing.TB
	*archive.Archive
	truth   *logtest.Log
	entries []*events.Entry
	config  archive.Config
}

// newWorld leaves some games finished, some lapsed and some open.
func newWorld(t testing.TB, c logtest.Config) *world {
	truth := logtest.Build(t, c)
	testenv.Check(t, errors.Join(truth.Grow(100), truth.Lapse(), truth.Grow(300)))
	return worldOf(t, truth)
}

func worldOf(t testing.TB, truth *logtest.Log) *world {
	w := &world{TB: t, truth: truth}
	tree := must(tiles.Open(truth.Dir)).Tree(truth.Checkpoint.Tree())
	for n := int64(0); n*tiles.Width < truth.Checkpoint.Size; n++ {
		for _, raw := range must(tree.Bundle(t.Context(), n)) {
			w.entries = append(w.entries, must(events.Parse(raw)))
		}
	}
	dir := t.TempDir()
	w.config = archive.Config{
		LogDir: filepath.Join(dir, "log"), IndexDir: filepath.Join(dir, "index"), Log: slog.New(slog.DiscardHandler),
		Refill: func(_ context.Context, from, to int64) (raws [][]byte, _ error) {
			for _, e := range w.entries[from:to] {
				raws = append(raws, e.Raw)
			}
			return raws, nil
		},
	}
	w.open(trust.Checkpoint{})
	t.Cleanup(func() { testenv.Check(t, w.Close()) })
	return w
}

func (w *world) open(c trust.Checkpoint) { w.Archive = must(archive.Open(w.Context(), w.config, c)) }

func (w *world) sign(size int64) trust.Checkpoint {
	tree := must(w.Flush(w.Context(), size))
	return must(trust.Sign(w.truth.Signer, size, events.Hash(tree.Hash)))
}

// finish appends the rest of the log, and publishes its true checkpoint.
func (w *world) finish() {
	w.Append(w.entries[w.Size():])
	must(w.Flush(w.Context(), w.Size()))
	testenv.Check(w, w.Publish(w.Context(), w.truth.Checkpoint, true))
}

func (w *world) same(what string, got, want []*events.Entry) {
	w.Helper()
	if !slices.EqualFunc(got, want, func(a, b *events.Entry) bool { return bytes.Equal(a.Raw, b.Raw) }) {
		w.Fatalf("%s at size %d: %d entries, which are not the %d expected", what, w.Size(), len(got), len(want))
	}
}

// compare holds every look-up against the log so far.
func (w *world) compare() {
	w.Helper()
	ctx, log := w.Context(), w.entries[:w.Size()]
	games, ended := map[int64][]*events.Entry{}, map[int64]bool{}
	var seals, open, replayed []*events.Entry
	for _, e := range log {
		if id, ok := e.GameID(); ok {
			games[id], ended[id] = append(games[id], e), e.Kind == events.KindReveal || e.Kind == events.KindLapse
		}
		if e.Seal != nil {
			seals = slices.Insert(seals, 0, e)
		}
	}
	for id, game := range games {
		w.same("a game", must(w.Game(ctx, id)), game)
		w.same("the rest of a game", must(w.GameAfter(ctx, id, game[len(game)/2].I)), game[len(game)/2+1:])
		if seal := game[0].Seal; !isGame(id)(w.Sealed(seal.Server, seal.Match, seal.Number)) || !isGame(id)(w.Committed(seal.Server, seal.Commitment)) {
			w.Fatalf("the seal of game %d is not taken", id)
		}
	}
	for _, e := range log {
		if id, ok := e.GameID(); ok && !ended[id] {
			open = append(open, e)
		}
	}
	testenv.Check(w, w.OpenGames(ctx, func(e *events.Entry) error { replayed = append(replayed, e); return nil }))
	w.same("the open games", replayed, open)
	w.same("the newest seals", must(w.Recent(ctx, 5)), seals[:min(5, len(seals))])
	w.same("the log", must(w.Entries(ctx, 1, len(log))), log[1:])
	w.same("past the log", must(w.Entries(ctx, w.Size()+1, 10)), nil)
	w.same("its ends", []*events.Entry{w.Genesis(), w.Newest()}, []*events.Entry{log[0], log[len(log)-1]})
	for _, id := range []int64{-1, 0, w.Size()} {
		if _, err := w.Game(ctx, id); !errors.Is(err, archive.ErrUnknownGame) {
			w.Fatalf("game %d: %v", id, err)
		}
	}
}

func isGame(id int64) func(int64, bool, error) bool {
	return func(game int64, ok bool, err error) bool { return game == id && ok && err == nil }
}

// audit checks a copy as an outsider would.
func (w *world) audit(place string) {
	w.Helper()
	report, err := audit.New(must(tiles.Open(place)), audit.Options{Trust: w.truth.Trust}).Run(w.Context())
	if err != nil || report.Checked != w.Checkpoint().Size {
		w.Fatalf("the audit of %s has checked %d entries: %v", place, report.Checked, err)
	}
}

func (w *world) serve() string {
	server := httptest.NewServer(w.Handler())
	w.Cleanup(server.Close)
	return server.URL
}

func TestLookUpsSeeEveryStage(t *testing.T) {
	w := newWorld(t, logtest.Config{Entries: 6000})
	for step, batch := range slices.Collect(slices.Chunk(w.entries, 1700)) {
		w.Append(batch)
		w.compare()
		c := w.sign(w.Size() - 50)
		if w.compare(); w.Backlog() != 50 {
			t.Errorf("the backlog is %d", w.Backlog())
		}
		testenv.Check(t, w.Publish(t.Context(), c, true))
		w.audit(w.config.LogDir)
		if step == 0 {
			w.sign(w.Size()) // leaves tiles past the checkpoint
			testenv.Check(t, w.Close())
			w.open(c)
			w.compare()
			w.Append(batch[len(batch)-50:])
		}
	}
}

func TestReadersRunBesideTheWriter(t *testing.T) {
	w := newWorld(t, logtest.Config{Entries: 6000})
	var g errgroup.Group
	for _, id := range w.truth.Games {
		g.Go(func() error {
			if err := w.Wait(t.Context(), id+1); err != nil {
				return err
			}
			return w.follow(id)
		})
	}
	g.Go(func() error {
		for size := int64(0); size < int64(len(w.entries)); size = w.Checkpoint().Size {
			if err := errors.Join(w.Wait(t.Context(), size+1), w.Publish(t.Context(), w.sign(w.Size()), true)); err != nil {
				return err
			}
		}
		return nil
	})
	for batch := range slices.Chunk(w.entries, 7) {
		w.Append(batch)
		must(w.Recent(t.Context(), 1))
	}
	testenv.Check(t, g.Wait())
	w.compare()
}

// follow reads a game as a feed does, and must get each of its entries once.
func (w *world) follow(id int64) error {
	rest := slices.DeleteFunc(slices.Clone(w.entries), func(e *events.Entry) bool { game, ok := e.GameID(); return !ok || game != id })
	for after := int64(0); len(rest) > 0; {
		if err := w.WaitGame(w.Context(), id, after); err != nil {
			return err
		}
		news := must(w.GameAfter(w.Context(), id, after))
		if len(news) == 0 || !slices.EqualFunc(news, rest[:len(news)], func(a, b *events.Entry) bool { return a.Hash == b.Hash }) {
			return errors.New("a feed was woken for nothing, or has a gap")
		}
		after, rest = news[len(news)-1].I, rest[len(news):]
	}
	return nil
}

func TestWaitsEnd(t *testing.T) {
	w := newWorld(t, logtest.Config{Games: 1})
	w.finish()
	if err := w.WaitGame(t.Context(), 0, 0); !errors.Is(err, archive.ErrUnknownGame) {
		t.Error(err)
	}
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if err := w.WaitGame(over, 1, w.Size()); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	ended := make(chan error)
	go func() { ended <- w.Wait(t.Context(), w.Size()+1) }()
	if testenv.Check(t, w.Close()); !errors.Is(<-ended, archive.ErrClosed) {
		t.Error("closing did not end a wait")
	}
}

func TestRecordsProveAnchoredGames(t *testing.T) {
	w := newWorld(t, logtest.Config{Games: 6, Witnessed: true, Schemes: []events.Scheme{events.SchemeSealed, events.SchemeCorrespondence}})
	w.Append(w.entries)
	results := make(chan verify.Result)
	for _, id := range w.truth.Games[:6] {
		go func() { results <- verify.Check(must(w.Record(t.Context(), id)), w.truth.Trust) }()
	}
	testenv.Check(t, w.Publish(t.Context(), w.sign(w.Size()), false))
	w.finish() // with the cosignature, for which the records wait
	for range 6 {
		if r := <-results; r.Verdict != verify.Verified || r.Grade != verify.Proven {
			t.Errorf("%+v", r)
		}
	}
}

func TestWhatIsDeletedOrDamagedComesBack(t *testing.T) {
	w := newWorld(t, logtest.Config{Entries: 1000})
	w.finish()
	in := func(path string) string { return filepath.Join(w.config.LogDir, path) }
	for name, harm := range map[string]func() error{
		"the log":        func() error { return os.RemoveAll(w.config.LogDir) },
		"the index":      func() error { return os.RemoveAll(w.config.IndexDir) },
		"the bundles":    func() error { return os.RemoveAll(in("tile/entries")) },
		"the checkpoint": func() error { return os.WriteFile(in("checkpoint"), []byte("junk"), 0o600) },
		"a bundle":       func() error { return flip(in("tile/entries/002")) },
		"a hash tile":    func() error { return flip(in("tile/0/002")) },
	} {
		t.Log(name)
		testenv.Check(t, errors.Join(w.Close(), harm()))
		w.open(w.truth.Checkpoint)
		w.compare()
		w.audit(w.serve())
		w.audit(w.config.LogDir)
	}
}

func flip(path string) error {
	data := must(os.ReadFile(path))
	data[len(data)/2] ^= 1
	return os.WriteFile(path, data, 0o600)
}

func TestDamageBeyondRepairIsRefused(t *testing.T) {
	w := newWorld(t, logtest.Config{Entries: 1000})
	w.finish()
	testenv.Check(t, errors.Join(w.Close(), flip(filepath.Join(w.config.LogDir, "tile/entries/001"))))
	w.config.Refill = nil
	w.open(w.truth.Checkpoint)
	_, err := w.Entries(t.Context(), 0, 1000)
	if !errors.As(err, new(*tiles.DamageError)) || !strings.Contains(err.Error(), filepath.FromSlash("tile/entries/001")) {
		t.Error(err)
	}
	response := httptest.NewRecorder()
	if w.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/tile/entries/001", nil)); response.Code != http.StatusInternalServerError {
		t.Error(response.Code)
	}
}

func TestALogNeverGoesBack(t *testing.T) {
	w := newWorld(t, logtest.Config{Games: 1})
	w.Append(w.entries)
	early := w.sign(10)
	wrong := must(trust.Sign(w.truth.Signer, 9, early.Root))
	if w.Publish(t.Context(), wrong, true) == nil || w.Publish(t.Context(), w.truth.Checkpoint, true) == nil {
		t.Error("a checkpoint of another tree, or of entries that are not flushed, was published")
	}
	if _, err := tlog.ProveTree(9, 3, w.Hashes(t.Context(), wrong.Tree())); err == nil {
		t.Error("another tree has hashes")
	}
	w.finish()
	testenv.Check(t, w.Publish(t.Context(), early, true))
	if _, err := w.Flush(t.Context(), 10); err == nil || w.Checkpoint().Size != w.Size() {
		t.Errorf("the checkpoint has gone back to %d: %v", w.Checkpoint().Size, err)
	}
	testenv.Check(t, w.Close())
	for _, c := range []trust.Checkpoint{early, {}} {
		if _, err := archive.Open(t.Context(), w.config, c); err == nil {
			t.Errorf("it opens at %d entries", c.Size)
		}
	}
}

func TestACheckpointBetweenTwoFlushesHasItsPartialTiles(t *testing.T) {
	w := newWorld(t, logtest.Config{Games: 1})
	w.Append(w.entries)
	tree, size := w.sign(w.Size()).Tree(), w.Size()-3
	root := must(tlog.TreeHash(size, w.Hashes(t.Context(), tree)))
	testenv.Check(t, w.Publish(t.Context(), must(trust.Sign(w.truth.Signer, size, events.Hash(root))), true))
	static := httptest.NewServer(http.FileServer(http.Dir(w.config.LogDir)))
	defer static.Close()
	w.audit(static.URL)
}

func TestPartialTilesOutliveTheirCheckpointForAWhile(t *testing.T) {
	w := newWorld(t, logtest.Config{Games: 1})
	w.Append(w.entries)
	testenv.Check(t, w.Publish(t.Context(), w.sign(10), true))
	w.finish()
	partial := filepath.Join(w.config.LogDir, "tile/entries/000.p/10")
	testenv.Check(t, w.Tidy(t.Context()))
	must(os.Stat(partial))

	longAgo := time.Now().Add(-time.Hour)
	testenv.Check(t, errors.Join(w.Close(), os.Chtimes(filepath.Join(w.config.LogDir, "checkpoint"), longAgo, longAgo)))
	w.open(w.truth.Checkpoint)
	testenv.Check(t, w.Tidy(t.Context()))
	if _, err := os.Stat(partial); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an old partial tile stays: %v", err)
	}
	w.audit(w.config.LogDir)
}
