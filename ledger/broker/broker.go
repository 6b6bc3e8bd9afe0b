// Package broker connects a ledger to NATS: to a server that it embeds, or to an
// outside cluster.
//
// Either way the ledger has two connections. One is to the account that holds the
// stream, and one to the account of the game servers. NATS checks a request's
// subject but not its reply subject, so only that split makes sure that nothing
// which a game server sends can end up in the stream.
package broker

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
)

// A Config says which NATS to use: an outside one if Stream has a URL, and else an embedded one.
type Config struct {
	// StoreDir is where the embedded server keeps its streams.
	StoreDir string
	// Listen is where it takes game servers' connections; it has no port if this is empty.
	Listen string
	// TLS, if it is set, is required of those connections.
	TLS *tls.Config
	// Admit returns the game server that a token stands for.
	Admit func(token string) (server string, ok bool)

	// Stream is the login to the account with JetStream. Games is that to the game
	// servers' account; what it leaves out is taken from Stream.
	Stream, Games Login
	// StreamOnly leaves out the game servers' account of an outside NATS.
	StreamOnly bool

	Log *slog.Logger
}

// A Broker holds a ledger's connections. They reconnect for ever.
type Broker struct {
	// Stream is in the account with JetStream. While it is disconnected a publish
	// fails, so that no block can arrive long after its writer gave it up.
	Stream *nats.Conn
	// Games is in the game servers' account.
	Games *nats.Conn

	host *host // nil with an outside cluster
}

// Start starts the embedded server, or else reaches the outside one.
func Start(c Config) (_ *Broker, err error) {
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	b := new(Broker)
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	if c.Stream.URL != "" {
		if c.Listen != "" {
			return nil, errors.New("--nats-listen is for the embedded NATS: leave out either it or --nats")
		}
		err = b.dial(c)
		return b, err
	}
	if c.Stream != (Login{}) || c.Games != (Login{}) {
		return nil, errors.New("credentials for NATS are given, but not its URL: add --nats URL")
	}
	if b.host, err = newHost(c); err != nil {
		return nil, err
	}
	if b.Stream, err = b.host.connect(streamAccount, streamOptions(c.Log)); err != nil {
		return nil, err
	}
	b.Games, err = b.host.connect(gamesAccount, options(c.Log, "games"))
	return b, err
}

func streamOptions(log *slog.Logger) []nats.Option {
	return append(options(log, "stream"), nats.ReconnectBufSize(-1))
}

func options(log *slog.Logger, role string) []nats.Option {
	log = log.With("connection", role)
	return []nats.Option{
		nats.Name("rollbook " + role),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250 * time.Millisecond),
		// A node that is frozen or cut off is left within 6 seconds, not the default 6 minutes.
		nats.PingInterval(2 * time.Second),
		nats.MaxPingsOutstanding(2),
		nats.FlusherTimeout(5 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn("lost NATS; reconnecting", "error", err) }),
		nats.ReconnectHandler(func(c *nats.Conn) { log.Info("reconnected to NATS", "address", c.ConnectedAddr()) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports an error", "error", err) }),
	}
}

// Embedded reports whether NATS runs in this process.
func (b *Broker) Embedded() bool { return b.host != nil }

// Replicas returns how many copies a stream should have unless its operator says
// otherwise: three on a cluster, so that no one machine's loss is the log's.
func (b *Broker) Replicas() int {
	if b.Stream.ConnectedClusterName() != "" {
		return 3
	}
	return 1
}

// URL returns where game servers reach the embedded server, or "" if they cannot.
func (b *Broker) URL() string {
	switch {
	case b.host == nil || b.host.config.Listen == "":
		return ""
	case b.host.config.TLS != nil:
		return "tls://" + b.host.config.Listen
	}
	return "nats://" + b.host.config.Listen
}

// Attended reports whether any game server may be connected.
// Of an outside cluster that is not known, so it is always true.
func (b *Broker) Attended() bool {
	return b.host == nil || b.host.current.Load().games.NumLocalConnections() > 1 // one is the ledger
}

// Heard reports whether a subject of the game servers' account may have a subscriber.
// Of an outside cluster that is not known, so it is always true.
func (b *Broker) Heard(subject string) bool {
	return b.host == nil || b.host.current.Load().games.SubscriptionInterest(subject)
}

// Recheck cuts the connections to the embedded server whose tokens are no longer admitted.
func (b *Broker) Recheck() {
	if b.host != nil {
		b.host.current.Load().door.recheck()
	}
}

// Close closes the connections and stops the embedded server.
func (b *Broker) Close() {
	b.Games.Close()
	b.Stream.Close()
	if b.host != nil {
		b.host.stop()
	}
}
