package stats

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/mat"
)

// files is what a collector remembers of the match files that it has read.
type files struct {
	names   map[[sha256.Size]byte]string // by the digest of their dice
	notes   []string
	unnoted int64
}

// note keeps only the first notes, or a file of bare dice would bury the report.
func (f *files) note(format string, args ...any) {
	const most = 50
	if len(f.notes) == most {
		f.unnoted++
		return
	}
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

func (f *files) allNotes() []string {
	notes := slices.Clone(f.notes)
	if f.unnoted > 0 {
		notes = append(notes, fmt.Sprintf("%s more notes are left out", grouped(f.unnoted)))
	}
	return notes
}

// repeats reports whether an earlier file had the same dice, as when a match was
// downloaded twice. Counting its luck twice would raise false alarms.
func (f *files) repeats(name string, games []*mat.Game) bool {
	const chanceRepeat = 20 // rolls, more than any two matches share by chance
	var dice []byte
	for _, g := range games {
		for _, s := range g.Steps {
			if s.IsRoll() {
				dice = append(dice, byte(rollIndex(s.Dice)))
			}
		}
	}
	if f.names == nil {
		f.names = map[[sha256.Size]byte]string{}
	}
	digest := sha256.Sum256(dice)
	if first, seen := f.names[digest]; seen && len(dice) >= chanceRepeat {
		f.note("%s has the same rolls as %s, so they are counted but not tested again", name, first)
		return true
	}
	f.names[digest] = name
	return false
}

// AddTranscript adds the games of a match file that the query covers. Its site
// stands for the server. A step that cannot be followed ends that game's
// position statistics, with a note in the report that starts with name.
func (c *Collector) AddTranscript(name string, games []*mat.Game) error {
	var covered []*mat.Game
	for _, g := range games {
		if g.Date.IsZero() && (!c.query.Since.IsZero() || !c.query.Until.IsZero()) {
			return fmt.Errorf("%s has no EventDate, so it cannot be chosen by time; leave out the file or the times", name)
		}
		if labels, _ := seatsOf(g); c.query.Covers(g.Date.UnixMilli()) && c.wanted(labels) != (seats{}) {
			covered = append(covered, g)
		}
	}
	repeat := c.files.repeats(name, covered)
	for _, g := range covered {
		labels, seatOf := seatsOf(g)
		var r recorder
		r.transcribe(g, seatOf, repeat, func(line int, why error) {
			c.files.note("%s, line %d: %v; the rest of game %d counts for its dice, but not for its positions", name, line, why, g.Number)
		})
		c.Add(labels, &r.tally)
	}
	return nil
}

// seatsOf returns a game's labels, and the seat of each column. Some programs
// put whoever starts on the left, so seat 0 goes to the name that sorts first.
func seatsOf(g *mat.Game) (Labels, [2]events.Seat) {
	seatOf := [2]events.Seat{0, 1}
	if g.Players[1] < g.Players[0] {
		seatOf = [2]events.Seat{1, 0}
	}
	return Labels{Server: g.Site, Players: [2]string{g.Players[seatOf[0]], g.Players[seatOf[1]]}}, seatOf
}

func (r *recorder) transcribe(g *mat.Game, seatOf [2]events.Seat, repeat bool, lost func(int, error)) {
	r.note(topicGames)
	if g.Winner.Set {
		r.note(topicEnded)
	}
	opening := true
	for turn := range g.Turns(lost) {
		switch seat := seatOf[turn.Seat]; {
		case repeat, opening && turn.Dice.Double(): // the second where a site rolls again after the opening
			r.skip(seat)
		case opening:
			r.opening(seat)
		case mayBeMadeUp(turn):
			r.skip(seat)
			r.inPosition(turn.Board, seat, turn.Dice)
		default:
			r.roll(turn.Board, seat, turn.Dice)
		}
		opening = false
	}
}

// mayBeMadeUp reports whether the position lets several rolls fail to enter.
// People who transcribe a match note only that the checker stayed out, and
// fill in a double such as 6-6, which looks like rigging. Leaving out just the
// rolls that failed would skew the rest, so the position decides.
func mayBeMadeUp(t mat.Turn) bool {
	return t.Board != nil && t.Board[t.Seat][events.Bar] > 0 && t.Board.Entering(t.Seat).Ways() < allWays-1
}
