package stats_test

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/stats"
)

func TestSumsGiveTheReportOfTheirGames(t *testing.T) {
	s := newSite(1)
	s.players, s.schemes = 3, events.Schemes[:1]
	var games []*table
	for k := range 100 {
		games = append(games, s.play(k))
	}
	for _, q := range []stats.Query{{}, {By: stats.ByPlayer}, {Player: "p1"}} {
		single, summed := stats.NewCollector(q), stats.NewCollector(q)
		sums, labels := map[[2]string]*stats.Tally{}, map[[2]string]stats.Labels{} // here the players decide all labels
		for _, g := range games {
			single.Add(stats.LabelsOf(g.Seal), g.observer.Tally())
		}
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(games), reflect.Swapper(games))
		for _, g := range games {
			if sums[g.Seal.Players] == nil {
				sums[g.Seal.Players], labels[g.Seal.Players] = new(stats.Tally), stats.LabelsOf(g.Seal)
			}
			sums[g.Seal.Players].Merge(g.observer.Tally())
		}
		for players, sum := range sums {
			var stored stats.Tally
			testenv.Must(0, stored.UnmarshalBinary(testenv.Must(sum.MarshalBinary())))
			summed.Add(labels[players], &stored)
		}
		if !reflect.DeepEqual(single.Report(), summed.Report()) {
			t.Errorf("%+v:\n%s\n%s", q, single.Report().Explain(), summed.Report().Explain())
		}
	}
}

func TestSubtractLeavesNoTrace(t *testing.T) {
	s := newSite(2)
	a, b := s.play(0).observer.Tally(), s.play(1).observer.Tally()
	var sum stats.Tally
	sum.Subtract(b)
	sum.Merge(a)
	sum.Merge(b)
	if !bytes.Equal(testenv.Must(sum.MarshalBinary()), testenv.Must(a.MarshalBinary())) {
		t.Fail()
	}
}

func TestADamagedTallyIsRefused(t *testing.T) {
	whole := testenv.Must(newSite(3).play(0).observer.Tally().MarshalBinary())
	damaged := [][]byte{append(slices.Clone(whole), 0), append([]byte{2}, whole[1:]...), {1, 0xff, 0xff, 0xff, 0xff, 0x7f}}
	for size := range whole {
		damaged = append(damaged, whole[:size])
	}
	for _, b := range damaged {
		if new(stats.Tally).UnmarshalBinary(b) == nil {
			t.Errorf("took %x", b)
		}
	}
}

func TestCohortsOfALog(t *testing.T) {
	var rolls int64
	var newest events.Entry
	log := logtest.Build(t, logtest.Config{
		Games: 12, AtOnce: 4,
		Seal: func(k int, c *events.Command) string {
			c.Players, c.TTL = &[2]string{"ann", []string{"bob", "cat"}[k%2]}, new(int64(60))
			if k < 3 {
				c.Tags, c.House = &[2][]string{{"paid"}, {"paid", "paid"}}, new(events.Seat(1))
			}
			return ""
		},
		Cheat: func(e *events.Entry) {
			if newest = *e; e.Kind == events.KindRoll {
				rolls++
			}
		},
	})
	report := func(q stats.Query) *stats.Report {
		c := stats.NewCollector(q)
		testenv.Must(0, c.AddLog(t.Context(), testenv.Must(tiles.Open(log.Dir)), audit.Options{}))
		return c.Report()
	}
	games := func(r *stats.Report) map[string]int64 {
		byName := map[string]int64{}
		for _, c := range r.Cohorts {
			byName[c.Title()] = c.Games
		}
		return byName
	}

	all := report(stats.Query{})
	want := map[string]int64{"Server club": 12, "Tag paid": 3, "The house": 3, "Humans": 12, "Scheme sealed": 4, "Scheme live": 4, "Scheme correspondence": 4}
	if all.Games != 12 || all.Rolls != rolls || all.TaggedShare != 0.25 || !reflect.DeepEqual(games(all), want) {
		t.Errorf("want %d rolls:\n%s", rolls, all.Explain())
	}
	bob := report(stats.Query{Player: "bob", By: stats.ByPlayer})
	if want := map[string]int64{"Player bob": 6, "Opponents of bob": 6}; !reflect.DeepEqual(games(bob), want) {
		t.Error(bob.Explain())
	}
	if r := report(stats.Query{By: stats.ByPlayer, Most: 1}); r.Unlisted != 2 || games(r)["Player ann"] != 12 {
		t.Error(r.Explain())
	}
	if r := report(stats.Query{Server: "other"}); r.Games != 0 || r.State != stats.StateTooSmall {
		t.Error(r.Explain())
	}

	cut := time.UnixMilli(newest.T + 1)
	testenv.Must(0, log.Grow(60))
	testenv.Must(0, log.Lapse())
	lapsed := int64(len(log.Games) - 12)
	if c := report(stats.Query{}).Overall; lapsed == 0 || c.Lapsed != lapsed || c.Open != lapsed || c.Overdue != 0 {
		t.Errorf("%d games have lapsed: %+v", lapsed, c)
	}
	testenv.Must(0, log.Grow(4))
	if before, since := report(stats.Query{Until: cut}), report(stats.Query{Since: cut}); since.Games < 4 || before.Games < 12 || before.Games+since.Games != int64(len(log.Games)) {
		t.Errorf("%d games before and %d since", before.Games, since.Games)
	}
}

func TestAGameIsOverdueByTheLogsOwnTime(t *testing.T) {
	log := testenv.Must(logtest.New(t.TempDir(), logtest.Config{AtOnce: 2, Schemes: []events.Scheme{events.SchemeLive}, Cheat: func(e *events.Entry) {
		if e.I == 2 {
			e.T += 2 * time.Hour.Milliseconds()
		}
	}}))
	testenv.Must(0, log.Grow(2))
	c := stats.NewCollector(stats.Query{})
	testenv.Must(0, c.AddLog(t.Context(), testenv.Must(tiles.Open(log.Dir)), audit.Options{}))
	if got := c.Report().Overall; got.Open != 2 || got.Overdue != 1 {
		t.Errorf("%d open, %d overdue", got.Open, got.Overdue)
	}
}

func TestQueryParse(t *testing.T) {
	day := time.Date(2026, 3, 31, 0, 0, 0, 0, time.UTC)
	for _, since := range []string{"2026-03-31", "2026-03-31T03:00:00+03:00", "1774915200000"} {
		var q stats.Query
		if err := q.Parse("tag", since, ""); err != nil || !q.Covers(day.UnixMilli()) || q.Covers(day.UnixMilli()-1) {
			t.Errorf("%s: %+v, %v", since, q, err)
		}
	}
	for _, c := range [][3]string{{"colour"}, {"", "01/02/2026"}, {"", "", "1774915200"}, {"", "2026-03-31", "2026-03-31"}} {
		if new(stats.Query).Parse(c[0], c[1], c[2]) == nil {
			t.Errorf("took %q", c)
		}
	}
}

func BenchmarkReportByPlayer(b *testing.B) {
	s := newSite(1)
	s.players = 1000
	c := stats.NewCollector(stats.Query{By: stats.ByPlayer, Most: 100})
	for k := range 5000 {
		g := s.play(k)
		c.Add(stats.LabelsOf(g.Seal), g.observer.Tally())
	}
	for b.Loop() {
		c.Report()
	}
}
