package backgammon

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
)

// Parse returns the legal play that a move text stands for, without making it.
// It reads what GNU Backgammon, eXtreme Gammon and .mat files write: 24/13,
// 8/5*/3, bar/22 or 25/22, 6/off or 6/0, 13/11(2), and "Cannot Move" or nothing.
//
// A checker that moves by both dice hits on its way only if it has no other
// path, or if the text marks a hit that its last point cannot give. Steps keep
// the order of the text if they can be played in it.
//
// The error wraps [ErrSyntax] if the text is no move at all. Otherwise it names
// the rule that the move breaks.
func (b *Board) Parse(seat events.Seat, d events.Dice, text string) (events.Play, error) {
	legs, err := scan(text)
	if err != nil {
		return events.Play{}, err
	}
	var paths []events.Play
	for _, order := range [...]events.Dice{sorted(d), swapped(sorted(d))} {
		p, fits := expand(legs, order)
		if !fits {
			continue
		}
		p, illegal := b.arrange(seat, d, p)
		switch {
		case illegal != nil:
			err = cmp.Or(err, illegal)
		case len(legs) != 1 || d.Double():
			return p, nil // only a lone leg over two different dice can have a second path
		default:
			paths = append(paths, p)
		}
	}
	switch {
	case len(paths) == 2:
		return b.choose(seat, legs[0], paths[0], paths[1])
	case len(paths) == 1:
		return paths[0], nil
	case err != nil:
		return events.Play{}, err
	}
	return events.Play{}, fmt.Errorf("%.40q does not fit the dice %v", text, d)
}

// choose returns the one of two legal paths that a leg stands for.
func (b *Board) choose(seat events.Seat, l leg, high, low events.Play) (events.Play, error) {
	highHits, lowHits := b.hitsInPassing(seat, high), b.hitsInPassing(seat, low)
	meantToHit := l.starred && !b.hits(seat, l.Step)
	switch {
	case highHits && lowHits:
		return events.Play{}, fmt.Errorf("%s is ambiguous, since both paths hit: write %s or %s",
			stepName(l.Step), b.Format(seat, high), b.Format(seat, low))
	case highHits != lowHits && lowHits == meantToHit:
		return low, nil
	}
	return high, nil
}

// hitsInPassing reports whether the play of one checker hits before its last step.
func (b *Board) hitsInPassing(seat events.Seat, p events.Play) bool {
	return p.Len() > 1 && b.hits(seat, p.Steps()[0])
}

// expand cuts legs into steps, with the dice in the given order, whatever the board.
func expand(legs []leg, order events.Dice) (p events.Play, fits bool) {
	for _, l := range legs {
		for at := l.From; ; {
			if p.Len() == stepsOf(order) {
				return p, false
			}
			s := stepBy(at, order[p.Len()%2])
			p, at = p.With(s), s.To
			if at < l.To {
				return p, false
			}
			if at == l.To {
				break
			}
		}
	}
	return p, true
}

// arrange returns p in an order in which it is legal. A step never clears the
// way for one that starts further back, so if any order is legal, rearmost first is.
func (b *Board) arrange(seat events.Seat, d events.Dice, p events.Play) (events.Play, error) {
	after := *b
	if after.Play(seat, d, p) == nil {
		return p, nil
	}
	steps := p.Steps()
	slices.SortStableFunc(steps, func(s, t events.Step) int { return cmp.Compare(t.From, s.From) })
	p = events.NewPlay(steps...)
	return p, after.Play(seat, d, p)
}
