package web_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// againstLedger runs a file's tests against a new ledger, and returns that ledger, stopped.
func againstLedger(t *testing.T, file string, games int) *stacktest.Stack {
	t.Helper()
	const speed = 25
	cmd := nodeTests(t, file)
	ledger := stacktest.Start(t, stacktest.Options{Speed: speed})
	cmd.Env = append(os.Environ(), fmt.Sprintf(
		`ROLLBOOK_TEST_LEDGER={"url":%q,"token":%q,"games":%d,"clock":{"at":%d,"shown":%d,"speed":%d}}`,
		ledger.URL, ledger.Token("site"), games, time.Now().UnixMilli(), ledger.Clock.True().UnixMilli(), speed))
	t.Logf("\n%s", output(t, cmd))
	testenv.Check(t, ledger.Close())
	return ledger
}

func TestClientPlaysGamesThatVerify(t *testing.T) {
	t.Parallel()
	games := testenv.Size(18, 1000)
	ledger := againstLedger(t, "play.ledger.ts", games)

	steps, lossy := map[string]bool{}, 0
	report, err := audit.New(testenv.Must(tiles.Open(ledger.Dir.Path("log"))), audit.Options{
		Trust: ledger.Trust,
		Entry: func(e *events.Entry, g *verify.Game) error {
			if g == nil {
				return nil
			}
			step := fmt.Sprint(g.Seal.Match, " ", g.Seal.Number, " ", e.Kind, " ", e.N, e.Seat)
			if steps[step] {
				t.Errorf("%s is logged twice", step)
			}
			steps[step] = true
			if e.Kind == events.KindReveal && strings.HasPrefix(g.Seal.Match, "lossy-") {
				lossy++
			}
			return nil
		},
	}).Run(t.Context())
	testenv.Check(t, err)
	if all := report.Games; lossy != games || all.Verified <= int64(games) || all.Failed+all.Open+all.Withheld > 0 {
		t.Errorf("the audit counts %+v; %d of %d games on the lossy network ended", all, lossy, games)
	}
}

func TestDeviceCatchesDishonestServers(t *testing.T) {
	t.Parallel()
	againstLedger(t, "cheats.ledger.ts", 0)
}
