package projector

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/projector/stats"
)

// An observer counts nothing until package stats can follow a log.
type observer struct{}

func (*observer) Observe(*events.Entry, *verify.Game) stats.Chances { return stats.Chances{} }
func (*observer) Tally() *stats.Tally                               { return new(stats.Tally) }
func (*observer) Deadline() (int64, bool)                           { return 0, false }
