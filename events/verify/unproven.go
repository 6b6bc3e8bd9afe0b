package verify

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// unproven holds the draws that no witness entry has proven yet. One may do so at
// any later point of the log, even after the game's reveal. So a draw that is
// witnessed in time costs memory for a moment, and any other for good.
type unproven struct {
	Draws   []unprovenDraw    // in the log's order
	Hopeful map[int64]hopeful // the verified games that have one of them
}

type unprovenDraw struct {
	Named  int64 // the contribution that named the round
	Game   int64 // 0 until the game is verified with a roll from this draw
	Round  int32
	Latest int32 // the latest round up to here, which sorts Draws by time too
	Grade  Grade // what it gives Game meanwhile
}

// hopeful counts a game's draws that are not proven, by grade.
type hopeful [Proven]int16

func (h hopeful) grade() Grade {
	switch {
	case h[Asserted] > 0:
		return Asserted
	case h[Signed] > 0:
		return Signed
	default:
		return Proven
	}
}

// A rise is a change in the grade of a finished game.
type rise struct {
	game     int64
	from, to Grade
}

func (u *unproven) add(draw unprovenDraw) {
	draw.Latest = draw.Round
	if len(u.Draws) > 0 {
		draw.Latest = max(draw.Round, u.Draws[len(u.Draws)-1].Latest)
	}
	u.Draws = append(u.Draws, draw)
}

// grade grades a game that has just been verified, and notes what could raise it.
func (u *unproven) grade(g *Game) Grade {
	grade := g.grade(func(evidence game.Evidence) bool {
		i, waits := slices.BinarySearchFunc(u.Draws, evidence.Named, func(d unprovenDraw, named int64) int { return cmp.Compare(d.Named, named) })
		if waits {
			u.Draws[i].Game, u.Draws[i].Grade = g.ID, unwitnessed(evidence)
			u.count(g.ID, unwitnessed(evidence), 1)
		}
		return !waits
	})
	if _, ok := u.Hopeful[g.ID]; ok {
		// No witness helps a draw that has no anchor, so it holds the game down for good.
		if ceiling := g.grade(func(game.Evidence) bool { return true }); ceiling < Proven {
			u.count(g.ID, ceiling, 1)
		}
	}
	return grade
}

func (u *unproven) count(id int64, grade Grade, change int16) (before, after Grade) {
	h := u.Hopeful[id]
	before = h.grade()
	h[grade] += change
	if u.Hopeful[id] = h; h == (hopeful{}) {
		delete(u.Hopeful, id)
	}
	return before, h.grade()
}

// prove drops the draws that are proven by a tree of a size that had its quorum by a Unix second.
func (u *unproven) prove(size, by int64, chain *events.Chain) (rises []rise) {
	first := sort.Search(len(u.Draws), func(i int) bool { return inTime(by, chain, int64(u.Draws[i].Latest)) })
	if first == len(u.Draws) || u.Draws[first].Named >= size {
		return nil // or a log could have the whole list walked for each copy of an old checkpoint
	}
	rest := u.Draws[first:]
	u.Draws = u.Draws[:first]
	for _, draw := range rest {
		if draw.Named >= size || !inTime(by, chain, int64(draw.Round)) {
			u.add(draw)
		} else if draw.Game != 0 {
			if from, to := u.count(draw.Game, draw.Grade, -1); from != to {
				rises = append(rises, rise{draw.Game, from, to})
			}
		}
	}
	return rises
}
