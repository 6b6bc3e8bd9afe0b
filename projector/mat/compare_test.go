package mat_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/mat"
)

// shortGame is game 2 of a match, between pseudonyms. It has a tied opening, and a last roll that is not played.
func shortGame() []*events.Entry {
	seat0, seat1 := events.Some[events.Seat](0), events.Some[events.Seat](1)
	play := func(a, b, c, d int8) events.Play {
		return events.NewPlay(events.Step{From: a, To: b}, events.Step{From: c, To: d})
	}
	entries := []*events.Entry{
		{Kind: events.KindSeal, Seal: &events.Seal{Server: "club", Match: "m1", Number: 2, Rules: events.RulesBackgammon, Players: [2]string{"p0", "p1"}}},
		{Kind: events.KindRoll, N: 1, Dice: events.Dice{4, 4}},
		{Kind: events.KindRoll, N: 2, Dice: events.Dice{1, 3}},
		{Kind: events.KindMove, N: 2, Seat: seat1, Play: play(8, 5, 6, 5)},
		{Kind: events.KindRoll, N: 3, Seat: seat0, Dice: events.Dice{5, 6}},
		{Kind: events.KindMove, N: 3, Seat: seat0, Play: play(24, 18, 18, 13)},
		{Kind: events.KindCube, N: 4, Seat: seat1, Action: events.ActionDouble},
		{Kind: events.KindCube, N: 4, Seat: seat0, Action: events.ActionTake},
		{Kind: events.KindRoll, N: 4, Seat: seat1, Dice: events.Dice{2, 1}},
		{Kind: events.KindReveal, End: events.EndResign, Winner: seat0, Points: 2},
	}
	for i, e := range entries {
		e.I = int64(i)
	}
	return entries
}

// ownCopy is shortGame as seat 1 saved it, with their own name on the left.
const ownCopy = ` 0 point match
 Game 1
 Me : 0                          You : 0
  1) 52: 13/8 13/11
      Wins 1 point
 Game 2
 Me : 1                          You : 0
  1) 31: 6/5 8/5                 65: 24/13
  2)  Doubles => 2                Takes
  3) 21:
                                  Wins 2 points
`

func TestCompareNamesTheFirstDifference(t *testing.T) {
	for _, c := range []struct {
		old, changed, want string
		entry              int64
	}{
		{"", "", "", 0},
		{"  3) 21:\n", "", "", 0},
		{"24/13", "???", "", 0},
		{"Game 2", "Game 7", "", 0},
		{"65: 24/13", "64: 24/14", "line 8: it has a roll of 6-4 by seat 0, where the record has roll 3, 6-5 by seat 0", 4},
		{"31: 6/5 8/5", "41: 6/5 8/4", "game 2 of the transcript differs from the record on line 8: it has a roll of 4-1", 2},
		{"24/13", "24/18 13/8", `the move "24/18 13/8" for roll 3 (6-5), where the record has "24/18 18/13"`, 5},
		{"24/13", "", `the move "" for roll 3`, 5},
		{"Takes", "Beavers", "a beaver by seat 0, where the record has a take by seat 0 before roll 4", 7},
		{"21:", "21: 13/10", "which the record shows as not played", 8},
		{"21:", "21:     66:", "a roll of 6-6 by seat 0 after the record's last step", 8},
		{"  2)  Doubles => 2                Takes\n  3) 21:\n", "", "it ends before a double by seat 1", 6},
		{"                            Wins 2", "Wins 2", "seat 1 wins in it, but seat 0 in the record", 9},
		{"Wins 2", "Wins 4", "worth 4 in it, but 2", 9},
		{"Me : 1                          You", "p0 : 1  p1", "3-1 by seat 0, where the record has roll 2, 3-1 by seat 1", 2},
	} {
		text := strings.Replace(ownCopy, c.old, c.changed, 1)
		switch _, d := mat.Compare(read(text), shortGame()); {
		case d == nil && c.want == "":
		case d == nil || c.want == "" || !strings.Contains(d.Error(), c.want) || d.Entry != c.entry:
			t.Errorf("%q for %q: got %#v, want %q", c.changed, c.old, d, c.want)
		}
	}
}

func TestCompareFindsAGameUnderAnotherNumber(t *testing.T) {
	m := playMatch(2, 0, nil)
	games := read(m.transcript())
	slices.Reverse(games)
	for i, g := range games {
		g.Number = int64(i + 1)
	}
	longest := slices.MaxFunc(m.games, func(a, b []*events.Entry) int { return len(a) - len(b) })
	if a, d := mat.Compare(games, longest); d != nil || a.Game != 5-longest[0].Seal.Number {
		t.Error(a, d)
	}
}

func TestCompareChecksOnlyRollsUnderTheRulesDice(t *testing.T) {
	entries := slices.DeleteFunc(shortGame(), func(e *events.Entry) bool { return e.Kind == events.KindMove || e.Kind == events.KindCube })
	entries[0].Seal.Rules = events.RulesDice
	if a, d := mat.Compare(read(ownCopy), entries); d != nil || a != (mat.Agreement{Game: 2, Rolls: 3}) {
		t.Error(a, d)
	}
	if _, d := mat.Compare(read(strings.Replace(ownCopy, "21:", "22:", 1)), entries); d == nil || d.Roll != 4 {
		t.Error(d)
	}
}
