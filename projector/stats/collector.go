package stats

import (
	"slices"

	"github.com/rollbook/rollbook/events"
)

// A Collector sorts tallies into the cohorts of a query. The order in which
// they come, and how they were merged before, make no difference to its report.
type Collector struct {
	query   Query
	by      []Dimension
	overall counts
	cohorts map[cohortID]counts
	tagged  int64
	files   files
}

type cohortID struct {
	by   Dimension
	name string
}

// seats says which of a game's seats are in a cohort.
type seats [2]bool

// NewCollector returns an empty collector.
func NewCollector(q Query) *Collector {
	by := []Dimension{q.By}
	if q.By == "" {
		by = []Dimension{ByServer, ByTag, ByHouse, ByScheme}
	}
	return &Collector{query: q, by: by, overall: counts{}, cohorts: map[cohortID]counts{}}
}

// Add counts a game, or the merged games that have these labels, if the query
// wants their server and players. The caller asks [Query.Covers] for their time.
func (c *Collector) Add(l Labels, t *Tally) {
	wanted := c.wanted(l)
	if wanted == (seats{}) {
		return
	}
	c.overall.take(t, wanted)
	if wanted[0] && len(l.Tags[0]) > 0 || wanted[1] && len(l.Tags[1]) > 0 {
		c.tagged += t.game[topicGames.at(0)]
	}
	for id, in := range c.cohortsOf(&l, wanted) {
		if c.cohorts[id] == nil {
			c.cohorts[id] = counts{}
		}
		c.cohorts[id].take(t, in)
	}
}

// wanted returns the seats that the query asks about.
func (c *Collector) wanted(l Labels) (wanted seats) {
	if c.query.Server != "" && c.query.Server != l.Server {
		return seats{}
	}
	for seat, player := range l.Players {
		wanted[seat] = c.query.Player == "" || c.query.Player == player
	}
	return wanted
}

func (c *Collector) cohortsOf(l *Labels, wanted seats) map[cohortID]seats {
	cohorts := map[cohortID]seats{}
	join := func(id cohortID, seat events.Seat) {
		in := cohorts[id]
		in[seat] = true
		cohorts[id] = in
	}
	for seat := range events.Seat(len(wanted)) {
		if !wanted[seat] {
			join(cohortID{Opponents, c.query.Player}, seat)
			continue
		}
		for _, by := range c.by {
			for _, name := range l.names(by, seat) {
				if name != "" {
					join(cohortID{by, name}, seat)
				}
			}
		}
	}
	return cohorts
}

// take adds the games of a tally, and the rolls of some of their seats.
func (c counts) take(t *Tally, in seats) {
	c.merge(t.game, 1)
	first := slices.Index(in[:], true)
	for seat := range in {
		if !in[seat] {
			continue
		}
		// A cohort with both seats wins every opening once and loses it once, so seat 0 stands for it.
		for k, n := range t.seats[seat] {
			if k.topic() != topicOpening || seat == first {
				c[k] += n
			}
		}
		c[topicUntested.at(0)] += t.seats[seat][topicOpening.outcome(allWays/2, true)]
	}
}
