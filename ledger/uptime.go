package ledger

import (
	"slices"
	"sort"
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
