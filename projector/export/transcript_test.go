package export

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/mat"
)

func TestATranscriptIsOneMatchInTheOrderOfItsNumbers(t *testing.T) {
	// Two servers have a match of one name, whose games are sealed in reverse.
	l := logtest.Build(t, logtest.Config{Games: 12, AtOnce: 2, Seal: func(k int, c *events.Command) string {
		c.Match, c.Number, c.Players = "m", int64(6-k/2), &[2]string{"ann", "bob"}
		return []string{"club", "hall"}[k%2]
	}})
	source := testenv.Must(tiles.Open(l.Dir))
	for f, want := range map[Filter]string{{}: "--server club --match m", {Match: "m"}: "several", {Match: "n"}: "no such match"} {
		if _, err := Write(t.Context(), io.Discard, source, Options{Format: Mat, Filter: f}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", f, err)
		}
	}

	text := written(t, l, Options{Format: Mat, Filter: Filter{Server: "hall"}})
	games := testenv.Must(mat.Read(bytes.NewReader(text)))
	var entries [6][]*events.Entry
	var score [2]int
	testenv.Must(audit.New(source, audit.Options{Entry: func(e *events.Entry, g *verify.Game) error {
		if g != nil && g.Seal.Server == "hall" {
			entries[g.Seal.Number-1] = append(entries[g.Seal.Number-1], new(*e))
			score[e.Winner.V] += e.Points
		}
		return nil
	}}).Run(t.Context()))
	if len(games) != len(entries) || !bytes.Contains(text, fmt.Append(nil, logtest.Origin, " ", l.Checkpoint.Size)) {
		t.Fatalf("%s", text)
	}
	for i := range games {
		if _, difference := mat.Compare(games[i:i+1], entries[i]); difference != nil {
			t.Errorf("game %d: %v", i+1, difference)
		}
	}

	gnubg := exec.CommandContext(t.Context(), testenv.Need(t, "gnubg"), "--tty", "--quiet", "--no-rc")
	gnubg.Dir = t.TempDir()
	gnubg.Env, gnubg.Stdin = []string{"HOME=" + gnubg.Dir, "LC_ALL=C"}, strings.NewReader("set jacoby off\nimport mat m.mat\nshow score\n")
	if err := os.WriteFile(filepath.Join(gnubg.Dir, "m.mat"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	out := string(testenv.Must(gnubg.CombinedOutput()))
	if want := fmt.Sprintf("ann %d, bob %d", score[0], score[1]); !strings.Contains(out, want) || strings.Contains(strings.ToLower(out), "warning") {
		t.Errorf("expected %s and no warning:\n%s", want, out)
	}
}
