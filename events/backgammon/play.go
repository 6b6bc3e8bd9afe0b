package backgammon

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
)

// sorted returns the dice with the higher first.
func sorted(d events.Dice) events.Dice { return events.Dice{max(d[0], d[1]), min(d[0], d[1])} }

// swapped returns the dice in the other order.
func swapped(d events.Dice) events.Dice { return events.Dice{d[1], d[0]} }

// stepsOf returns the number of steps that a roll gives.
func stepsOf(d events.Dice) int {
	if d.Double() {
		return events.MaxSteps
	}
	return len(d)
}

// Play checks that p is a legal play of the dice, and makes it. If it is not,
// the error names the broken rule and b is unchanged. A legal play allocates
// nothing, and one that uses all its dice needs no search.
func (b *Board) Play(seat events.Seat, d events.Dice, p events.Play) error {
	if p.Len() > stepsOf(d) {
		return fmt.Errorf("a roll of %v gives %d steps, not %d", d, stepsOf(d), p.Len())
	}
	// A step that bears off can fit either die. Trying the higher first means
	// that a lone step counts as the lower die only if it has to.
	order := sorted(d)
	after := *b
	first := after.follow(seat, order, p)
	if first.obstacle != none {
		order, after = swapped(order), *b
		if second := after.follow(seat, order, p); second.obstacle != none {
			return further(first, second).explain(d)
		}
	}
	if p.Len() < stepsOf(d) && !after.Won(seat) {
		if err := b.checkShort(seat, order, p.Len(), &after); err != nil {
			return err
		}
	}
	*b = after
	return nil
}

// follow makes the steps of p with the dice in the given order, until one meets an obstacle.
func (b *Board) follow(seat events.Seat, order events.Dice, p events.Play) halt {
	for i, s := range p.Steps() {
		if o := b.obstacle(seat, s, order[i%2]); o != none {
			return halt{i, s, o}
		}
		b.move(seat, s)
	}
	return halt{}
}

// checkShort checks a play that leads to after with only the first few of the dice.
func (b *Board) checkShort(seat events.Seat, order events.Dice, used int, after *Board) error {
	switch {
	case used == 0:
		if b.canMove(seat, order[0]) || b.canMove(seat, order[1]) {
			return fmt.Errorf("the play is empty, but %v has a legal move", order)
		}
	case order.Double():
		// No step of a double takes a step from another checker, so all plays
		// that cannot go on are equally long.
		if after.canMove(seat, order[0]) {
			return fmt.Errorf("the play uses %d of the four %ds, but another can be played", used, order[0])
		}
	case b.canUseBoth(seat, order) || b.canUseBoth(seat, swapped(order)):
		return fmt.Errorf("the play uses one die, but both of %v can be played", sorted(order))
	case order[0] < order[1] && b.canMove(seat, order[1]):
		return fmt.Errorf("only one die can be played, so it must be the higher: the %d, not the %d", order[1], order[0])
	}
	return nil
}

// canUseBoth reports whether seat can play the dice in the given order.
func (b *Board) canUseBoth(seat events.Seat, order events.Dice) bool {
	for s, ok := b.next(seat, order[0], events.Bar); ok; s, ok = b.next(seat, order[0], s.From-1) {
		after := *b
		after.move(seat, s)
		if after.canMove(seat, order[1]) {
			return true
		}
	}
	return false
}

// A halt is the first step of a play that cannot be made.
type halt struct {
	index    int
	step     events.Step
	obstacle obstacle
}

// further returns the halt of the order of dice that the player more likely meant.
func further(a, b halt) halt {
	if b.index > a.index || b.index == a.index && a.obstacle == wrongDie {
		return b
	}
	return a
}

func (h halt) explain(d events.Dice) error {
	var why string
	switch h.obstacle {
	case noChecker:
		why = "the mover has no checker there"
	case onBar:
		why = "a checker on the bar must enter first"
	case blocked:
		why = fmt.Sprintf("the opponent holds point %d", h.step.To)
	case notHome:
		why = "no checker is borne off until all are in the home board"
	case notRearmost:
		why = "a die that is higher than needed bears off only the rearmost checker"
	default:
		why = fmt.Sprintf("it fits no unused die of %v", d)
	}
	return fmt.Errorf("%s cannot be played: %s", stepName(h.step), why)
}
