//go:build faults && linux

package ordeal

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

const streamFolder = "nats/jetstream/LEDGER/streams/ROLLBOOK"

// A harm is done to the file or folder at a path.
type harm func(t *testing.T, path string)

func remove(t *testing.T, path string) { testenv.Check(t, os.RemoveAll(path)) }

func rewrite(change func([]byte) []byte) harm {
	return func(t *testing.T, path string) {
		data, err := os.ReadFile(path)
		testenv.Check(t, err)
		testenv.Check(t, os.WriteFile(path, change(data), 0o600))
	}
}

// cut keeps a share of a file, and flip changes a bit that far into it.
func cut(share float64) harm {
	return rewrite(func(data []byte) []byte { return data[:int(share*float64(len(data)))] })
}

func flip(share float64) harm {
	return rewrite(func(data []byte) []byte {
		if len(data) > 0 {
			data[int(share*float64(len(data)))] ^= 4
		}
		return data
	})
}

func everyFile(do harm) harm {
	return func(t *testing.T, folder string) {
		testenv.Check(t, filepath.WalkDir(folder, func(path string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				do(t, path)
			}
			return err
		}))
	}
}

func copyFolder(t *testing.T, from string) string {
	to := filepath.Join(t.TempDir(), "data")
	testenv.Check(t, os.CopyFS(to, os.DirFS(from)))
	testenv.Check(t, os.Chmod(filepath.Join(to, "keys.json"), 0o600))
	return to
}

// rollOn logs whole games, until there are some more entries.
func (l *ledger) rollOn(entries int) {
	for goal := l.w.acknowledged() + entries; l.w.acknowledged() < goal; {
		game := l.log(sealOf(events.SchemeLive, "")).I
		for n := 1; n < min(entries/2, 2000); n += 100 {
			l.log(rolls(events.SchemeLive, game, n, 100)...)
		}
	}
}

// A casualty is a data folder whose stream fills one of NATS's block files and some of a second.
type casualty struct {
	*ledger
	game, signed int64 // one that is open; the size of the last checkpoint
	older        string
}

func newCasualty(t *testing.T, killed bool) casualty {
	w, l := newWorld(t, t.TempDir())
	l.start()
	c := casualty{ledger: l, game: l.open(events.SchemeLive, "")}
	l.rollOn(1000)
	l.stop()
	c.older = copyFolder(t, l.data)
	l.start()
	for err := fs.ErrNotExist; err != nil; _, err = os.Stat(l.path(streamFolder + "/msgs/2.blk")) {
		l.rollOn(1000)
	}
	l.rollOn(1000)
	testenv.Eventually(t, "a checkpoint", func() bool { return w.noteCheckpoint(l).Size == w.size })
	if c.signed = w.size; !killed {
		l.stop()
		return c
	}
	// The kill comes when entries are acknowledged that no checkpoint covers.
	l.inject("", "before write .*/signed$")
	l.rollOn(600)
	l.crash()
	return c
}

// harmed returns a copy of the casualty, in a world of its own.
func (c casualty) harmed(t *testing.T, name string, do harm) *ledger {
	w := &world{T: t, promises: c.w.upTo(math.MaxInt64), drand: c.w.drand, token: c.w.token}
	l := w.addLedger(copyFolder(t, c.data))
	do(t, l.path(name))
	return l
}

// recoverStream follows the ledger's own advice, and reports whether it had any.
func (c casualty) recoverStream(l *ledger) (restored bool) {
	w := l.w
	if l.tryStart() {
		// It has not read the old blocks yet, and serves from its tiles.
		w.check()
		testenv.Eventually(w, "a reading of the whole stream", func() bool {
			return strings.Contains(l.said(), "the whole stream is sound") || l.metric("rollbook_stream_damaged") == 1
		})
		if l.metric("rollbook_stream_damaged") == 0 {
			l.log(rolls(events.SchemeLive, c.game, 2, 1)...)
			w.check()
			return false
		}
		l.awaitReadiness("damaged.*rollbook restore")
		l.stop()
	} else {
		l.expect(2, "damaged.*rollbook restore")
	}

	said := l.restore(l.path("log")).expect(0, "rebuilt", "No game that was open")
	if lost := regexp.MustCompile(`(?s)Lost: .*?index\s+(\d+)`).FindStringSubmatch(said); lost != nil {
		size, _ := strconv.ParseInt(lost[1], 10, 64)
		if w.promises = w.upTo(size); size < c.signed {
			w.Errorf("%d entries were signed, but: %s", c.signed, said)
		}
	}
	l.start()
	if _, refusal := l.send(w.token, rolls(events.SchemeLive, c.game, 2, 1)...); refusal == nil || refusal.Code != events.CodeOrphan {
		w.Errorf("a game that was open at the restore got %v", refusal)
	}
	l.open(events.SchemeLive, "")
	w.check()
	return true
}

func TestDamageIsRepairedOrRefusedAndNeverServed(t *testing.T) {
	t.Parallel()
	for name, killed := range map[string]bool{"stopped": false, "killed": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCasualty(t, killed)
			c.harmStream(t, killed)
			c.harmDerived(t, killed)
		})
	}
}

// inTurn runs a case, or in the short form every other one, so that each is run
// either after a stop or after a kill.
func inTurn(t *testing.T, k int, killed bool, name string, test func(t *testing.T)) {
	if testenv.Long() || killed == (k%2 == 0) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

type damage struct {
	name, path string
	do         harm
}

func (c casualty) harmStream(t *testing.T, killed bool) {
	const old, newest = streamFolder + "/msgs/1.blk", streamFolder + "/msgs/2.blk"
	for k, d := range []damage{
		{"the newest file cut at its end", newest, cut(0.99)},
		{"the newest file cut", newest, cut(0.3)},
		{"a bit in the newest file", newest, flip(0.3)},
		{"a bit in an old file", old, flip(0.5)},
		{"an old file cut", old, cut(0.5)},
		{"every file of NATS", "nats", everyFile(flip(0.5))},
		{"a bit in the newest block", newest, flip(0.99)},
		{"the stream deleted", "nats", remove},
		{"an old file deleted", old, remove},
	} {
		inTurn(t, k, killed, d.name, func(t *testing.T) {
			if !c.recoverStream(c.harmed(t, d.path, d.do)) {
				t.Error("the damage was not found")
			}
		})
	}
	inTurn(t, 1, killed, "files that NATS cannot load", func(t *testing.T) {
		l := c.harmed(t, streamFolder+"/msgs", func(t *testing.T, path string) {
			remove(t, path)
			testenv.Check(t, os.WriteFile(path, nil, 0o600))
		})
		c.recoverStream(l)
		if aside, _ := filepath.Glob(l.path("nats.damaged-*")); len(aside) != 1 {
			t.Errorf("the files that were set aside: %v", aside)
		}
	})
	// Some bytes are NATS's own bookkeeping, which it can do without.
	random := rand.New(rand.NewPCG(1, 0))
	files := []string{"/meta.inf", "/meta.sum", "/msgs/index.db", "/msgs/1.blk", "/msgs/2.blk"}
	for k := range testenv.Size(0, 10) {
		path, do := streamFolder+files[k%len(files)], []func(float64) harm{flip, cut}[k%2](random.Float64())
		inTurn(t, k, killed, "somewhere in "+filepath.Base(path), func(t *testing.T) { c.recoverStream(c.harmed(t, path, do)) })
	}
}

func (c casualty) harmDerived(t *testing.T, killed bool) {
	stale := func(name string) harm {
		return func(t *testing.T, path string) {
			remove(t, path)
			testenv.Check(t, os.CopyFS(path, os.DirFS(filepath.Join(c.older, name))))
		}
	}
	for k, d := range []damage{
		{"the index deleted", "index", remove},
		{"a stale index", "index", stale("index")},
		{"a damaged index", "index", everyFile(flip(0.5))},
		{"the tiles deleted", "log", remove},
		{"stale tiles", "log", stale("log")},
		{"a bit in a bundle", "log/tile/entries/003", flip(0.5)},
		{"a hash tile cut", "log/tile/0/003", cut(0.5)},
		{"a bit in every tile", "log/tile", everyFile(flip(0.5))},
		{"a bit in the checkpoint", "log/checkpoint", flip(0.3)},
		{"a bit in the signed checkpoint", "signed", flip(0.3)},
	} {
		inTurn(t, k, killed, d.name, func(t *testing.T) {
			l := c.harmed(t, d.path, d.do)
			l.start()
			// The first roll is a repeat, which the index must find.
			l.log(rolls(events.SchemeLive, c.game, 1, 2)...)
			l.w.check()
		})
	}
}

func TestAnOldBackupIsRefusedWhileAWitnessKnowsMore(t *testing.T) {
	t.Parallel()
	w, l := newWorld(t, t.TempDir())
	w.addWitness()
	l.start()
	l.rollOn(300)
	l.stop()
	backup := copyFolder(t, l.data)
	l.start()
	l.rollOn(300)
	testenv.Eventually(t, "the witness to catch up", func() bool { return l.metric("rollbook_quorum_lag_entries") == 0 })
	mirror := filepath.Join(t.TempDir(), "mirror")
	w.rollbook("mirror", *l.url.Load(), mirror, "--chain", w.drand.chain).expect(0)
	l.restore(mirror).expect(2, "another rollbook is using")
	l.stop()
	l.restore(mirror).expect(0, "whole, and is left as it was")

	l.data = backup
	l.refuses("the witness .* holds a checkpoint of", "rollbook restore")
	policy := w.policy
	w.policy = nil // forgetting the flag must not get round the witness, at any try
	for range 2 {
		l.refuses("the witness .* holds a checkpoint of")
	}
	w.policy = policy
	l.restore(l.path("log")).expect(2, "the witness .* holds a checkpoint of", "newer copy", "new origin")
	broken := filepath.Join(t.TempDir(), "broken")
	w.must(os.CopyFS(broken, os.DirFS(mirror)))
	flip(0.5)(t, filepath.Join(broken, "tile/entries/001"))
	l.restore(broken).expect(1, "tile/entries/001")

	// The keys alone do not begin the log again, and restore takes the policy from the copy.
	l.data, w.policy = w.copyKeys(l), nil
	l.refuses("only the keys", "rollbook restore")
	w.policy = policy
	l.restore(mirror).expect(0, "rebuilt")
	w.token = l.addToken("site")
	l.start()
	l.open(events.SchemeLive, "")
	w.check()
}
