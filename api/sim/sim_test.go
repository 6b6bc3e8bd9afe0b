package sim_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/verify"
)

// play plays matches at once on a new ledger, and returns their games, each verified by its record.
func play(t *testing.T, matches []sim.Match) [][]*sim.Game {
	ctx, ledger := t.Context(), stacktest.Start(t, stacktest.Options{Speed: 100})
	c, err := client.Dial(ctx, client.Config{URLs: []string{ledger.URL}, Token: ledger.Token("site"), Secret: client.NewSecret()})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	site, err := sim.NewSite(c, ledger.Clock.True)
	if err != nil {
		t.Fatal(err)
	}
	played := make([][]*sim.Game, len(matches))
	var all errgroup.Group
	for i, m := range matches {
		all.Go(func() (err error) {
			played[i], err = site.Play(ctx, m)
			for _, g := range played[i] {
				text, _ := c.Record(ctx, g.ID)
				record, err := verify.ParseRecord(text)
				if err != nil {
					return err
				}
				if result := verify.Check(record, ledger.Trust); result.Verdict != verify.Verified {
					return fmt.Errorf("game %d: %s", g.ID, result.Explain())
				}
			}
			return err
		})
	}
	if err := all.Wait(); err != nil {
		t.Fatal(err)
	}
	return played
}

// checkMatch checks that the seals' scores follow from the results, up to the match's end.
func checkMatch(t *testing.T, games []*sim.Game, length int64) {
	t.Helper()
	var score [2]int64
	crawfordPlayed := false
	for i, g := range games {
		seal := g.Entries[0].Seal
		crawford := max(score[0], score[1]) == length-1 && !crawfordPlayed
		if seal.Number != int64(i+1) || seal.Score.V != score || seal.Has(events.OptionCrawford) != crawford {
			t.Errorf("game %d at %v is sealed as %+v", i+1, score, seal)
		}
		crawfordPlayed = crawfordPlayed || crawford
		score[g.Result.Winner.V] += int64(g.Result.Points)
	}
	if max(score[0], score[1]) < length {
		t.Errorf("a match to %d ended at %v", length, score)
	}
}

func TestMatchesOfEveryKindVerify(t *testing.T) {
	var matches []sim.Match
	for k := range 24 {
		m := sim.Mix("m", 1, k, events.SchemeSealed, events.SchemeLive)
		m.Length = 3
		if k%8 == 0 {
			m.Rules = events.RulesDice
		}
		matches = append(matches, m)
	}
	kinds := map[string]bool{}
	for _, games := range play(t, matches) {
		checkMatch(t, games, 3)
		s := games[0].Entries[0].Seal
		for _, kind := range []any{s.Scheme, s.Custody, s.Rules, "house " + fmt.Sprint(s.House.Set), "keys " + fmt.Sprint(s.Keys[0] != nil)} {
			kinds[fmt.Sprint(kind)] = true
		}
	}
	if len(kinds) != 10 {
		t.Errorf("the mix has only %v", kinds)
	}
}

func TestHeuristicBeatsRandomPlay(t *testing.T) {
	r, wins := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		b, seat := backgammon.Start(), events.Seat(0)
		for ; !b.Won(seat.Other()); seat = seat.Other() {
			d := events.Dice{int8(r.IntN(6) + 1), int8(r.IntN(6) + 1)}
			play := sim.Heuristic{Rand: r}.Choose(&b, seat, d)
			if plays := b.Plays(seat, d); seat == 0 && len(plays) > 0 {
				play = plays[r.IntN(len(plays))]
			}
			if err := b.Play(seat, d, play); err != nil {
				t.Fatal(err)
			}
		}
		if b.Won(1) {
			wins++
		}
	}
	if wins < 90 {
		t.Errorf("it won %d of 100 games", wins)
	}
}

func ExampleHeuristic() {
	board := backgammon.Start()
	play := sim.Heuristic{Rand: rand.New(rand.NewPCG(1, 2))}.Choose(&board, 0, events.Dice{3, 1})
	fmt.Println(board.Format(0, play))
	// Output: 8/5 6/5
}
