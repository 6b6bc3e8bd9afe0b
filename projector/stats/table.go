package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// leastExpected is the count that the rarest cell must expect, on average, for
// the chi-square law to hold.
const leastExpected = 5

// A table is rows of counts. Fair dice split each row by the same chances.
type table struct {
	rows    [][]int64
	chances []float64 // by column
	rolls   int64
	name    func(row, column int) string
}

func total(row []int64) (n int64) {
	for _, count := range row {
		n += count
	}
	return n
}

func (t *table) size() int64 { return t.rolls }

func (t *table) testable() bool {
	rarest := slices.Min(t.chances)
	if len(t.rows) > 1 {
		rarest *= rarest // rows are as likely as columns
	}
	return t.rolls >= int64(math.Round(leastExpected/rarest))
}

// result takes the smaller of Pearson's statistic and the likelihood ratio's.
// With few rolls the first overrates a cell that is too full, and the second
// one that is too empty. With many they agree.
func (t *table) result(level float64) Result {
	var pearson, ratio, freedom float64
	for _, row := range t.rows {
		n := float64(total(row))
		if n == 0 {
			continue
		}
		freedom += float64(len(row) - 1)
		for column, count := range row {
			observed, expected := float64(count), n*t.chances[column]
			pearson += (observed - expected) * (observed - expected) / expected
			if count > 0 {
				ratio += 2 * observed * math.Log(observed/expected)
			}
		}
	}
	chiSquare := max(min(pearson, ratio), 0)
	return Result{
		Observed: chiSquare,
		Expected: freedom,
		High:     2 * mathext.GammaIncRegCompInv(freedom/2, level),
		P:        mathext.GammaIncRegComp(freedom/2, chiSquare/2),
	}
}

// cells returns the counts, with intervals that fair dice leave, in any cell,
// with a chance of at most level. They raise no alarm of their own.
func (t *table) cells(level float64) []Cell {
	size := len(t.rows) * len(t.chances)
	cells := make([]Cell, 0, size)
	for i, row := range t.rows {
		n := total(row)
		intervals := map[float64][2]float64{} // most columns share their chance
		for j, count := range row {
			chance := t.chances[j]
			interval, ok := intervals[chance]
			if !ok {
				var s sum
				s.add(coin(chance), n, 0)
				interval[0], interval[1] = s.interval(level / float64(size))
				intervals[chance] = interval
			}
			cells = append(cells, Cell{t.name(i, j), count, float64(n) * chance, interval[0], interval[1]})
		}
	}
	return cells
}
