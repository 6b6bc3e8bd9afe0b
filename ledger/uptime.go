package ledger

import (
	"slices"
	"sort"

	"github.com/rollbook/rollbook/events"
)

// mostOutages bounds an uptime's size. Past it the two oldest become one, which
// can only keep a game open for longer.
const mostOutages = 1000

// An uptime knows during which stretches of the log's time the ledger was not
// serving, so that a game's ttl does not count them. Times are Unix milliseconds.
type uptime struct {
	Outages []outage `json:"outages"` // in order, and apart
	Until   int64    `json:"until"`   // what came after this is not known yet
}

type outage struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// advance notes that it is now, and that the ledger served for some of the time
// since the last call. The rest was an outage, or a leap of the clock.
func (u *uptime) advance(now, served int64) {
	// jitter is what the wall clock and the monotonic one may differ by between two readings.
	const jitter = 250
	gap := outage{From: u.Until + served, To: now}
	u.Until = max(u.Until, now)
	if gap.To-gap.From <= jitter {
		return
	}
	if n := len(u.Outages); n > 0 && u.Outages[n-1].To == gap.From {
		u.Outages[n-1].To = gap.To
		return
	}
	u.Outages = append(u.Outages, gap)
	if len(u.Outages) > mostOutages {
		u.Outages[1].From = u.Outages[0].From
		u.Outages = slices.Delete(u.Outages, 0, 1)
	}
}

// servedSince returns for how long the ledger has served since t.
func (u *uptime) servedSince(t int64) int64 {
	served := u.Until - t
	first := sort.Search(len(u.Outages), func(i int) bool { return u.Outages[i].To > t })
	for _, o := range u.Outages[first:] {
		served -= o.To - max(o.From, t)
	}
	return served
}

// uptimes count the time in which the ledger would have taken a game's next step.
type uptimes struct {
	Play uptime `json:",inline"`
	// Draws is for games that await a contribution, which is refused if it would
	// name a round and the ledger knows of none that is safe.
	Draws uptime `json:"draws"`
}

func (u *uptimes) advance(now, served int64, namesRounds bool) {
	u.Play.advance(now, served)
	if !namesRounds {
		served = 0
	}
	u.Draws.advance(now, served)
}

// silent reports whether a game has been silent for its ttl. One that is frozen awaits only its reveal.
func (u *uptimes) silent(g *openGame, frozen bool) bool {
	ttl, since, up := g.Seal().TTL*1000, g.Last().T, &u.Play
	switch next := g.Next(); {
	case frozen:
	case next == events.KindAnchor:
		return false
	case next == events.KindContribution:
		up = &u.Draws
	}
	return up.Until-since >= ttl && up.servedSince(since) >= ttl
}
