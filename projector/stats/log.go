package stats

import (
	"context"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// AddLog audits a log and adds the games that the query covers. It sets the
// Entry hook of the options itself. The error is that of [audit.Audit.Run].
//
// A game is past its ttl by the time of the log's newest entry, not by a clock,
// so that one checkpoint always gives one report.
func (c *Collector) AddLog(ctx context.Context, log *tiles.Reader, options audit.Options) error {
	open := map[*verify.Game]*Observer{}
	var now int64
	options.Entry = func(e *events.Entry, g *verify.Game) error {
		now = e.T
		if e.Kind == events.KindSeal && c.query.Covers(e.T) && c.wanted(LabelsOf(e.Seal)) != (seats{}) {
			open[g] = new(Observer)
		}
		o := open[g]
		if o == nil {
			return nil
		}
		o.Observe(e, g)
		if e.Kind == events.KindReveal {
			c.Add(LabelsOf(g.Seal), o.Tally())
			delete(open, g)
		}
		return nil
	}
	if _, err := audit.New(log, options).Run(ctx); err != nil {
		return err
	}
	for g, o := range open {
		if deadline, ok := o.Deadline(); ok && now > deadline {
			o.Tally().Merge(Overdue(1))
		}
		c.Add(LabelsOf(g.Seal), o.Tally())
	}
	return nil
}
