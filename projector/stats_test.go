package projector

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/projector/stats"
)

func TestFiguresFromPostgresEqualThoseFromTheLog(t *testing.T) {
	set(t, &shifts, []int{7, 10, 53})
	config, silence := varied(5), int64(0)
	cheat := config.Cheat
	config.Cheat = func(e *events.Entry) {
		e.T += silence
		cheat(e)
	}
	l, d := testenv.Must(logtest.New(t.TempDir(), config)), newDatabase(t)
	c := configOf(l)
	for i := range 6 {
		testenv.Check(t, l.Grow(2000))
		if i == 2 {
			testenv.Check(t, l.Lapse())
		}
		d.fill(c)
	}
	// Two minutes pass, which is more than the ttl of some open games.
	silence = 120_000
	testenv.Check(t, l.Grow(1))
	d.fill(c)

	// Times at which games were sealed, and just beside them, are the ones that can go wrong.
	page, random := testenv.Must(d.Search(t.Context(), Filter{Limit: MaxLimit})), rand.New(rand.NewPCG(5, 6))
	someTime := func() time.Time {
		beside := []time.Duration{0, 1, -1, time.Millisecond}
		return page.Games[random.IntN(len(page.Games))].Sealed.Add(beside[random.IntN(len(beside))])
	}
	queries := []stats.Query{
		{}, {Player: "player3"}, {Player: "\x00"}, {Server: "club"}, {Server: "club.2", By: stats.ByTag}, {Server: "\x00"},
		{Since: time.UnixMilli(1 << 52)}, {Until: time.UnixMilli(1)}, {Player: "player3", Server: "club", Since: someTime()},
	}
	for _, by := range stats.Dimensions {
		queries = append(queries, stats.Query{By: by, Since: someTime()}, stats.Query{By: by, Until: someTime()},
			stats.Query{By: by, Since: someTime(), Until: someTime()})
	}
	for i, q := range queries {
		fromLog := stats.NewCollector(q)
		testenv.Check(t, fromLog.AddLog(t.Context(), c.Source, audit.Options{}))
		got, want := testenv.Must(d.Stats(t.Context(), q)), fromLog.Report()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%+v: %d games and %d rolls, and the log has %d and %d", q, got.Games, got.Rolls, want.Games, want.Rolls)
		}
		if all := got.Overall; i == 0 && (got.Games != int64(len(l.Games)) || min(all.Overdue, all.Lapsed, all.Open, got.Tagged) == 0) {
			t.Errorf("the log lacks a kind of game: %d games, %d overdue, %d lapsed", got.Games, all.Overdue, all.Lapsed)
		}
	}
}

func TestStatisticsOfPlayersAreRefusedPastTheirLimits(t *testing.T) {
	d := newDatabase(t)
	d.fill(configOf(logtest.Build(t, logtest.Config{Games: 3, Rules: events.RulesDice, Seal: func(k int, c *events.Command) string {
		c.Players = &[2]string{"bot", fmt.Sprint("p", k)}
		return ""
	}})))
	all, byPlayer, bot := stats.Query{}, stats.Query{By: stats.ByPlayer}, stats.Query{Player: "bot"}
	for _, c := range []struct {
		games, players int
		query          stats.Query
		want           error
	}{
		{3, 4, byPlayer, nil}, {2, 4, byPlayer, ErrInvalid}, {3, 3, byPlayer, ErrInvalid},
		{3, 1, bot, nil}, {2, 4, bot, ErrInvalid}, {1, 1, all, nil}, {3, 4, stats.Query{By: "luck"}, ErrInvalid},
	} {
		set(t, &mostGames, c.games)
		set(t, &mostPlayers, c.players)
		if _, err := d.Stats(t.Context(), c.query); !errors.Is(err, c.want) || errors.Is(err, ErrUnavailable) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestSpansCoverARangeOnceWithFewRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.Int64Range(0, 1<<30).Draw(t, "from")
		to := rapid.OneOf(rapid.Int64Range(from, 1<<30), rapid.Just(int64(allGames))).Draw(t, "to")
		for _, s := range spansOf(from, to, shifts) {
			if s.from<<s.shift != from || s.shift < 23 && (s.to-s.from)<<s.shift >= 2<<max(s.shift+4, shifts[0]) {
				t.Fatalf("%+v follows %d", s, from)
			}
			from = s.to << s.shift
		}
		if from != to {
			t.Fatalf("the spans end at %d", from)
		}
	})
}
