package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger"
)

// rollOn logs a game's rolls from one number to another, in one array.
func (w *world) rollOn(game int64, from, to int) *events.Entry {
	w.Helper()
	var rolls []string
	for n := from; n <= to; n++ {
		rolls = append(rolls, fmt.Sprintf(`{"kind":"roll","game":%d,"n":%d}`, game, n))
	}
	return w.log("[%s]", strings.Join(rolls, ","))
}

// backUp stops the ledger, copies its data folder, and returns the copy's path.
func (w *world) backUp() string {
	w.Helper()
	w.stop()
	backup := filepath.Join(w.TempDir(), "backup")
	w.must(os.CopyFS(backup, os.DirFS(w.config.Dir.Path())))
	return backup
}

func (w *world) putBack(backup string, names ...string) {
	w.Helper()
	w.stop()
	for _, name := range names {
		w.remove(name)
		w.must(os.Rename(filepath.Join(backup, name), w.config.Dir.Path(name)))
	}
}

func (w *world) restore(from string) (ledger.Restored, error) {
	w.Helper()
	w.stop()
	w.startBroker()
	return ledger.Restore(w.Context(), w.config, w.copyOfLog(from), nil)
}

func (w *world) refused(err error, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			w.Fatalf("the error is %v, want one with %q", err, text)
		}
	}
}

func TestWhatIsDerivedIsRebuilt(t *testing.T) {
	t.Parallel()
	w := running(t)
	game, n := w.dealt(""), 600
	w.rollOn(game, 2, n)
	for _, lost := range [][]string{{"index"}, {"log"}, {"log/tile/entries"}, {"log/tile/0"}, {"signed"}, {"index", "log", "signed"}} {
		w.stop()
		w.remove(lost...)
		w.must(w.start())
		n++
		w.rollOn(game, n-1, n)
		w.must(w.Archive().Tidy(t.Context()))
		if report := w.audit(); report.Verdict != verify.Verified || report.Size != int64(n+5) {
			t.Fatalf("without %v the audit is %+v", lost, report)
		}
	}
}

func TestALostStreamIsRefusedAndRestored(t *testing.T) {
	t.Parallel()
	w := running(t)
	seed := events.Seed{7}
	text, _ := seed.MarshalText()
	held := w.dealt("")
	theirs := w.seal(fmt.Sprintf(`,"commitment":"%v"`, dice.Commit(seed)))
	old := w.backUp()
	w.must(w.start())
	last := w.rollOn(held, 2, 600)
	mirror := filepath.Join(w.backUp(), "log")
	if done, err := w.restore(mirror); err != nil || !done.Needless {
		t.Fatalf("restoring a whole stream: %+v, %v", done, err)
	}

	w.putBack(old, "nats")
	w.refused(w.start(), "damaged", "rollbook restore")
	w.stop()
	w.remove("nats", "log", "index")
	w.refused(w.start(), "damaged", "rollbook restore")
	_, err := w.restore(filepath.Join(old, "log"))
	w.refused(err, "holds a checkpoint of", "new origin")
	if done, err := w.restore(mirror); err != nil || done.Copied != last.I+1 {
		t.Fatalf("restoring: %+v, %v", done, err)
	}

	w.restart()
	if e := w.newest(held); e.End != events.EndAbort {
		t.Errorf("a game whose seed the ledger holds ends in %s", e.Raw)
	}
	if again := w.rollOn(held, 600, 600); again.Hash != last.Hash {
		t.Error("a repeat gets another entry")
	}
	w.restart()
	w.expect("order skipped", w.send("%s", bothContribute(theirs)))
	w.log(`{"kind":"reveal","game":%d,"end":"abort","seed":"%s"}`, theirs, text)
	w.dealt("")
	if report := w.audit(); report.Games.Verified != 2 || report.Verdict != verify.Verified {
		t.Errorf("the audit is %+v", report)
	}
}

func TestAnOldBackupIsRefusedWhileAWitnessKnowsMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 5)
	witnesses := w.addWitnesses(2, 3)
	w.must(w.start())
	game := w.seal(`,"scheme":"live"`)
	old := w.backUp()
	oldLog := filepath.Join(w.backUp(), "log")
	w.must(w.start())
	w.log("%s", bothContribute(game))
	testenv.Eventually(t, "a quorum", func() bool {
		c := w.Archive().Checkpoint()
		met, _ := w.config.Policy.Quorum(c)
		return met && c.Size == w.Archive().Size()
	})
	mirror := filepath.Join(w.backUp(), "log")

	w.putBack(old, "nats", "log", "index", "signed", "acknowledged")
	w.refused(w.start(), "the witness w", "rollbook restore")
	_, err := w.restore(oldLog)
	w.refused(err, "the witness w", "new origin")

	policy := w.config.Policy
	w.config.Policy = nil
	_, err = w.restore(mirror)
	w.refused(err, "nothing shows", "new origin")
	w.config.Policy = policy

	witnesses[0].Close()
	if _, err := w.restore(mirror); err != nil {
		t.Fatal(err)
	}
	w.restart()
	if w.newest(game).End != events.EndAbort || w.audit().Games.Verified != 1 {
		t.Error("the restored log does not go on")
	}

	w.stop()
	w.remove("nats")
	witnesses[1].Close()
	_, err = w.restore(w.config.Dir.Path("log"))
	w.refused(err, "nothing shows", "did not answer")
}

func TestTwoHistoriesAreAFaultOfTheLog(t *testing.T) {
	t.Parallel()
	w := running(t)
	old := w.backUp()
	w.must(w.start())
	w.seal(`,"scheme":"live"`)
	other := filepath.Join(w.backUp(), "log")
	w.putBack(old, "nats", "log", "index", "signed", "acknowledged")
	w.must(w.start())
	w.seal(`,"scheme":"correspondence"`)

	for _, stream := range []string{"whole", "lost"} {
		if w.stop(); stream == "lost" {
			w.remove("nats")
		}
		_, err := w.restore(other)
		if w.refused(err, "two histories"); events.AsFault(err) == nil {
			t.Errorf("with the stream %s, this is no fault: %v", stream, err)
		}
	}
}

func TestAnotherDealerKeyIsRefused(t *testing.T) {
	t.Parallel()
	w := running(t)
	w.dealt("")
	w.stop()
	w.config.Dir.DealerKey[0]++
	w.refused(w.start(), "dealer key")
}
