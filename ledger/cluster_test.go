package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger"
)

func TestASecondProcessForwardsFollowsAndTakesOver(t *testing.T) {
	t.Parallel()
	first := running(t)
	game := first.dealt("")
	first.rollOn(game, 2, 300)
	second := first.second()
	second.must(second.join())
	if second.Writing() || !first.Writing() {
		t.Fatal("the second process took the lease from a living writer")
	}
	_, err := ledger.Restore(t.Context(), first.second().config, first.copyOfLog(first.config.Dir.Path("log")), nil)
	first.refused(err, "stop every")

	last := second.rollOn(game, 301, 1300)
	if second.newest(game).Hash != last.Hash {
		t.Error("a process cannot read what was just written through it")
	}
	other := second.dealt("")
	var rolls []string
	for n := 2; n < 400; n++ {
		rolls = append(rolls, fmt.Sprintf(`{"kind":"roll","game":%d,"n":%d}`, other, n+n/200))
	}
	second.expect(strings.Repeat("ok ", 198)+"order "+strings.Repeat("skipped ", 199)+"invalid skipped",
		second.send(`[%s,{"kind":"roll","game":%d,"m":1},{"kind":"roll","game":%[2]d,"n":1301}]`, strings.Join(rolls, ","), game))
	if a, b := first.audit(), second.audit(); a.Size != b.Size || b.Verdict != verify.Verified {
		t.Errorf("the audits are %+v and %+v", a, b)
	}

	first.must(first.Close())
	first.Ledger = nil
	second.rollOn(game, 1300, 1310)
	if !second.Writing() {
		t.Error("the second process did not take over")
	}
	first.must(first.join())
	first.log(`{"kind":"reveal","game":%d,"end":"abort"}`, game)
	if report := first.audit(); report.Games.Verified != 1 {
		t.Errorf("the audit is %+v", report)
	}
}

func TestWitnessesProveGamesAndNeverHoldUpPlay(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 5)
	w.config.Lead = 4 * ledger.DefaultLead
	witnesses := w.addWitnesses(2, 3)
	witnesses[0].Close()
	w.must(w.start())
	grade := func() verify.Result {
		game := w.dealt("")
		w.log(`{"kind":"reveal","game":%d,"end":"abort"}`, game)
		record, err := w.Archive().Record(t.Context(), game)
		w.must(err)
		return verify.Check(record, w.trust())
	}
	testenv.Eventually(t, "a proven game", func() bool { return grade().Grade == verify.Proven })

	witnesses[1].Close()
	if result := grade(); result.Verdict != verify.Unproven || result.Game.End != events.EndAbort {
		t.Errorf("with no quorum the result is %+v", result)
	}
	w.awaitWarning("quorum")
}
