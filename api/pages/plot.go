package pages

import (
	"math"
	"strings"

	"github.com/rollbook/rollbook/projector/stats"
)

// A gauge shows a figure against the band that fair dice explain. Every band has
// the same place, so that a column of gauges can be read at a glance.
// All its numbers are percentages of its width.
type gauge struct {
	Band, Width        float64
	Expected, Observed float64
	Outside            bool
}

// newGauge returns nil if there is no band.
func newGauge(observed, expected, low, high float64) *gauge {
	const band, width, margin = 20, 60, 3
	if high <= low {
		return nil
	}
	place := func(v float64) float64 {
		return tenths(min(max(band+width*(v-low)/(high-low), margin), 100-margin))
	}
	return &gauge{band, width, place(expected), place(observed), observed < low || observed > high}
}

func tenths(v float64) float64 { return math.Round(10*v) / 10 }

// A grid shows the pairs of successive rolls, with a row for each first roll.
type grid struct {
	Size   int
	Labels []label
	Dots   []dot
}

type label struct {
	At   int
	Name string
}

// A dot fills its square when its cell is at the edge of what fair dice explain.
type dot struct {
	stats.Cell
	X, Y   int
	Radius float64
}

func (d dot) More() bool { return float64(d.Observed) > d.Expected }

func (d dot) Outside() bool { return float64(d.Observed) < d.Low || float64(d.Observed) > d.High }

func newGrid(cells []stats.Cell) grid {
	const margin, square = 30, 16
	side := int(math.Sqrt(float64(len(cells))))
	centre := func(k int) int { return margin + k*square + square/2 }
	g := grid{Size: margin + side*square}
	for k, cell := range cells[:side*side] {
		if k < side {
			_, second, _ := strings.Cut(cell.Name, " ")
			g.Labels = append(g.Labels, label{centre(k), second})
		}
		if room := cell.High - cell.Expected; room > 0 {
			off := min(math.Abs(float64(cell.Observed)-cell.Expected)/room, 1)
			g.Dots = append(g.Dots, dot{cell, centre(k % side), centre(k / side), tenths(1 + off*(square/2-1))})
		}
	}
	return g
}
