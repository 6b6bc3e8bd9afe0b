package stats

import (
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/mat"
)

// mostNotes keeps a file of bare dice from burying the report.
const mostNotes = 50

func (c *Collector) allNotes() []string {
	notes := slices.Clone(c.notes)
	if c.lost > mostNotes {
		notes = append(notes, fmt.Sprintf("%s more games could not be followed to their ends", grouped(c.lost-mostNotes)))
	}
	return notes
}

// AddTranscript adds the games of a match file that the query covers. Its site
// stands for the server. A step that cannot be followed ends that game's
// position statistics, with a note in the report that starts with name.
func (c *Collector) AddTranscript(name string, games []*mat.Game) error {
	c.transcripts = true
	for _, g := range games {
		if g.Date.IsZero() && (!c.query.Since.IsZero() || !c.query.Until.IsZero()) {
			return fmt.Errorf("%s has no EventDate, so it cannot be chosen by time; leave out the file or the times", name)
		}
		if c.query.Covers(g.Date.UnixMilli()) {
			c.addGame(name, g)
		}
	}
	return nil
}

func (c *Collector) addGame(name string, g *mat.Game) {
	// Some programs put whoever starts on the left, so seat 0 goes to the name that sorts first.
	seatOf := [2]events.Seat{0, 1}
	if g.Players[1] < g.Players[0] {
		seatOf = [2]events.Seat{1, 0}
	}
	labels := Labels{Server: g.Site, Players: [2]string{g.Players[seatOf[0]], g.Players[seatOf[1]]}}
	if c.wanted(labels) == (seats{}) {
		return
	}
	var r recorder
	r.note(topicGames)
	lost := func(line int, why error) {
		if c.lost++; c.lost <= mostNotes {
			c.notes = append(c.notes, fmt.Sprintf("%s, line %d: %v; the rest of game %d counts for its dice, but not for its positions", name, line, why, g.Number))
		}
	}
	opening := true
	for turn := range g.Turns(lost) {
		switch seat := seatOf[turn.Seat]; {
		case mayBeMadeUp(turn):
			r.unsure(turn.Board, seat, turn.Dice)
		case !opening:
			r.roll(turn.Board, seat, turn.Dice)
		case turn.Dice.Double(): // the site rolls again after the opening, or shows its ties
			r.note(topicUntested)
		default:
			r.opening(seat)
		}
		opening = false
	}
	if g.Winner.Set {
		r.note(topicEnded)
	}
	c.Add(labels, &r.tally)
}

// mayBeMadeUp reports whether the position lets several rolls fail to enter.
// People who transcribe a match note only that the checker stayed out, and
// fill in a double such as 6-6, which looks like rigging. Leaving out just the
// rolls that failed would skew the rest, so the position decides.
func mayBeMadeUp(t mat.Turn) bool {
	return t.Board != nil && t.Board[t.Seat][events.Bar] > 0 && t.Board.Entering(t.Seat).Ways() < allWays-1
}
