package witness

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	formats "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

func TestStatusCodes(t *testing.T) {
	l, other := newLog("log.example"), newLog("other.example")
	s := open(t, Config{Logs: []string{l.vkey, other.vkey, l.vkey}})
	fork, proof := l.forkAt(3), l.step(5, 9).proof
	text := func(r request) string { return string(r.format()) }
	extended := testenv.Must(note.Sign(&note.Note{Text: l.at(9).Text() + "more\n"}, l.signer))
	for _, c := range []struct {
		name, body string
		status     int
	}{
		{"an empty tree with a root", text(request{note: testenv.Must(trust.Sign(l.signer, 0, events.Hash{1})).Note}), 422},
		{"the empty tree", text(l.step(0, 0)), 200},
		{"a proof from 0", text(request{0, proof, l.at(5).Note}), 422},
		{"the first tree", text(l.step(0, 5)), 200},
		{"the same tree", text(l.step(5, 5)), 200},
		{"the same tree with a proof", text(request{5, proof, l.at(5).Note}), 422},
		{"another log's first tree", text(other.step(0, 3)), 200},
		{"an unknown origin", text(newLog("unknown.example").step(5, 9)), 404},
		{"another key", text(newLog("log.example").step(5, 9)), 403},
		{"a false signature", strings.Replace(text(l.step(5, 9)), "\n9\n", "\n10\n", 1), 403},
		{"a false signature after the true one", text(l.step(5, 9)) + string(slices.Collect(l.at(8).Signatures())[0]), 403},
		{"a smaller tree", text(l.step(5, 4)), 400},
		{"old size too low", text(l.step(0, 9)), 409},
		{"old size too high", text(l.step(6, 9)), 409},
		{"no proof", text(request{old: 5, note: l.at(9).Note}), 422},
		{"a fork of the same size", text(fork.step(5, 5)), 422},
		{"a larger fork", text(fork.step(5, 9)), 422},
		{"nothing", "", 400},
		{"a leading zero", strings.Replace(text(l.step(5, 9)), "old 5", "old 05", 1), 400},
		{"a negative size", text(request{old: -1, note: l.at(9).Note}), 400},
		{"a bad hash", strings.Replace(text(l.step(5, 9)), "old 5\n", "old 5\nAAAA\n", 1), 400},
		{"64 hashes", text(request{5, make(tlog.TreeProof, 64), l.at(9).Note}), 400},
		{"no note", "old 5\n\nlog.example\n", 400},
		{"an extension line", text(request{5, proof, extended}), 400},
		{"too much", text(l.step(5, 9)) + strings.Repeat("x", largestBody), 413},
		{"an unknown signature", text(l.step(5, 9)) + "— someone AAAAAAAA\n", 200},
	} {
		w := post(s, []byte(c.body))
		if w.Code != c.status || strings.HasPrefix(w.Body.String(), "— ") != (c.status == 200) {
			t.Errorf("%s: %d %q, want %d", c.name, w.Code, w.Body, c.status)
		}
		if c.status == 409 && (w.Body.String() != "5\n" || w.Header().Get("Content-Type") != "text/x.tlog.size") {
			t.Errorf("%s: %q as %s", c.name, w.Body, w.Header().Get("Content-Type"))
		}
	}

	w := httptest.NewRecorder()
	s.Handler().ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/"+originHash("log.example")+"/checkpoint", nil))
	n, err := note.Open(w.Body.Bytes(), note.VerifierList(testenv.Must(note.NewVerifier(l.vkey)), testenv.Must(formats.NewVerifierForCosignatureV1(s.Key()))))
	if err != nil || n.Text != l.at(9).Text() || len(n.Sigs) != 2 || len(n.UnverifiedSigs) != 0 {
		t.Errorf("a monitor gets %q, %v", w.Body, err)
	}
}

func TestEvidenceIsKeptOnceAndBounded(t *testing.T) {
	l, dir := newLog("log.example"), t.TempDir()
	s, fork := open(t, Config{Dir: dir, Logs: []string{l.vkey}}), l.forkAt(3)
	expect(t, s, l.step(0, 5), 200)
	for size := range int64(mostEvidence + 5) {
		expect(t, s, fork.step(5, 6+size), 422)
	}
	expect(t, s, fork.step(0, 5), 409)
	expect(t, s, fork.step(0, 5), 409)
	expect(t, s, l.step(5, 9), 200)

	forks := testenv.Must(filepath.Glob(filepath.Join(dir, "evidence", "fork-*")))
	if all := testenv.Must(os.ReadDir(filepath.Join(dir, "evidence"))); len(forks) != 1 || len(all) != mostEvidence+1 {
		t.Fatalf("%d forks in %d files", len(forks), len(all))
	}
	var kept evidence
	if err := json.Unmarshal(testenv.Must(os.ReadFile(forks[0])), &kept); err != nil ||
		kept.Held != string(l.at(5).Note) || kept.Offered != string(fork.at(5).Note) {
		t.Errorf("kept %+v, %v", kept, err)
	}
}

func TestOfRacingForksOneIsCosigned(t *testing.T) {
	l := newLog("log.example")
	s := open(t, Config{Logs: []string{l.vkey}})
	expect(t, s, l.step(0, 5), 200)
	var signed atomic.Int32
	var racing sync.WaitGroup
	for i := range int64(16) {
		body := l.forkAt(5+i).step(5, 30+i).format()
		racing.Go(func() {
			if post(s, body).Code == http.StatusOK {
				signed.Add(1)
			}
		})
	}
	if racing.Wait(); signed.Load() != 1 {
		t.Errorf("%d were cosigned", signed.Load())
	}
}

func TestAFolderRemembers(t *testing.T) {
	l := newLog("log.example")
	config := Config{Dir: filepath.Join(t.TempDir(), "new"), Logs: []string{l.vkey}}
	refused := func(config Config, want string) {
		t.Helper()
		if _, err := Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	first := open(t, config)
	expect(t, first, l.step(0, 5), 200)
	refused(config, "another witness is using")
	testenv.Must(0, first.Close())
	expect(t, first, l.step(5, 6), 503)

	second := open(t, config)
	if held := expect(t, second, l.step(0, 9), 409); held != "5\n" || second.Key() != first.Key() {
		t.Errorf("after a restart it is %s and holds %q", second.Key(), held)
	}
	testenv.Must(0, second.Close())

	refused(Config{Dir: config.Dir, Logs: config.Logs, Name: "other"}, "is named")
	held := second.folder.heldPath("log.example")
	for _, damaged := range [][]byte{nil, bytes.Replace(l.at(5).Note, []byte("\n5\n"), []byte("\n4\n"), 1)} {
		testenv.Must(0, os.WriteFile(held, damaged, 0o600))
		refused(config, "is not a checkpoint of log.example")
	}
	testenv.Must(0, os.RemoveAll(filepath.Dir(held)))
	refused(config, "a key without its checkpoints")
	testenv.Must(0, os.WriteFile(filepath.Join(config.Dir, keyFile), []byte("{"), 0o600))
	refused(config, "is damaged")
}

func TestWhatIsNotStoredIsNotSigned(t *testing.T) {
	l := newLog("log.example")
	s := open(t, Config{Logs: []string{l.vkey}})
	obstacle := s.folder.heldPath("log.example")
	testenv.Must(0, os.MkdirAll(filepath.Join(obstacle, "full"), 0o700))
	expect(t, s, l.step(0, 5), 503)
	testenv.Must(0, os.RemoveAll(obstacle))
	expect(t, s, l.step(0, 7), 200)
}

// flaky is a source of beacons that can go away.
type flaky struct {
	Beacons
	away atomic.Bool
}

func (f *flaky) Beacon(ctx context.Context, round int64) (beacon.Beacon, error) {
	if f.away.Load() {
		return beacon.Beacon{}, errors.New("away")
	}
	return f.Beacons.Beacon(ctx, round)
}

func TestAClockBehindDrandSignsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, dev := newLog("log.example"), testenv.Must(devbeacon.New([32]byte{}, time.Now().Add(-time.Hour), 3*time.Second, nil))
		relay := &flaky{Beacons: dev}
		var lag atomic.Int64
		config := Config{
			Dir: t.TempDir(), Logs: []string{l.vkey}, Beacons: relay, Chain: dev.Chain(),
			Now: func() time.Time { return time.Now().Add(-time.Duration(lag.Load())) },
		}
		relay.away.Store(true)
		if _, err := Open(t.Context(), config); err == nil {
			t.Fatal("it started with its clock unchecked")
		}
		relay.away.Store(false)

		time.Sleep(2 * time.Second) // the newest round is now older than the lag
		lag.Store(int64(time.Second))
		s := open(t, config)
		expect(t, s, l.step(0, 0), 200)
		time.Sleep(3 * time.Second)
		expect(t, s, l.step(0, 0), 503)
		lag.Store(0)
		expect(t, s, l.step(0, 0), 200)

		relay.away.Store(true)
		time.Sleep(time.Minute)
		expect(t, s, l.step(0, 0), 200)
		lag.Store(int64(30 * time.Second))
		if why := expect(t, s, l.step(0, 0), 503); !strings.Contains(why, "behind drand") {
			t.Errorf("the reason is %q", why)
		}
	})
}

func FuzzRequest(f *testing.F) {
	l := newLog("log.example")
	s := testenv.Must(Open(f.Context(), Config{Dir: f.TempDir(), Logs: []string{l.vkey}}))
	defer s.Close()
	post(s, l.step(0, 5).format())
	f.Add(l.forkAt(2).step(5, 9).format())
	f.Add(l.step(5, 5).format())
	f.Fuzz(func(t *testing.T, body []byte) {
		code := post(s, body).Code
		if code >= 500 || code == 200 && !bytes.Contains(body, []byte(l.at(5).Text())) {
			t.Errorf("status %d", code)
		}
	})
}
