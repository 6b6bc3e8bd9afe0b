package sim

import (
	"math"
	"math/rand/v2"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
)

// A Position is what a player sees. Its Seat is the one that has to decide.
type Position struct {
	Terms *client.Terms
	client.State
}

// A Strategy makes a seat's decisions.
type Strategy interface {
	// Move returns a legal play of the position's dice. A player's text reaches the ledger as text.
	Move(*Position) (events.Move, error)
	// Cube returns the answer to a double if one is next, and else a double, or "" to roll.
	Cube(*Position) (events.Action, error)
}

// A Heuristic plays like a quick beginner: it hits, makes points, avoids direct
// shots and handles the cube by the race. It is not safe for concurrent use.
type Heuristic struct{ Rand *rand.Rand }

// Move implements [Strategy].
func (h Heuristic) Move(p *Position) (events.Move, error) {
	return events.Move{Pairs: h.Choose(&p.Board, p.Seat.V, p.Dice)}, nil
}

// Choose returns a legal play, which is empty if seat cannot move.
func (h Heuristic) Choose(b *backgammon.Board, seat events.Seat, d events.Dice) (best events.Play) {
	most := math.Inf(-1)
	for _, play := range b.Plays(seat, d) {
		after := *b
		_ = after.Play(seat, d, play) // it is one of the legal plays
		if worth := worth(&after, seat) + h.Rand.Float64(); worth > most {
			best, most = play, worth
		}
	}
	return best
}

// worth scores a position for the seat that has just moved, roughly in pips.
func worth(b *backgammon.Board, seat events.Seat) float64 {
	own := &b[seat]
	score := float64(pips(b, seat.Other())-pips(b, seat)) + 8*float64(own[events.Off]) + 4*float64(b[seat.Other()][events.Bar])
	rearmost := backgammon.Facing(b.Rearmost(seat.Other())) // the opponent can reach only the points above it
	for point := int8(1); point < events.Bar; point++ {
		n := float64(own[point])
		if point > backgammon.Home {
			score -= n * (1 + float64(point)/8)
		}
		switch {
		case point <= rearmost:
		case n == 1:
			score -= risk(b, seat, point) * float64(events.Bar+8-point)
		case n >= 2:
			score += max(2, 8-math.Abs(float64(point)-5.5)*1.5) - max(0, n-4)
		}
	}
	return score
}

// risk is about the chance that a blot on a point is hit.
func risk(b *backgammon.Board, seat events.Seat, point int8) float64 {
	chance := 0.05
	for from := max(point-6, 0); from < point; from++ {
		if b[seat.Other()][backgammon.Facing(from)] > 0 {
			chance += 0.25
		}
	}
	return min(chance, 0.7)
}

// Cube implements [Strategy].
func (h Heuristic) Cube(p *Position) (events.Action, error) {
	own, other := float64(pips(&p.Board, p.Seat.V)), float64(pips(&p.Board, p.Seat.V.Other()))
	lead := (other-own)/(own+20) + h.Rand.NormFloat64()/20
	money := p.Terms.Length == 0
	switch {
	case p.Next != events.KindCube:
		enough := !money && p.Terms.Score[p.Seat.V]+int64(p.Cube.Value()) >= int64(p.Terms.Length)
		if lead > 0.25 && !enough && p.Cube.Value() < 8 {
			return events.ActionDouble, nil
		}
		return "", nil
	case lead < -0.25:
		return events.ActionDrop, nil
	case lead > -0.08 && money:
		return events.ActionBeaver, nil
	default:
		return events.ActionTake, nil
	}
}

func pips(b *backgammon.Board, seat events.Seat) (sum int) {
	for point, n := range b[seat] {
		sum += point * int(n)
	}
	return sum
}

// behind returns the seat that trails in the race.
func behind(b *backgammon.Board) events.Seat {
	if pips(b, 1) > pips(b, 0) {
		return 1
	}
	return 0
}
