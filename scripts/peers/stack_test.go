package peers

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/witness"
)

// ampleLead is for tests that want every game proven, however busy the machine is.
const ampleLead = 6 * time.Second

// A volunteer runs one of our witnesses.
type volunteer struct {
	*httptest.Server
	dir string
}

// twoOfThree starts a witness on each clock, and returns a policy that asks for two.
func twoOfThree(t *testing.T, s *stacktest.Stack, clocks [3]func() time.Time) (*trust.Policy, [3]volunteer) {
	var volunteers [3]volunteer
	text := "log " + s.Dir.Genesis.Key + "\n"
	for i, now := range clocks {
		config := witness.Config{Dir: t.TempDir(), Name: fmt.Sprint("w", i), Logs: []string{s.Dir.Genesis.Key}, Now: now}
		server := testenv.Must(witness.Open(t.Context(), config))
		web := httptest.NewServer(server.Handler())
		t.Cleanup(func() {
			web.Close()
			testenv.Must(0, server.Close())
		})
		volunteers[i], text = volunteer{web, config.Dir}, text+server.PolicyLine(web.URL)+"\n"
	}
	return testenv.Must(trust.ParsePolicy([]byte(text + "group two 2 w0 w1 w2\nquorum two\n"))), volunteers
}

// A site plays on a ledger through its HTTP port.
type site struct {
	*sim.Site
	client *client.Client
}

func newSite(t *testing.T, url, token string) site {
	c := testenv.Must(client.Dial(t.Context(), client.Config{URLs: []string{url}, Token: token, Secret: client.NewSecret()}))
	t.Cleanup(c.Close)
	return site{testenv.Must(sim.NewSite(c, nil)), c}
}

// playSealed plays whole games of the scheme sealed, each of which has an anchor.
func (s site) playSealed(t *testing.T, name string, games, atOnce int) []*sim.Game {
	t.Helper()
	played := make([]*sim.Game, games)
	players, ctx := errgroup.WithContext(t.Context())
	players.SetLimit(atOnce)
	for k := range games {
		players.Go(func() error {
			match, err := s.Play(ctx, sim.Mix(name, 1, k, events.SchemeSealed))
			if err == nil {
				played[k] = match[0]
			}
			return err
		})
	}
	if err := players.Wait(); err != nil {
		t.Fatal(err)
	}
	return played
}

// An outcome is what rollbook verify says of a record.
type outcome struct {
	verify.Verdict
	verify.Grade
}

var proven = outcome{verify.Verified, verify.Proven}

// judge counts what a stranger makes of the records that the ledger serves.
func (s site) judge(t *testing.T, games []*sim.Game, policy *trust.Policy) map[outcome]int {
	stranger := trust.Trust{Policy: policy, Chains: []events.Hash{s.client.Genesis().Genesis.Beacon.Hash}}
	counts := map[outcome]int{}
	for _, g := range games {
		result := verify.Check(testenv.Must(verify.ParseRecord(testenv.Must(s.client.Record(t.Context(), g.ID)))), stranger)
		counts[outcome{result.Verdict, result.Grade}]++
	}
	return counts
}
