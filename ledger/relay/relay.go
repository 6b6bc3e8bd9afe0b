// Package relay fetches verified beacons from drand relays. No relay is trusted:
// one that is stale, slow or forged, or that answers with another round, is
// passed over for the next.
package relay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/drand/drand/v2/common/client"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

// ErrNotYet says that no relay had a round, and that one called it too early.
var ErrNotYet = beacon.ErrNotYet

// hedge is how long a silent relay keeps the next one from being asked.
const hedge = 100 * time.Millisecond

// A Client fetches one chain's beacons. It is safe for concurrent use.
type Client struct {
	chain     events.Chain
	verifier  *beacon.Verifier
	relays    []client.Client
	preferred atomic.Int64 // the relay that last gave a named round
}

// New returns a client of the relays at those URLs. It sends nothing yet.
func New(chain events.Chain, urls []string) (*Client, error) {
	relays := make([]client.Client, len(urls))
	for i, url := range urls {
		var err error
		if relays[i], err = newHTTPRelay(chain, url); err != nil {
			return nil, err
		}
	}
	return Over(chain, relays...)
}

// Over returns a client of any sources, such as those of drand/go-clients.
func Over(chain events.Chain, relays ...client.Client) (*Client, error) {
	if len(relays) == 0 {
		return nil, fmt.Errorf("no relay is known for the drand chain %v; name one with --drand", chain.Hash)
	}
	verifier, err := beacon.NewVerifier(&chain)
	if err != nil {
		return nil, err
	}
	return &Client{chain: chain, verifier: verifier, relays: relays}, nil
}

// Beacon returns the verified beacon of that very round. For round 0 it
// returns the newest that any relay has, which may still be old.
func (c *Client) Beacon(ctx context.Context, round int64) (beacon.Beacon, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	q := &query{Client: c, round: round, answers: make(chan answer, len(c.relays)), failures: make(failures, len(c.relays))}
	switch {
	case round < 0:
		return beacon.Beacon{}, fmt.Errorf("drand has no round %d", round)
	case round == 0:
		return q.newest(ctx)
	default:
		return q.named(ctx)
	}
}

// get asks one relay, and checks its answer.
func (c *Client) get(ctx context.Context, relay client.Client, round int64) (beacon.Beacon, error) {
	result, err := relay.Get(ctx, uint64(round))
	if err != nil {
		return beacon.Beacon{}, err
	}
	b := beacon.Beacon{Round: int64(min(result.GetRound(), math.MaxInt64))}
	if round != 0 && b.Round != round {
		return beacon.Beacon{}, fmt.Errorf("it answered with round %d", b.Round)
	}
	signature := result.GetSignature()
	copy(b.Signature[:], signature)
	if len(signature) != len(b.Signature) || !c.verifier.Verify(b) {
		return beacon.Beacon{}, errors.New("its signature is not the chain's")
	}
	return b, nil
}
