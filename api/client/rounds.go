package client

import (
	"context"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/rollbook/rollbook/events"
)

// roundsKept is the number of recent rounds that are remembered.
const roundsKept = 256

// rounds lets all games that wait for one drand round share one request. One of
// them, the scout, waits at the ledger for its anchor, and the rest wait for it.
type rounds struct {
	mu     sync.Mutex
	scouts map[int64]chan struct{} // closed when the scout is back
	out    *simplelru.LRU[int64, events.BeaconSignature]
}

func newRounds() *rounds {
	out, _ := simplelru.NewLRU[int64, events.BeaconSignature](roundsKept, nil) // fails only for a size below 1
	return &rounds{scouts: map[int64]chan struct{}{}, out: out}
}

// await returns a round's signature once the ledger has it. If a scout fails,
// only its own call does, and another takes its place.
func (r *rounds) await(ctx context.Context, round int64, scout func() (events.BeaconSignature, error)) (events.BeaconSignature, error) {
	for {
		r.mu.Lock()
		signature, out := r.out.Get(round)
		back, scouted := r.scouts[round]
		if !out && !scouted {
			r.scouts[round] = make(chan struct{})
		}
		r.mu.Unlock()

		switch {
		case out:
			return signature, nil
		case !scouted:
			signature, err := scout()
			r.report(round, signature, err == nil)
			return signature, err
		}
		select {
		case <-back:
		case <-ctx.Done():
			return signature, ctx.Err()
		}
	}
}

func (r *rounds) report(round int64, signature events.BeaconSignature, out bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if out {
		r.out.Add(round, signature)
	}
	close(r.scouts[round])
	delete(r.scouts, round)
}
