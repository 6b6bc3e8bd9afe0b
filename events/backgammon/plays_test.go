package backgammon_test

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/internal/testenv"
)

type side = [26]int8

// position returns a board on which the checkers that are not given are off.
func position(mover, opponent side) backgammon.Board {
	b := backgammon.Board{mover, opponent}
	for seat := range b {
		b[seat][events.Off] = backgammon.Checkers
		for _, n := range b[seat][1:] {
			b[seat][events.Off] -= n
		}
	}
	return b
}

func after(t testing.TB, b backgammon.Board, seat events.Seat, d events.Dice, p events.Play) backgammon.Board {
	t.Helper()
	if err := b.Play(seat, d, p); err != nil {
		t.Fatalf("%v, seat %d, %v, %v: %v", b, seat, d, p, err)
	}
	return b
}

func TestPlaysAreThoseOfGNUBackgammon(t *testing.T) {
	table, err := os.ReadFile(testenv.Shared(t, "matches/legal-moves.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	read := func(counts string) (s side) {
		for i, count := range strings.Split(counts, ",") {
			n, _ := strconv.ParseInt(count, 10, 8)
			s[i+1] = int8(n)
		}
		return s
	}
	write := func(s side) string { return strings.ReplaceAll(strings.Trim(fmt.Sprint(s[1:]), "[]"), " ", ",") }
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) != 3000 {
		t.Fatalf("%d rows", len(rows))
	}
	for i, row := range rows {
		f := strings.Fields(row)
		seat, b := events.Seat(i%2), position(read(f[0]), read(f[1]))
		b[seat], b[seat.Other()] = b[0], b[1]
		d := events.Dice{int8(f[2][0] - '0'), int8(f[3][0] - '0')}
		var reached []string
		for _, p := range b.Plays(seat, d) {
			next := after(t, b, seat, d, p)
			reached = append(reached, write(next[seat])+"/"+write(next[seat.Other()])+"\n")
		}
		slices.Sort(reached)
		if digest := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(reached, "")))); strconv.Itoa(len(reached)) != f[4] || digest != f[5] {
			t.Errorf("row %d: %d positions, want %s", i+1, len(reached), f[4])
		}
	}
}

// hardPositions yields seeded boards with seat 0 to move, and a roll. They have few
// checkers and many held points, so that dice often cannot be played.
func hardPositions(n int) iter.Seq2[backgammon.Board, events.Dice] {
	return func(yield func(backgammon.Board, events.Dice) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for range n {
			var mover, opponent side
			highest := []int{4, 6, 9, 25, 25}[random.IntN(5)]
			for range 1 + random.IntN(6) {
				mover[1+random.IntN(highest)]++
			}
			mover[events.Bar] += int8(random.IntN(5) * (highest / events.Bar) * random.IntN(2) / 2)
			for range random.IntN(8) {
				if p := 1 + random.IntN(min(highest, 24)); mover[p] == 0 {
					opponent[events.Bar-p] = int8(min(1+random.IntN(3), 2))
				}
			}
			if !yield(position(mover, opponent), events.Dice{int8(1 + random.IntN(6)), int8(1 + random.IntN(6))}) {
				return
			}
		}
	}
}

// plainStep moves a checker of seat 0 by the rule book, with none of the package's code.
func plainStep(b backgammon.Board, from, die int8) (backgammon.Board, bool) {
	behind := func(point int8) bool { return slices.Max(b[0][point+1:]) > 0 }
	to := max(from-die, 0)
	switch {
	case b[0][from] == 0, from < 25 && b[0][25] > 0, to > 0 && b[1][25-to] > 1:
		return b, false
	case to == 0 && (behind(6) || die > from && behind(from)):
		return b, false
	case to > 0:
		b[1][25], b[1][25-to] = b[1][25]+b[1][25-to], 0
	}
	b[0][from]--
	b[0][to]++
	return b, true
}

// plainPlays tries every sequence of steps. It returns the legal ones with their
// positions, and those that the rules on using the dice forbid.
func plainPlays(b backgammon.Board, d events.Dice) (legal map[events.Play]backgammon.Board, short []events.Play) {
	type sequence struct {
		play  events.Play
		board backgammon.Board
		worth int // by the number of dice, then by their pips
	}
	var all []sequence
	var walk func(sequence, []int8)
	walk = func(s sequence, dice []int8) {
		all = append(all, s)
		for from := int8(1); from <= 25 && len(dice) > 0; from++ {
			if next, ok := plainStep(s.board, from, dice[0]); ok {
				walk(sequence{s.play.With(events.Step{From: from, To: max(from-dice[0], 0)}), next, s.worth + 100 + int(dice[0])}, dice[1:])
			}
		}
	}
	if d.Double() {
		walk(sequence{board: b}, []int8{d[0], d[0], d[0], d[0]})
	} else {
		walk(sequence{board: b}, []int8{d[0], d[1]})
		walk(sequence{board: b}, []int8{d[1], d[0]})
	}
	best := slices.MaxFunc(all, func(a, b sequence) int { return a.worth - b.worth }).worth
	legal = map[events.Play]backgammon.Board{}
	for _, s := range all {
		if s.worth == best || s.board[0][0] == backgammon.Checkers {
			legal[s.play] = s.board
		} else {
			short = append(short, s.play)
		}
	}
	return legal, short
}

func TestPlayTakesExactlyTheLegalSequences(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for b, d := range hardPositions(testenv.Size(3000, 200_000)) {
		legal, tried := plainPlays(b, d)
		reached := map[backgammon.Board]bool{}
		for _, p := range slices.SortedFunc(maps.Keys(legal), func(p, q events.Play) int { return strings.Compare(p.String(), q.String()) }) {
			if p.Len() > 0 {
				reached[legal[p]] = true
			}
			// Near misses: the steps in another order, and with one changed or added.
			steps := p.Steps()
			random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
			from := int8(random.IntN(26))
			stray := events.Step{From: from, To: max(from-d[random.IntN(2)], 0)}
			tried = append(tried, p, events.NewPlay(steps...), events.NewPlay(steps[:random.IntN(min(len(steps), 3)+1)]...).With(stray))
		}
		for _, p := range tried {
			got := b
			err := got.Play(0, d, p)
			if want, ok := legal[p]; ok != (err == nil) || ok && got != want || !ok && got != b {
				t.Fatalf("%v, %v, %v: legal is %t, but got %v and %v", b, d, p, ok, err, got)
			}
		}
		plays := b.Plays(0, d)
		if len(plays) != len(reached) {
			t.Fatalf("%v, %v: %d plays for %d positions", b, d, len(plays), len(reached))
		}
		for _, p := range plays {
			delete(reached, after(t, b, 0, d, p))
		}
		if len(reached) > 0 {
			t.Fatalf("%v, %v: no play reaches %v", b, d, reached)
		}
	}
}

func TestChancesAreThoseOfTheLegalPlays(t *testing.T) {
	for b := range hardPositions(testenv.Size(3000, 100_000)) {
		hitting, entering := b.Hitting(0), b.Entering(0)
		for i := range int8(backgammon.AllWays) {
			d := events.Dice{1 + i/6, 1 + i%6}
			var hits, enters bool
			for _, p := range b.Plays(0, d) {
				next := after(t, b, 0, d, p)
				hits = hits || next[1][events.Bar] > b[1][events.Bar]
				enters = enters || next[0][events.Bar] < b[0][events.Bar]
			}
			if hitting.Has(d) != hits || entering.Has(d) != enters {
				t.Fatalf("%v, %v: want a hit %t, an entry %t", b, d, hits, enters)
			}
		}
	}
}

type turn struct {
	board backgammon.Board
	seat  events.Seat
	dice  events.Dice
	play  events.Play
}

// randomTurns returns the turns of whole games.
func randomTurns(t testing.TB, games int) (turns []turn) {
	t.Helper()
	random := rand.New(rand.NewPCG(5, 6))
	for range games {
		for b, seat := backgammon.Start(), events.Seat(0); !b.Won(seat.Other()); seat = seat.Other() {
			next := turn{board: b, seat: seat, dice: events.Dice{int8(1 + random.IntN(6)), int8(1 + random.IntN(6))}}
			if plays := b.Plays(seat, next.dice); len(plays) > 0 {
				next.play = plays[random.IntN(len(plays))]
			}
			turns, b = append(turns, next), after(t, b, seat, next.dice, next.play)
		}
	}
	return turns
}

func TestALegalPlayAllocatesNothing(t *testing.T) {
	turns := randomTurns(t, 10)
	if n := testing.AllocsPerRun(3, func() {
		for _, turn := range turns {
			_ = turn.board.Play(turn.seat, turn.dice, turn.play)
		}
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkTurn(b *testing.B) {
	turns := randomTurns(b, 100)
	texts := make([]string, len(turns))
	for i, t := range turns {
		texts[i] = t.board.Format(t.seat, t.play)
	}
	for name, do := range map[string]func(*turn, string){
		"Play":    func(t *turn, _ string) { _ = t.board.Play(t.seat, t.dice, t.play) },
		"Plays":   func(t *turn, _ string) { t.board.Plays(t.seat, t.dice) },
		"Hitting": func(t *turn, _ string) { t.board.Hitting(t.seat) },
		"Parse":   func(t *turn, text string) { _, _ = t.board.Parse(t.seat, t.dice, text) },
	} {
		b.Run(name, func(b *testing.B) {
			var t turn
			for i := 0; b.Loop(); i = (i + 1) % len(turns) {
				t = turns[i]
				do(&t, texts[i])
			}
		})
	}
}
