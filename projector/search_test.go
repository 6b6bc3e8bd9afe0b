package projector

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
)

func TestSearchPagesThroughExactlyTheGamesThatMatch(t *testing.T) {
	l, d := testenv.Must(logtest.New(t.TempDir(), varied(4))), newDatabase(t)
	testenv.Check(t, l.Grow(8000))
	d.fill(configOf(l))
	var games []*verify.Game
	testenv.Must(audit.New(configOf(l).Source, audit.Options{Entry: func(e *events.Entry, g *verify.Game) error {
		if e.Kind == events.KindSeal {
			games = append(games, g)
		}
		return nil
	}}).Run(t.Context()))

	for f, some := range map[Filter]bool{
		{}: true, {Server: "club"}: true, {Match: "m3"}: true, {Player: "player5"}: true, {Verdict: "failed"}: true, {Verdict: "open"}: true,
		{Server: "club.2", Player: "player5", Verdict: "verified"}: true,
		{Verdict: "unproven"}: false, {Server: "CLUB"}: false, {Player: "' OR ''='"}: false, {Match: "\x00\xff"}: false,
	} {
		var want, got []int64
		is := func(wanted, value string) bool { return wanted == "" || wanted == value }
		for _, g := range slices.Backward(games) {
			if s := g.Seal; is(f.Server, s.Server) && is(f.Match, s.Match) && is(f.Verdict, string(g.Verdict)) &&
				(is(f.Player, s.Players[0]) || is(f.Player, s.Players[1])) {
				want = append(want, g.ID)
			}
		}
		for f.Limit = 3; ; {
			page, err := d.Search(t.Context(), f)
			testenv.Check(t, err)
			for _, g := range page.Games {
				got = append(got, g.ID)
			}
			if page.Games == nil || page.Size != l.Checkpoint.Size || len(page.Games) == 0 && f.Cursor != "" {
				t.Errorf("%+v: %+v", f, page)
			}
			if f.Cursor = page.Next; f.Cursor == "" {
				break
			}
		}
		if !slices.Equal(got, want) || some != (len(got) > 0) {
			t.Errorf("%+v: got %v, want %v", f, got, want)
		}
	}
	for _, f := range []Filter{{Limit: -1}, {Limit: MaxLimit + 1}, {Verdict: "won"}, {Cursor: "next"}} {
		if _, err := d.Search(t.Context(), f); !errors.Is(err, ErrInvalid) {
			t.Errorf("%+v: %v", f, err)
		}
	}
}

func TestAMatchIsFlaggedWhereAScoreDoesNotFollow(t *testing.T) {
	// In each game seat 0 wins the points, or the game is aborted if there are none.
	type game struct {
		players string
		length  int
		score   [2]int64
		points  int
	}
	matches := []struct {
		name  string
		games []game
		want  string // score, winner and flags
	}{
		{"seats-change", []game{{"ba", 3, [2]int64{0, 0}, 1}, {"ab", 3, [2]int64{0, 1}, 2}, {"ba", 3, [2]int64{1, 2}, 4}}, `[b a] [5 2] "b" [false false false]`},
		{"aborted", []game{{"ab", 3, [2]int64{0, 0}, 0}, {"ab", 3, [2]int64{0, 0}, 1}}, `[a b] [1 0] "" [false false]`},
		{"money", []game{{"ab", 0, [2]int64{}, 2}, {"ba", 0, [2]int64{}, 8}}, `[a b] [2 8] "" [false false]`},
		{"jump", []game{{"ab", 7, [2]int64{0, 0}, 1}, {"ab", 7, [2]int64{2, 0}, 1}, {"ab", 7, [2]int64{3, 0}, 1}}, `[a b] [3 0] "" [false true false]`},
		{"wrong-winner", []game{{"ab", 7, [2]int64{0, 0}, 1}, {"ab", 7, [2]int64{0, 1}, 1}}, `[a b] [2 0] "" [false true]`},
		{"head-start", []game{{"ab", 7, [2]int64{0, 3}, 1}}, `[a b] [1 0] "" [true]`},
		{"longer", []game{{"ab", 3, [2]int64{0, 0}, 1}, {"ab", 5, [2]int64{1, 0}, 1}}, `[a b] [2 0] "" [false true]`},
		{"stand-in", []game{{"ab", 3, [2]int64{0, 0}, 1}, {"ac", 3, [2]int64{1, 0}, 1}}, `[a b] [2 0] "" [false true]`},
	}
	var match string
	var number int
	var next game
	l := testenv.Must(logtest.New(t.TempDir(), logtest.Config{
		Rules: events.RulesDice, Rolls: 1,
		Seal: func(_ int, c *events.Command) string {
			c.Match, c.Number, c.Players = match, int64(number+1), &[2]string{next.players[:1], next.players[1:]}
			if next.length > 0 {
				c.Length, c.Score = new(next.length), new(next.score)
			}
			return ""
		},
		Cheat: func(e *events.Entry) {
			if e.Kind == events.KindReveal {
				if e.Winner, e.Points = events.Some[events.Seat](0), next.points; next.points == 0 {
					e.Winner, e.End = events.Opt[events.Seat]{}, events.EndAbort
				}
			}
		},
	}))
	for _, m := range matches {
		for number, next = range m.games {
			match = m.name
			testenv.Check(t, l.Play(1, 0))
		}
	}
	d := newDatabase(t)
	d.fill(configOf(l))
	for _, want := range matches {
		m, err := d.Match(t.Context(), logtest.Server, want.name)
		testenv.Check(t, err)
		var flags []bool
		for _, g := range m.Games {
			flags = append(flags, g.Flagged)
		}
		got := fmt.Sprintf("%v %v %q %v", m.Players, m.Score, m.Winner, flags)
		if got != want.want || m.Flagged != slices.Contains(flags, true) || m.GameCount != int64(len(want.games)) {
			t.Errorf("%s: got %s, want %s: %+v", want.name, got, want.want, m.MatchSummary)
		}
	}
	for _, server := range []string{"other", "", "\x00"} {
		if _, err := d.Match(t.Context(), server, "jump"); !errors.Is(err, ErrUnknownMatch) {
			t.Errorf("server %q: %v", server, err)
		}
	}
}
