package backgammon

import (
	"math/bits"

	"github.com/rollbook/rollbook/events"
)

const (
	// Faces is the number of faces of a die.
	Faces = 6
	// AllWays is the number of ways in which two dice can fall.
	AllWays = Faces * Faces
)

// A RollSet holds some of the 36 ways in which two dice can fall.
type RollSet uint64

func rollSetOf(d events.Dice) RollSet { return 1 << ((d[0]-1)*Faces + d[1] - 1) }

// with adds a roll in both its orders.
func (s RollSet) with(d events.Dice) RollSet { return s | rollSetOf(d) | rollSetOf(swapped(d)) }

// Has reports whether a roll is in the set.
func (s RollSet) Has(d events.Dice) bool { return s&rollSetOf(d) != 0 }

// Ways returns the size of the set, so that Ways/36 is its chance.
func (s RollSet) Ways() int { return bits.OnesCount64(uint64(s)) }

// Entering returns the rolls that bring at least one of seat's checkers in from the bar.
func (b *Board) Entering(seat events.Seat) RollSet {
	var set RollSet
	for die := int8(1); die <= Faces; die++ {
		if b.obstacle(seat, stepBy(events.Bar, die), die) != none {
			continue
		}
		for other := int8(1); other <= Faces; other++ {
			set = set.with(events.Dice{die, other})
		}
	}
	return set
}

// Hitting returns the rolls of which some legal play hits a blot.
func (b *Board) Hitting(seat events.Seat) RollSet {
	f := b.field(seat)
	if ahead := points(1)<<b.Rearmost(seat) - 1; f.blots&ahead == 0 {
		return 0
	}
	var set RollSet
	for high := int8(1); high <= Faces; high++ {
		if f.hitsWithDouble(high) {
			set = set.with(events.Dice{high, high})
		}
		for low := int8(1); low < high; low++ {
			d := events.Dice{high, low}
			// What lies between "perhaps" and "surely" is rare, and is searched.
			if reach := max(f.reach(high, low), f.reach(low, high)); reach == surely || reach == perhaps && b.searchHit(seat, d) {
				set = set.with(d)
			}
		}
	}
	return set
}

func (b *Board) searchHit(seat events.Seat, d events.Dice) (found bool) {
	b.eachPlay(seat, d, func(_ events.Play, after Board) {
		found = found || after[seat.Other()][events.Bar] > b[seat.Other()][events.Bar]
	})
	return found
}

// points has bit p set for the mover's point p, so that a shift moves all checkers at once.
type points uint32

// A field is what a hit depends on, from the mover's side.
type field struct {
	own   points // with a checker of the mover's, the bar left out
	open  points // that the opponent does not hold
	blots points
	bar   int8 // checkers that must enter
}

func (b *Board) field(seat events.Seat) field {
	f := field{bar: b[seat][events.Bar]}
	for p := int8(1); p < events.Bar; p++ {
		against := b.Against(seat, p)
		f.own |= pointIf(p, b[seat][p] > 0)
		f.open |= pointIf(p, against <= 1)
		f.blots |= pointIf(p, against == 1)
	}
	return f
}

func pointIf(p int8, holds bool) points {
	var bit points
	if holds {
		bit = 1
	}
	return bit << p
}

// landings returns where checkers on some points can go with a die.
func (f *field) landings(from points, die int8) points { return from >> die & f.open }

// hitsWithDouble needs no search: any steps of a double are the start of a legal play.
func (f *field) hitsWithDouble(die int8) bool {
	var reached points
	if f.bar > 0 {
		if reached = f.landings(1<<events.Bar, die); reached == 0 {
			return false
		}
	}
	for range events.MaxSteps - f.bar {
		reached |= f.landings(f.own|reached, die)
	}
	return reached&f.blots != 0
}

// A certainty says whether a legal play hits.
type certainty int8

const (
	never   certainty = iota
	perhaps           // a step hits, but the rule to use both dice may forbid it
	surely
)

// reach says whether a play that starts with the first die can hit.
func (f *field) reach(first, second int8) certainty {
	from := f.own
	if f.bar > 0 {
		from = 1 << events.Bar
	}
	landed := f.landings(from, first)
	// A second step from these points is possible whichever checker made the first.
	then := landed
	if f.bar == 1 && landed != 0 {
		then |= f.own
	}
	switch hit := landed&f.blots != 0; {
	case f.bar <= 1 && f.landings(then, second)&f.blots != 0:
		return surely
	case !hit:
		return never
	case f.bar > 1 || bits.OnesCount32(uint32(f.landings(f.own, second))) > 1:
		return surely // the first step leaves the second die as playable as it was
	}
	return perhaps
}
