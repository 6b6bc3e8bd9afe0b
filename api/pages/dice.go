package pages

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

// A cell is one of the 36 rolls.
type cell events.Dice

// distances returns how far one checker can go with the roll on an open board.
func (c cell) distances() []int {
	a, b := int(c[0]), int(c[1])
	if a == b {
		return []int{a, 2 * a, 3 * a, 4 * a}
	}
	return []int{a, b, a + b}
}

func (c cell) Distances() string { return strings.Trim(fmt.Sprint(c.distances()), "[]") }

func (c cell) Reaches(distance int) bool { return slices.Contains(c.distances(), distance) }

func (c cell) String() string { return events.Dice(c).String() }

type dicePage struct {
	Table    [6][6]cell
	Distance int // at which the picker starts
	Reaching int
	Percent  int

	// The draw that the reader may tamper with.
	Seed       []string // its bytes in hex
	Commitment events.Commitment
	Binding    events.Hex
	Rolls      []events.Dice
}

func explainDice(*http.Request) (page, error) {
	p := dicePage{Distance: 6}
	for i := range 36 {
		c := cell{int8(i/6 + 1), int8(i%6 + 1)}
		p.Table[i/6][i%6] = c
		if c.Reaches(p.Distance) {
			p.Reaching++
		}
	}
	p.Percent = (100*p.Reaching + 18) / 36

	seed := events.Seed(sha256.Sum256([]byte("example")))
	draw := dice.Draw{Match: "example", Number: 1, Values: [2][]byte{{0}, {1}}}
	p.Commitment, p.Binding = dice.Commit(seed), draw.Binding()
	for _, b := range seed {
		p.Seed = append(p.Seed, fmt.Sprintf("%02x", b))
	}
	for n := 1; n <= 4; n++ {
		p.Rolls = append(p.Rolls, draw.Roll(seed, n))
	}
	return page{template: "dice", data: p}, nil
}
