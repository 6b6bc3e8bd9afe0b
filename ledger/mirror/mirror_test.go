package mirror_test

import (
	"bytes"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/mirror"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// quick is a log that costs little to make and to check.
var quick = logtest.Config{Rules: events.RulesDice, Schemes: []events.Scheme{events.SchemeLive}}

func grown(t testing.TB, c logtest.Config, entries int64) *logtest.Log {
	l := must(logtest.New(t.TempDir(), c))
	testenv.Check(t, l.Grow(entries))
	return l
}

// A source is a plain file server that can be made to show another folder, or to
// change its answers. A change that returns nil makes a file missing.
type source struct {
	url string

	mu      sync.Mutex
	dir     string
	changes map[string]func([]byte) []byte
	asked   []string
}

func newSource(t testing.TB, dir string) *source {
	s := &source{dir: dir}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *source) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/")
	s.asked = append(s.asked, path)
	data, _ := fs.ReadFile(os.DirFS(s.dir), path)
	if change := s.changes[path]; change != nil {
		data = change(data)
	}
	if data == nil {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(data)
}

// show returns the paths that were asked for since the last call.
func (s *source) show(dir string, changes map[string]func([]byte) []byte) (asked []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dir, s.changes, asked, s.asked = dir, changes, s.asked, nil
	return asked
}

func missing([]byte) []byte { return nil }

func configOf(t testing.TB, from string, l *logtest.Log) mirror.Config {
	return mirror.Config{Source: must(tiles.Open(from)), Dir: t.TempDir(), Trust: l.Trust, Log: slog.New(slog.DiscardHandler)}
}

// run is one run of the command.
func run(t testing.TB, c mirror.Config) (mirror.Status, error) {
	m, err := mirror.Open(t.Context(), c)
	if err != nil {
		return mirror.Status{}, err
	}
	defer func() { testenv.Check(t, m.Close()) }()
	return m.Sync(t.Context())
}

func auditOf(t *testing.T, place string, l *logtest.Log) audit.Report {
	return must(audit.New(must(tiles.Open(place)), audit.Options{Trust: l.Trust}).Run(t.Context()))
}

func wantCopy(t *testing.T, dir string, l *logtest.Log) {
	t.Helper()
	if got, want := auditOf(t, dir, l), auditOf(t, l.Dir, l); got.Explain() != want.Explain() || got.Checked != l.Checkpoint.Size {
		t.Fatalf("the copy's audit is %+v, and the log's %+v", got, want)
	}
}

func checkpointOf(dir string) []byte {
	note, _ := os.ReadFile(filepath.Join(dir, tiles.CheckpointFile))
	return note
}

func TestEachRunFetchesOnlyWhatIsNew(t *testing.T) {
	l := grown(t, logtest.Config{Witnessed: true}, 700)
	s := newSource(t, l.Dir)
	c := configOf(t, s.url, l)
	for size := int64(0); size < 1500; {
		status := must(run(t, c))
		if status.Added != l.Checkpoint.Size-size || status.Counts != auditOf(t, l.Dir, l).Counts {
			t.Fatalf("from %d: %+v", size, status)
		}
		wantCopy(t, c.Dir, l)
		asked := s.show(l.Dir, nil)
		for i, path := range asked {
			if tile, ok := tiles.ParsePath(path); ok && (tile.L <= 0 && tile.N < size/tiles.Width || slices.Contains(asked[:i], path) && tile.N > 0) {
				t.Errorf("from %d, %s was fetched again: %v", size, path, asked)
			}
		}
		size = l.Checkpoint.Size
		testenv.Check(t, l.Grow(333))
	}
	if !bytes.Equal(must(os.ReadFile(filepath.Join(c.Dir, "policy"))), must(os.ReadFile(l.PolicyFile()))) {
		t.Error("the policy differs")
	}
}

func TestABrokenOffRunIsResumed(t *testing.T) {
	l := grown(t, quick, 3000)
	s := newSource(t, l.Dir)
	c := configOf(t, s.url, l)
	s.show(l.Dir, map[string]func([]byte) []byte{"tile/entries/009": missing})
	if _, err := run(t, c); err == nil || checkpointOf(c.Dir) != nil {
		t.Fatalf("a part was published: %v", err)
	}
	testenv.Check(t, os.WriteFile(filepath.Join(c.Dir, "tile/entries/004"), must(os.ReadFile(filepath.Join(l.Dir, "tile/entries/005"))), 0o600))
	s.show(l.Dir, nil)
	must(run(t, c))
	wantCopy(t, c.Dir, l)
	for _, path := range s.show(l.Dir, nil) {
		if tile, ok := tiles.ParsePath(path); ok && tile.L <= 0 && tile.N < 9 && path != "tile/entries/004" {
			t.Errorf("%s was fetched again", path)
		}
	}
}

func TestAWrongFileIsNamedAndNeverPublished(t *testing.T) {
	l := grown(t, quick, 300)
	s := newSource(t, l.Dir)
	early := configOf(t, s.url, l)
	must(run(t, early))
	testenv.Check(t, l.Grow(500))
	harms := map[string]func([]byte) []byte{
		"missing": missing,
		"cut":     func(data []byte) []byte { return data[:len(data)-9] },
		"flipped": func(data []byte) []byte { data[len(data)/2] ^= 1; return data },
	}
	paths := []string{"checkpoint", "tile/0/001", "tile/entries/001", "tile/entries/002", "tile/0/003.p/33", "tile/entries/003.p/33", "tile/1/000.p/3"}
	for _, path := range paths {
		for how, harm := range harms {
			for _, held := range []string{t.TempDir(), early.Dir} {
				c := configOf(t, s.url, l)
				testenv.Check(t, os.CopyFS(c.Dir, os.DirFS(held)))
				s.show(l.Dir, map[string]func([]byte) []byte{path: harm})
				m := must(mirror.Open(t.Context(), c))
				_, err := m.Sync(t.Context())
				if err == nil || !strings.Contains(err.Error(), path) || audit.Fatal(err) == (how == "missing") || errors.As(err, new(*mirror.ForkError)) {
					t.Fatalf("%s %s: %v", how, path, err)
				}
				if !bytes.Equal(checkpointOf(c.Dir), checkpointOf(held)) {
					t.Fatalf("%s %s: the checkpoint has changed", how, path)
				}
				testenv.Check(t, logtest.Within(c.Dir, l.Dir))

				s.show(l.Dir, nil)
				must(m.Sync(t.Context()))
				testenv.Check(t, m.Close())
				wantCopy(t, c.Dir, l)
			}
		}
	}
}

func TestAFaultOfTheLogIsNotPublished(t *testing.T) {
	l := grown(t, quick, 300)
	c := configOf(t, l.Dir, l)
	must(run(t, c))
	sound := checkpointOf(c.Dir)
	testenv.Check(t, errors.Join(l.Append(&events.Entry{Kind: events.KindLapse, Game: 0}), l.Grow(10)))
	_, err := run(t, c)
	if fault, ok := errors.AsType[*events.Fault](err); !ok || fault.Code != events.CodeOrphan || !bytes.Equal(checkpointOf(c.Dir), sound) {
		t.Error(err)
	}
}

func TestAFailedGameIsReportedOnce(t *testing.T) {
	config := quick
	config.Cheat = func(e *events.Entry) {
		if e.Kind == events.KindRoll && e.Game == 1 && e.N == 3 {
			e.Dice[0] = e.Dice[0]%6 + 1
		}
	}
	l := grown(t, config, 400)
	c := configOf(t, l.Dir, l)
	var findings []audit.Finding
	c.Finding = func(f audit.Finding) { findings = append(findings, f) }
	for range 2 {
		if status := must(run(t, c)); status.Games.Failed != 1 || len(findings) != 1 || findings[0].Game != 1 {
			t.Fatalf("%+v, %+v", status, findings)
		}
		wantCopy(t, c.Dir, l)
		testenv.Check(t, errors.Join(l.Grow(50), os.RemoveAll(filepath.Join(c.Dir, ".mirror"))))
	}
}

// forked returns logs of one key that part after 300 entries.
func forked(t *testing.T, entries, otherEntries int64) (l, other *logtest.Log) {
	l, other = grown(t, quick, 300), grown(t, quick, 300)
	testenv.Check(t, errors.Join(l.Grow(entries-l.Checkpoint.Size), other.Lapse()))
	testenv.Check(t, other.Grow(otherEntries-other.Checkpoint.Size))
	return l, other
}

func TestTwoLogsForTwoReadersAreCaught(t *testing.T) {
	for _, size := range []int64{400, 600, 900} {
		l, other := forked(t, 600, size)
		ann, bob := configOf(t, l.Dir, l), configOf(t, other.Dir, l)
		must(run(t, ann))
		must(run(t, bob))

		ann.Source = must(tiles.Open(newSource(t, bob.Dir).url))
		_, err := run(t, ann)
		fork, ok := errors.AsType[*mirror.ForkError](err)
		if !ok || !audit.Fatal(err) {
			t.Fatalf("600 against %d: %v", size, err)
		}
		wantCopy(t, ann.Dir, l)
		testenv.Check(t, logtest.Within(ann.Dir, l.Dir))

		e := must(mirror.LoadEvidence(fork.Evidence))
		if testenv.Check(t, e.Check()); !bytes.Equal(e.Held.Note, l.Checkpoint.Note) || !bytes.Equal(e.Seen.Note, other.Checkpoint.Note) {
			t.Errorf("the evidence has other checkpoints: %+v", e)
		}
		for how, forge := range map[string]func(*mirror.Evidence){
			"another key":    func(e *mirror.Evidence) { e.Key = grown(t, logtest.Config{Seed: 1}, 1).Genesis.Genesis.Key },
			"one checkpoint": func(e *mirror.Evidence) { e.Seen = e.Held },
			"another root":   func(e *mirror.Evidence) { e.Seen.Root[0]++ },
			"an honest pair": func(e *mirror.Evidence) { e.Seen = grown(t, quick, 300).Checkpoint },
		} {
			forged := *e
			if forge(&forged); forged.Check() == nil {
				t.Errorf("600 against %d: evidence with %s holds", size, how)
			}
		}
	}
}

func TestASmallerTreeIsBehind(t *testing.T) {
	l, cached := grown(t, quick, 600), grown(t, quick, 300)
	c := configOf(t, l.Dir, l)
	must(run(t, c))
	c.Source = must(tiles.Open(cached.Dir))
	if status := must(run(t, c)); !status.Behind || status.SourceSize != 301 || status.Size != 601 || !strings.Contains(status.Explain(), "behind") {
		t.Errorf("%+v", status)
	}
	wantCopy(t, c.Dir, l)
}

func TestCosignaturesAreGainedAndNeverLost(t *testing.T) {
	l := grown(t, logtest.Config{Witnessed: true}, 20)
	bare := must(trust.Sign(l.Signer, l.Checkpoint.Size, l.Checkpoint.Root)).Note
	s := newSource(t, l.Dir)
	c := configOf(t, s.url, l)
	for i, note := range [][]byte{bare, l.Checkpoint.Note, bare} {
		s.show(l.Dir, map[string]func([]byte) []byte{"checkpoint": func([]byte) []byte { return note }})
		if status := must(run(t, c)); status.Quorum != (i > 0) || bytes.Equal(checkpointOf(c.Dir), bare) != (i == 0) {
			t.Errorf("run %d: %+v", i, status)
		}
	}
}

func TestTheFolderIsRepairedFromTheSource(t *testing.T) {
	l := grown(t, quick, 700)
	c := configOf(t, newSource(t, l.Dir).url, l)
	must(run(t, c))
	for _, lost := range []string{"tile", "tile/entries", "tile/0/000", ".mirror/index", ".mirror/audit", "checkpoint"} {
		testenv.Check(t, errors.Join(os.RemoveAll(filepath.Join(c.Dir, lost)), l.Grow(5)))
		if _, err := run(t, c); err != nil {
			t.Fatalf("without %s: %v", lost, err)
		}
		wantCopy(t, c.Dir, l)
	}
}

func TestOneFolderHasOneMirror(t *testing.T) {
	l := grown(t, quick, 5)
	c := configOf(t, l.Dir, l)
	m := must(mirror.Open(t.Context(), c))
	if _, err := run(t, c); err == nil || !strings.Contains(err.Error(), "another mirror") {
		t.Error(err)
	}
	testenv.Check(t, m.Close())
	must(run(t, c))
}

func TestFollowOutlastsASourceThatIsAwayAndEndsAtAFork(t *testing.T) {
	l, other := forked(t, 400, 900)
	s := newSource(t, l.Dir)
	c := configOf(t, s.url, l)
	m := must(mirror.Open(t.Context(), c))
	defer m.Close()
	ended, failed := make(chan error), make(chan error, 1)
	go func() {
		ended <- m.Follow(t.Context(), time.Millisecond, func(_ mirror.Status, err error) {
			if err != nil && len(failed) == 0 {
				failed <- err
			}
		})
	}()
	caughtUp := func() bool { return m.Archive().Checkpoint().Size == l.Checkpoint.Size }
	testenv.Eventually(t, "the first copy", caughtUp)
	s.show(t.TempDir(), nil)
	<-failed
	testenv.Check(t, l.Grow(300))
	s.show(l.Dir, nil)
	testenv.Eventually(t, "the grown copy", caughtUp)
	s.show(other.Dir, nil)
	if err := <-ended; !errors.As(err, new(*mirror.ForkError)) {
		t.Error(err)
	}
	wantCopy(t, c.Dir, l)
}
