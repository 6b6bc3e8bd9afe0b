package stats_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/projector/mat"
	"github.com/rollbook/rollbook/projector/stats"
)

func TestFairSamplesSeldomRaiseTheAlarm(t *testing.T) {
	samples := testenv.Size(50, 1000)
	var alarms [2]int
	for seed := range samples {
		s := newSite(uint64(seed))
		s.players = []int{2, 20, 500}[seed%3]
		for i, r := range s.report([]int{100, 500, 1500, 3000, 10_000}[seed%5], stats.Query{}, stats.Query{By: stats.ByPlayer}) {
			if r.Alarm {
				alarms[i]++
				t.Logf("seed %d: %s", seed, r.Alarms[0].Sentence)
			}
		}
	}
	t.Logf("of %d fair samples, %d raise the alarm, and %d by player", samples, alarms[0], alarms[1])
	if most := max(1, samples*5/1000); max(alarms[0], alarms[1]) > most {
		t.Errorf("more than %d false alarms", most)
	}
}

// A lean that comes from the way in which games end would grow with the sample.
func TestBadLosersDoNotMakeFairDiceLookLoaded(t *testing.T) {
	r := newSite(1).report(testenv.Size(100_000, 3_000_000), stats.Query{})[0]
	if c := r.Overall; r.State != stats.StateNormal || c.Open < c.Games/50 || c.Undecided < c.Games/10 || c.IdleDraws == 0 {
		t.Error(r.Explain())
	}
	for _, result := range r.Overall.Results {
		if result.Sample == 0 || result.P < 0.001 {
			t.Errorf("%+v", result)
		}
	}
}

func pips(d events.Dice) int8 {
	if d.Double() {
		return 4 * d[0]
	}
	return d[0] + d[1]
}

// biases are the planted ones of docs/statistics.md, with the rolls that each needs.
var biases = []struct {
	name   string
	rolls  int
	test   stats.TestID
	cohort string
	rules  events.Rules
	load   func(*table, *events.Entry)
	stop   func(*table) bool
}{
	{name: "byte % 6", rolls: 300_000, test: stats.TestFaces, rules: events.RulesDice, load: func(t *table, e *events.Entry) {
		e.Dice = events.Dice{int8(t.random.IntN(256)%6 + 1), int8(t.random.IntN(256)%6 + 1)}
	}},
	{name: "few doubles", rolls: 1000, test: stats.TestDoubles, rules: events.RulesDice, load: func(t *table, e *events.Entry) {
		for double := t.random.IntN(25_470) < 2349; e.Dice.Double() != double; {
			e.Dice = t.fairDice()
		}
	}},
	{name: "a second try at entering", rolls: 500_000, test: stats.TestEntering, cohort: stats.House, rules: events.RulesBackgammon, load: func(t *table, e *events.Entry) {
		if b := t.State.Board(); t.housesTurn() && b[e.Seat.V][events.Bar] > 0 && !b.Entering(e.Seat.V).Has(e.Dice) && t.once(10) {
			e.Dice = t.fairDice()
		}
	}},
	{name: "aborts", rolls: 30_000, test: stats.TestStoppedPips, cohort: stats.House, rules: events.RulesBackgammon, stop: func(t *table) bool {
		return t.ID%5 == 0 && t.housesTurn() && pips(t.peek()) <= 4
	}},
	{name: "2% fewer pips", rolls: 80_000, test: stats.TestPips, cohort: "paid", rules: events.RulesDice, load: func(t *table, e *events.Entry) {
		// The lower of two rolls has 2.215 pips less on average, and 7.37% of that is 2% of 8.167.
		if d := t.fairDice(); e.Seat.Set && slices.Contains(t.Seal.Tags[e.Seat.V], "paid") && t.random.Float64() < 0.0737 && pips(d) < pips(e.Dice) {
			e.Dice = d
		}
	}},
}

func TestPlantedBiasesAreNamed(t *testing.T) {
	for _, bias := range biases {
		t.Run(bias.name, func(t *testing.T) {
			t.Parallel()
			runs, named := testenv.Size(1, 20), 0
			var sample, games int64
			for seed := range runs {
				s := newSite(uint64(seed))
				s.rules, s.load, s.stop = bias.rules, bias.load, bias.stop
				s.schemes = []events.Scheme{events.SchemeSealed} // under which a ledger cannot check dice as they come
				r := s.report(bias.rolls, stats.Query{})[0]
				if slices.ContainsFunc(r.Alarms, func(a stats.Alarm) bool { return a.Test == bias.test && a.Name == bias.cohort }) {
					named++
				}
				for _, c := range append(r.Cohorts, r.Overall) {
					if c.Name == bias.cohort {
						sample, games = sample+c.Result(bias.test).Sample, games+c.Games
					}
				}
			}
			t.Logf("named in %d of %d runs of %d rolls; the test's sample is %d, in %d games", named, runs, bias.rolls, sample/int64(runs), games/int64(runs))
			if 10*named < 9*runs {
				t.Fail()
			}
		})
	}
}

func transcriptReport(q stats.Query, texts ...[]byte) *stats.Report {
	c := stats.NewCollector(q)
	for _, text := range texts {
		testenv.Must(0, c.AddTranscript("file", testenv.Must(mat.Read(bytes.NewReader(text)))))
	}
	return c.Report()
}

func TestTheDoublesOfARealSiteAreNamed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var text bytes.Buffer
	for i, place := range random.Perm(25_470) {
		if i%30 == 0 {
			fmt.Fprintf(&text, "\n Game %d\n a : 0  b : 0\n 1) 21: ???", i)
		}
		first := random.IntN(6)
		second := (first + 1 + random.IntN(5)) % 6
		if place < 2349 {
			second = first
		}
		fmt.Fprintf(&text, "%s %d%d: ???", []string{"", "\n 2)"}[i%2], first+1, second+1)
	}
	r := transcriptReport(stats.Query{}, text.Bytes())
	if got := r.Overall.Result(stats.TestDoubles); got.State != stats.StateAlarm || !strings.Contains(got.Sentence, "9.22% of 25,470 rolls") || !strings.Contains(got.Sentence, "too low") {
		t.Errorf("%+v", got)
	}
	if len(r.Notes) != 51 || !strings.HasPrefix(r.Notes[50], "799 more notes") {
		t.Errorf("%d notes", len(r.Notes))
	}
}

func TestRealTranscriptsRaiseNoAlarm(t *testing.T) {
	var all [][]byte
	for _, path := range testenv.Must(filepath.Glob(filepath.Join(testenv.Shared(t, "matches"), "*.mat"))) {
		all = append(all, testenv.Must(os.ReadFile(path)))
		if r := transcriptReport(stats.Query{By: stats.ByPlayer}, all[len(all)-1]); r.State != stats.StateTooSmall {
			t.Errorf("%s: %s", path, r.Explain())
		}
	}
	for _, by := range stats.Dimensions {
		if r := transcriptReport(stats.Query{By: by}, all...); len(all) != 40 || r.State != stats.StateNormal || len(r.Notes) != 3 {
			t.Error(r.Explain())
		}
	}
}

func TestWhoeverStartsMayBeOnTheLeft(t *testing.T) {
	pair := " Game 1\n a : 0  b : 0\n 1) 21: 13/10\n Game 1\n b : 0  a : 0\n 1) 66: 13/1(2)\n Game 1\n b : 0  a : 0\n 1) 21: 13/10\n"
	r := transcriptReport(stats.Query{By: stats.ByPlayer}, bytes.Repeat([]byte(pair), 500))
	if opening := r.Overall.Result(stats.TestOpening); r.Alarm || r.Rolls != 1500 || opening.Sample != 1000 || opening.Observed != 0.5 {
		t.Error(r.Explain())
	}
}

func TestAFileThatIsGivenAgainIsTestedOnce(t *testing.T) {
	file := []byte(" Game 1\n a : 0  b : 0\n" + strings.Repeat(" 1) 21: ???  43: ???\n 2) 65: ???  33: ???\n", 5))
	r := transcriptReport(stats.Query{}, slices.Repeat([][]byte{file}, 30)...)
	if r.Alarm || r.Games != 30 || r.Rolls != 600 || r.Overall.Result(stats.TestDoubles).Sample != 19 || !strings.Contains(r.Notes[1], "the same rolls") {
		t.Error(r.Explain())
	}
}
