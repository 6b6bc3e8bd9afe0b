package api

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/broker"
)

// queueGroup lets any one process of a cluster take each request.
const queueGroup = "rollbook"

var readJob = job{"read", (*API).readPath}

// A NATS is the API's front end in the game servers' account.
type NATS struct {
	api    *API
	broker *broker.Broker

	subscriptions []*nats.Subscription
	listening     sync.WaitGroup // until no request can start
	working       sync.WaitGroup
	feeding       sync.WaitGroup
	stopFeeds     context.CancelFunc
}

// ServeNATS takes requests and publishes the feeds, until [NATS.Close].
// Requests that still wait when ctx ends are refused as unavailable.
func (a *API) ServeNATS(ctx context.Context, b *broker.Broker) (*NATS, error) {
	feeds, stopFeeds := context.WithCancel(ctx)
	n := &NATS{api: a, broker: b, stopFeeds: stopFeeds}
	for _, j := range []*job{&commandsJob, &pseudonymJob, &readJob} {
		prefix := "rollbook." + j.name + "."
		s, err := b.Games.QueueSubscribe(prefix+"*", queueGroup, func(m *nats.Msg) { n.take(ctx, j, m.Subject[len(prefix):], m) })
		if err != nil {
			n.Close()
			return nil, err
		}
		n.listening.Add(1)
		s.SetClosedHandler(func(string) { n.listening.Done() })
		n.subscriptions = append(n.subscriptions, s)
	}
	if err := b.Games.Flush(); err != nil {
		n.Close()
		return nil, err
	}
	p := &publisher{api: a, broker: b, next: a.config.Archive.Size(), subjects: map[int64]string{}}
	n.feeding.Go(func() { p.run(feeds) })
	return n, nil
}

// Close takes no more requests, answers those in progress, and brings the feeds up to date.
func (n *NATS) Close() {
	for _, s := range n.subscriptions {
		// Draining needs the server, and is a courtesy: a request that is lost is sent again.
		if !n.broker.Games.IsConnected() || s.Drain() != nil {
			_ = s.Unsubscribe()
		}
	}
	n.listening.Wait()
	n.working.Wait()
	n.stopFeeds()
	n.feeding.Wait()
	_ = n.broker.Games.FlushTimeout(time.Second)
}

// take starts on a request. It runs for all servers' requests in turn, and so never waits.
func (n *NATS) take(ctx context.Context, j *job, name string, m *nats.Msg) {
	a, start := n.api, time.Now()
	// NATS does not check a reply subject, which could lead into a feed or another's commands.
	if !strings.HasPrefix(m.Reply, "_INBOX."+name+".") {
		a.metrics.strays.Inc()
		a.metrics.complain.Do(func() {
			a.config.Log.Warn("dropped a NATS request: its client must set the inbox prefix _INBOX.<server>", "subject", m.Subject)
		})
		return
	}
	respond := func(out []byte, refusal *events.Refusal) {
		if most := n.broker.Games.MaxPayload(); refusal == nil && int64(len(out)) > most {
			refusal = events.Refusef(events.CodeTooLarge, "the answer has %d bytes, and this NATS carries %d: "+
				"use HTTP, or ask for less at once; commands were taken, and sending them again returns their entries", len(out), most)
		}
		if refusal != nil {
			out = spellProblem(refusal)
		}
		a.metrics.called(overNATS, j, start, refusal)
		_ = m.Respond(out) // a client that gets no answer asks again
	}
	server, ok := a.config.Roster.Named(name)
	if !ok {
		respond(nil, events.Refusef(events.CodeUnauthorized, "%.70q is no server's name, or its tokens are revoked", name))
		return
	}
	if len(m.Data) > MaxBody {
		respond(nil, tooLarge())
		return
	}
	c := a.newCall(server)
	c.body = m.Data
	if refusal := c.grow(requestCost + len(m.Data)); refusal != nil {
		respond(nil, refusal)
		return
	}
	n.working.Go(func() {
		defer c.release()
		respond(j.do(a, ctx, c))
	})
}

// readPath answers as GET does for the path in a call's body, refusals included.
func (a *API) readPath(ctx context.Context, c *call) ([]byte, *events.Refusal) {
	path := string(bytes.TrimSpace(c.body))
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, path, http.NoBody)
	if err != nil || len(path) > maxHeader || !strings.HasPrefix(path, "/v1/") {
		return nil, events.Refusef(events.CodeInvalid, "expected a path under /v1/, such as /v1/games/7?after=9&wait=15s")
	}
	if _, pattern := a.mux.Handler(r); strings.HasSuffix(pattern, "/events") {
		return nil, events.Refusef(events.CodeInvalid, "on NATS the feeds are the subjects rollbook.log and rollbook.games.<server>.<id>")
	}
	out := &buffer{header: http.Header{}}
	reply := &reply{ResponseWriter: out, request: r}
	a.mux.ServeHTTP(reply, r)
	if reply.finish(); reply.status/100 == 3 {
		return nil, events.Refusef(events.CodeInvalid, "expected a path with no empty parts and no dots for parts")
	}
	return out.Bytes(), c.grow(copies * out.Len())
}

// A buffer takes the body of an HTTP answer.
type buffer struct {
	bytes.Buffer
	header http.Header
}

func (b *buffer) Header() http.Header { return b.header }
func (b *buffer) WriteHeader(int)     {}
