package backgammon_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

func TestParse(t *testing.T) {
	start := backgammon.Start()
	// The opponent's checkers are given by the mover's points, as 25 - p.
	blotOn := func(points ...int8) backgammon.Board {
		var opponent side
		for _, p := range points {
			opponent[backgammon.Facing(p)]++
		}
		return position(side{8: 2, 13: 2}, opponent)
	}
	onBar, shutOut := position(side{25: 1, 13: 2}, side{3: 1, 6: 2}), position(side{25: 1}, side{5: 2, 6: 2})
	home := position(side{6: 2, 2: 1}, side{1: 2})
	for _, c := range []struct {
		board      backgammon.Board
		dice       events.Dice
		text, want string // a play as pairs, or part of an error
	}{
		{start, events.Dice{5, 6}, "24/13", "[[24,18],[18,13]]"},
		{start, events.Dice{3, 1}, " 6/5,\t8/5 ", "[[6,5],[8,5]]"},
		{start, events.Dice{5, 3}, "24/16", "[[24,21],[21,16]]"},
		{start, events.Dice{2, 2}, "13/11(2) 6/4(2)", "[[13,11],[13,11],[6,4],[6,4]]"},
		{start, events.Dice{2, 2}, "13/9(2)", "[[13,11],[11,9],[13,11],[11,9]]"},
		{start, events.Dice{6, 5}, "18/13 24/18", "[[24,18],[18,13]]"},
		{blotOn(5), events.Dice{3, 2}, "8/5*/3", "[[8,5],[5,3]]"},
		{blotOn(5), events.Dice{3, 2}, "8/5 5/3", "[[8,5],[5,3]]"},
		{blotOn(5), events.Dice{3, 2}, "8/3", "[[8,6],[6,3]]"},
		{blotOn(6), events.Dice{3, 2}, "8/3", "[[8,5],[5,3]]"},
		{blotOn(5, 3), events.Dice{3, 2}, "8/3*", "[[8,6],[6,3]]"},
		{blotOn(6), events.Dice{3, 2}, "8/3*", "[[8,6],[6,3]]"},
		{blotOn(5, 5, 6), events.Dice{3, 2}, "8/3", "[[8,6],[6,3]]"},
		{blotOn(5), events.Dice{3, 3}, "8/2(2)", "[[8,5],[5,2],[8,5],[5,2]]"},
		{blotOn(5), events.Dice{3, 3}, "13/10(2) 8/5*(2)", "[[13,10],[13,10],[8,5],[8,5]]"},
		{blotOn(5, 6), events.Dice{3, 2}, "8/3", "ambiguous, since both paths hit: write 8/5* 5/3 or 8/6* 6/3"},
		{onBar, events.Dice{3, 1}, "Bar/22* 13/12", "[[25,22],[13,12]]"},
		{onBar, events.Dice{3, 1}, "13/12 25/22", "[[25,22],[13,12]]"},
		{shutOut, events.Dice{6, 5}, "", "[]"},
		{shutOut, events.Dice{6, 5}, "cannot move", "[]"},
		{home, events.Dice{6, 2}, "6/off 2/0", "[[6,0],[2,0]]"},
		{home, events.Dice{4, 3}, "6/Off", "only the rearmost"},
		{home, events.Dice{4, 2}, "6/Off", "[[6,2],[2,0]]"},
		{home, events.Dice{6, 6}, "2/off 6/off(2)", "[[6,0],[6,0],[2,0]]"},
		{position(side{4: 1}, side{1: 2}), events.Dice{1, 6}, "4/off", "[[4,0]]"},

		{start, events.Dice{3, 1}, "Cannot Move", "3-1 has a legal move"},
		{start, events.Dice{3, 1}, "8/5", "both of 3-1 can be played"},
		{start, events.Dice{3, 3}, "8/5(3)", "3 of the four 3s"},
		{start, events.Dice{3, 1}, "8/4 6/5", "does not fit the dice"},
		{start, events.Dice{3, 1}, "5/8 6/5", "does not fit the dice"},
		{start, events.Dice{1, 1}, "8/7(3) 6/5(3)", "does not fit the dice"},
		{start, events.Dice{3, 1}, "9/6 6/5", "9/6 cannot be played: the mover has no checker there"},
		{start, events.Dice{6, 1}, "6/off 6/5", "until all are in the home board"},
		{onBar, events.Dice{6, 1}, "13/12 bar/19", "the opponent holds point 19"},
		{onBar, events.Dice{2, 1}, "13/11 13/12", "on the bar must enter first"},
		{position(side{24: 1}, side{12: 2}), events.Dice{5, 6}, "24/19", "the higher: the 6, not the 5"},
	} {
		p, err := c.board.Parse(0, c.dice, c.text)
		if err == nil && p.String() != c.want || err != nil && (!strings.Contains(err.Error(), c.want) || errors.Is(err, backgammon.ErrSyntax)) {
			t.Errorf("%v %q: got %v, %v; want %s", c.dice, c.text, p, err, c.want)
		}
	}
}

func TestParseTellsTextThatIsNoMove(t *testing.T) {
	b := backgammon.Start()
	for _, text := range []string{"???", "8", "8/", "/5", "8//5", "26/20", "off/3", "6/off/3", "8/bar", "8/5(0)", "8/5(5)", "8/5(2", "8/-1", "8/5 six/five", strings.Repeat("x", 1e6)} {
		if _, err := b.Parse(0, events.Dice{3, 1}, text); !errors.Is(err, backgammon.ErrSyntax) || len(err.Error()) > 200 {
			t.Errorf("%.20q: %.200v", text, err)
		}
	}
}

func TestParseUndoesFormat(t *testing.T) {
	for b, d := range hardPositions(2000) {
		legal, _ := plainPlays(b, d)
		for p, want := range legal {
			text := b.Format(0, p)
			if got, err := b.Parse(0, d, text); got != p || err != nil {
				t.Fatalf("%v, %v: %v is %q, which is %v, %v", b, d, p, text, got, err)
			}
			words := strings.Fields(text)
			slices.Reverse(words)
			if got, err := b.Parse(0, d, strings.Join(words, " ")); p.Len() > 0 && (err != nil || after(t, b, 0, d, got) != want) {
				t.Fatalf("%v, %v: %q is %v, %v", b, d, words, got, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	turns := randomTurns(f, 3)
	for i, t := range turns[:40] {
		f.Add(uint(i), t.board.Format(t.seat, t.play))
	}
	f.Fuzz(func(t *testing.T, i uint, text string) {
		turn := turns[i%uint(len(turns))]
		if p, err := turn.board.Parse(turn.seat, turn.dice, text); err == nil {
			after(t, turn.board, turn.seat, turn.dice, p)
		}
	})
}
