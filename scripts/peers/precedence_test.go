package peers

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/devbeacon"
	"github.com/rollbook/rollbook/ledger/witness"
)

// Only the long form keeps the default lead, which makes it a test of speed too.
func TestGamesAreProvenUnderLoadWithAWitnessDown(t *testing.T) {
	s := stacktest.Start(t, stacktest.Options{Configure: func(s *stacktest.Stack, o *stack.Options) {
		var volunteers [3]volunteer
		o.Policy, volunteers = twoOfThree(t, s, [3]func() time.Time{})
		volunteers[0].Close()
		if !testenv.Long() {
			o.Lead = ampleLead
		}
	}})

	// Live games wait for no anchor, so they write as fast as the ledger lets them.
	crowd := newSite(t, s.URL, s.Token("crowd"))
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer stop()
	for range testenv.Size(1, 64) {
		load.Go(func() {
			for ctx.Err() == nil {
				if _, err := crowd.Play(ctx, sim.Mix(rand.Text(), 1, 0, events.SchemeLive)); err != nil && ctx.Err() == nil {
					t.Error(err)
					return
				}
			}
		})
	}

	site, games, start := newSite(t, s.URL, s.Token("site")), testenv.Size(100, 1000), time.Now()
	played := site.playSealed(t, "anchored", games, 100)
	stop()
	rate := float64(s.Ledger.Archive().Size()) / time.Since(start).Seconds()
	counts := site.judge(t, played, s.Trust.Policy)
	t.Logf("%d of %d games are proven, at %.0f entries a second", counts[proven], games, rate)
	if counts[proven]*100 < games*99 {
		t.Errorf("outcomes: %v", counts)
	}
}

// hindsight hides the newest rounds from a ledger, to go with a clock that is set back.
type hindsight struct {
	dev *devbeacon.Beacon
	now func() time.Time
}

func (h hindsight) Beacon(ctx context.Context, round int64) (beacon.Beacon, error) {
	if chain := h.dev.Chain(); round == 0 {
		round = chain.RoundAt(h.now().UnixMilli())
	}
	return h.dev.Beacon(ctx, round)
}

func TestBackdatingIsNeverProven(t *testing.T) {
	t.Parallel()
	// The operator lives 3 s in the past, just enough for each round that it names
	// to be out. One witness of the three is its own, and dates as it is told.
	s := stacktest.Start(t, stacktest.Options{Configure: func(s *stacktest.Stack, o *stack.Options) {
		s.Clock.Jump(-3 * time.Second)
		o.Beacons = hindsight{s.Beacon, s.Clock.Now}
		o.Lead = time.Second
		o.Policy, _ = twoOfThree(t, s, [3]func() time.Time{func() time.Time { return time.Now().Add(-time.Hour) }})
	}})
	site := newSite(t, s.URL, s.Token("site"))
	played := site.playSealed(t, "backdated", 20, 10)

	accomplice := testenv.Must(trust.ParsePolicy([]byte(strings.Replace(s.Trust.Policy.String(), "quorum two", "quorum w0", 1))))
	if counts := site.judge(t, played, accomplice); counts[proven] == 0 {
		t.Errorf("the cheat does not even work on those who trust the accomplice: %v", counts)
	}
	for o, n := range site.judge(t, played, s.Trust.Policy) {
		if o.Verdict != verify.Verified || o.Grade == verify.Proven {
			t.Errorf("%d games are %v", n, o)
		}
	}
}

func TestASecondLogIsStoppedByTheWitnesses(t *testing.T) {
	t.Parallel()
	var (
		volunteers [3]volunteer
		twin       stack.Options
	)
	first := stacktest.Start(t, stacktest.Options{Configure: func(s *stacktest.Stack, o *stack.Options) {
		twin = *o
		twin.Data = filepath.Join(t.TempDir(), "twin")
		testenv.Must(0, os.CopyFS(twin.Data, os.DirFS(s.Dir.Path()))) // all that init made, since the keys alone begin no log
		testenv.Must(0, os.Chmod(filepath.Join(twin.Data, "keys.json"), 0o600))
		o.Policy, volunteers = twoOfThree(t, s, [3]func() time.Time{})
	}})
	policy, shown := first.Trust.Policy, newSite(t, first.URL, first.Token("site"))
	for o := range shown.judge(t, shown.playSealed(t, "first", 1, 1), policy) {
		if o.Verdict != verify.Verified {
			t.Fatalf("the first log's game is %v", o)
		}
	}
	testenv.Must(0, first.Close())

	// With its witnesses, the twin would refuse to start. So it runs without, and
	// the operator takes its checkpoints to them by hand.
	second := testenv.Must(stack.Start(t.Context(), twin))
	defer second.Close()
	hidden := newSite(t, second.URL, testenv.Must(second.AddToken(t.Context(), "site", "")))
	for o := range hidden.judge(t, hidden.playSealed(t, "second", 20, 20), policy) {
		if o.Verdict != verify.Unproven {
			t.Errorf("the second log has a game that is %v", o)
		}
	}
	archive, group := second.Ledger.Archive(), witness.NewGroup(policy, nil, nil)
	c := archive.Checkpoint()
	for _, v := range volunteers {
		testenv.Eventually(t, "each witness keeps the evidence", func() bool {
			if cosigned, _ := group.Cosign(t.Context(), c, archive.Hashes(t.Context(), c.Tree())); len(cosigned.Note) != len(c.Note) {
				t.Fatalf("the second log was cosigned:\n%s", cosigned.Note)
			}
			return len(testenv.Must(filepath.Glob(filepath.Join(v.dir, "evidence", "*.json")))) > 0
		})
	}
}
