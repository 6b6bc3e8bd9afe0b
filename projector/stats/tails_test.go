package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

// convolve returns the exact chance of each total.
func convolve(s *sum) []float64 {
	chances := []float64{1}
	for _, g := range s.groups {
		for range int(g.tries) {
			next := make([]float64, len(chances)+24)
			for total, chance := range chances[:min(len(chances), int(s.most)+1)] {
				for _, o := range g.law {
					next[total+int(o.score)] += chance * o.chance
				}
			}
			chances = next[:min(len(next), int(s.most)+1)]
		}
	}
	return chances
}

func TestSumsStayWithinTheirLevel(t *testing.T) {
	pipLaw := pips(topicRolls)(nil).(*sum).groups[0].law
	for name, laws := range map[string][]law{
		"doubles":  {coin(1.0 / 6)},
		"pips":     {pipLaw},
		"entering": {coin(35.0 / 36), coin(32.0 / 36), coin(11.0 / 36)},
		"hitting":  {coin(1.0 / 36), coin(2.0 / 36), coin(17.0 / 36), coin(35.0 / 36)},
	} {
		for _, tries := range []int64{1, 2, 5, 20, 100, 500} {
			s := new(sum)
			for _, l := range laws {
				s.add(l, tries, 0)
			}
			exact := convolve(s)
			for _, level := range []float64{1e-2, 1e-5, 1e-10} {
				low, high := s.interval(level)
				var outside float64
				for total, chance := range exact {
					s.total = float64(total)
					if chance == 0 || s.total >= low && s.total <= high {
						continue
					}
					outside += chance
					if near := math.Min(low-s.total, s.total-high) > -(high-low)-3; near && s.p() > level*1.001 {
						t.Errorf("%s, %d tries: %d is outside the interval, but its p is %g", name, tries, total, s.p())
					}
				}
				// With a fair sample the bound must not give away much either.
				if outside > level || tries == 500 && outside < level/20 {
					t.Errorf("%s, %d tries: fair dice leave the interval with the chance %g, not %g", name, tries, outside, level)
				}
			}
		}
	}
}

func TestTablesStayWithinTheirLevelAtTheirSmallest(t *testing.T) {
	level := 0.002 / float64(testenv.Size(1, 10))
	random := rand.New(rand.NewPCG(1, 2))
	var ways []int
	for i, d := range rolls {
		ways = append(ways, []int{i, i}[:int(chanceOf(d)*allWays+0.5)]...)
	}
	for _, c := range []struct {
		measure func(counts) measurement
		of      topic
		rolls   int
		runs    int
	}{{faces, topicRolls, 30, 20_000}, {distinct, topicRolls, 180, 20_000}, {pairs, topicPairs, manyPairs, 2000}} {
		runs, alarms := c.runs*testenv.Size(1, 50), 0
		for range runs {
			var cells [distinctRolls * distinctRolls]int64
			previous := 0
			for range c.rolls {
				roll := ways[random.IntN(allWays)]
				if cells[previous*distinctRolls+roll]++; c.of == topicPairs {
					previous = roll
				}
			}
			sample := counts{}
			for i, n := range cells {
				if n > 0 {
					sample[c.of.at(i)] = n
				}
			}
			m := c.measure(sample)
			if !m.testable() {
				t.Fatalf("%d rolls are not tested", c.rolls)
			}
			if r := m.result(level); r.Observed > r.High {
				alarms++
			}
		}
		want := level * float64(runs)
		if t.Logf("%d rolls: %d alarms, where %.0f are allowed", c.rolls, alarms, want); float64(alarms) > want+2*math.Sqrt(want) {
			t.Fail()
		}
	}
}
