package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollbook/rollbook/events/beacon"
)

// A query is one call of [Client.Beacon]. It has at most one request open at
// each relay, so no answer ever blocks. The local clock may be wrong: it only
// sets how long a query waits, never whom it asks or what it believes.
type query struct {
	*Client
	round    int64
	answers  chan answer
	failures failures
}

type answer struct {
	relay  int
	beacon beacon.Beacon
	err    error
}

func (q *query) ask(ctx context.Context, relay int) {
	go func() {
		b, err := q.get(ctx, q.relays[relay], q.round)
		if err != nil {
			err = fmt.Errorf("%v: %w", q.relays[relay], err)
		}
		q.answers <- answer{relay, b, err}
	}()
}

// named asks one relay after another, going on when one fails or is silent for
// a moment. While a silent one keeps the query open, it asks the early ones again.
func (q *query) named(ctx context.Context) (beacon.Beacon, error) {
	first, asked := int(q.preferred.Load()), 0
	askNext := func() bool {
		if asked == len(q.relays) {
			return false
		}
		q.ask(ctx, (first+asked)%len(q.relays))
		asked++
		return true
	}
	askNext()
	var early []int
	ticks := time.NewTicker(hedge)
	defer ticks.Stop()
	for slices.Contains(q.failures, nil) {
		select {
		case a := <-q.answers:
			if a.err == nil {
				q.preferred.Store(int64(a.relay))
				return a.beacon, nil
			}
			q.failures[a.relay] = a.err
			if errors.Is(a.err, ErrNotYet) {
				early = append(early, a.relay)
			}
			if askNext() {
				ticks.Reset(hedge)
			}
		case <-ticks.C:
			if askNext() {
				continue
			}
			if len(early) > 0 && q.round > q.due() {
				return beacon.Beacon{}, q.failed()
			}
			for _, relay := range early {
				q.ask(ctx, relay)
			}
			early = nil
		case <-ctx.Done():
			return beacon.Beacon{}, q.cutShort(ctx)
		}
	}
	return beacon.Beacon{}, q.failed()
}

// newest asks all relays at once. The older the best answer so far, the longer
// it waits for the silent ones.
func (q *query) newest(ctx context.Context) (best beacon.Beacon, err error) {
	for relay := range q.relays {
		q.ask(ctx, relay)
	}
	var enough <-chan time.Time
	for range q.relays {
		select {
		case a := <-q.answers:
			q.failures[a.relay] = a.err
			if a.beacon.Round > best.Round {
				best = a.beacon
				behind := max(q.due()-best.Round, 0)
				enough = time.After(min(hedge*time.Duration(1+5*behind), requestTimeout))
			}
		case <-enough:
			return best, nil
		case <-ctx.Done():
			if best.Round == 0 {
				return best, q.cutShort(ctx)
			}
			return best, nil
		}
	}
	if best.Round == 0 {
		return best, q.failed()
	}
	return best, nil
}

func (q *query) due() int64 { return q.chain.RoundAt(time.Now().UnixMilli()) }

func (q *query) cutShort(ctx context.Context) error {
	q.failures = append(q.failures, ctx.Err())
	return q.failed()
}

func (q *query) failed() error {
	if q.round == 0 {
		return fmt.Errorf("no drand relay gave a beacon: %w", q.failures)
	}
	return fmt.Errorf("no drand relay gave round %d: %w", q.round, q.failures)
}

// failures holds each relay's last error, or nil. Unlike [errors.Join], it
// prints on one line.
type failures []error

func (f failures) Unwrap() []error {
	return slices.DeleteFunc(slices.Clone(f), func(err error) bool { return err == nil })
}

func (f failures) Error() string {
	var texts []string
	for _, err := range f.Unwrap() {
		texts = append(texts, err.Error())
	}
	return strings.Join(texts, "; ")
}
