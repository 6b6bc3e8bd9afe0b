package ledger

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/datadir"
)

// DefaultLead leaves witnesses a second to cosign in time for the grade proven.
const DefaultLead = 2 * time.Second

// Config holds a ledger's parts. Dir, NATS and Beacons are required.
type Config struct {
	Dir      *datadir.Dir // locked by the caller
	NATS     *nats.Conn   // in the account that has JetStream
	Replicas int          // of the stream; 1 if 0
	Beacons  Beacons

	Policy *trust.Policy // its witnesses are asked to cosign
	Former *trust.Policy // its witnesses are only asked what they hold, before the first signature
	Lead   time.Duration // how far ahead a named round is at least
	Limits Limits

	Clock   Clock
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Beacons fetches the beacons of the log's chain.
type Beacons interface {
	// Beacon returns that of a round, or the newest for round 0.
	Beacon(ctx context.Context, round int64) (beacon.Beacon, error)
}

// Limits bound what game servers can make a ledger hold. Past one, it answers
// overloaded. A field that is 0 takes its value from [DefaultLimits].
type Limits struct {
	// Queue is how many commands may await their answers, and Share how many of
	// one game server. As many again may wait for their anchors.
	Queue, Share int
	// OpenGames is how many games one game server may have open.
	OpenGames int
}

// DefaultLimits are far above what a large site brings.
var DefaultLimits = Limits{Queue: 1 << 16, Share: 1 << 14, OpenGames: 250_000}

func (c Config) withDefaults() Config {
	c.Replicas = cmp.Or(c.Replicas, 1)
	c.Lead = cmp.Or(c.Lead, DefaultLead)
	c.Limits.Queue = cmp.Or(c.Limits.Queue, DefaultLimits.Queue)
	c.Limits.Share = cmp.Or(c.Limits.Share, DefaultLimits.Share)
	c.Limits.OpenGames = cmp.Or(c.Limits.OpenGames, DefaultLimits.OpenGames)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	if c.Clock == nil {
		c.Clock = SystemClock()
	}
	return c
}
