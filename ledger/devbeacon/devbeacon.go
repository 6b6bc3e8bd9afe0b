// Package devbeacon is a drand chain of one member, for development and tests.
// Its signatures are real and it never serves a round early, but whoever runs it
// knows every round in advance. So no verifier trusts it unless told to.
package devbeacon

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

// ID is the id of every development chain. Its hash covers the id, so one
// cannot pass for a real chain.
const ID = "rollbook-dev"

// A Beacon is a development chain. It is safe for concurrent use.
type Beacon struct {
	chain  events.Chain
	signer beacon.Signer
	now    func() time.Time
}

// New returns the chain of a key, with round 1 due at genesis, rounded down to
// a second. A nil clock is the system's.
func New(key [32]byte, genesis time.Time, period time.Duration, now func() time.Time) (*Beacon, error) {
	if period < time.Second || period > time.Hour || period%time.Second != 0 {
		return nil, fmt.Errorf("a beacon's period is a whole number of seconds from 1s to 1h, not %v", period)
	}
	if now == nil {
		now = time.Now
	}
	// Hashing makes any key a good one, even one of zeros.
	b := &Beacon{signer: beacon.NewSigner(sha256.Sum256(key[:])), now: now}
	b.chain = events.Chain{Key: b.signer.Key(), Genesis: genesis.Unix(), Period: int64(period / time.Second), ID: ID}
	b.chain.Group = sha256.Sum256(b.chain.Key[:])
	b.chain.Hash = beacon.Hash(&b.chain)
	return b, nil
}

// Chain returns what a genesis entry says of this beacon.
func (b *Beacon) Chain() events.Chain { return b.chain }

// Beacon returns a round that is due, or the newest for round 0.
// For any other it fails with [beacon.ErrNotYet].
func (b *Beacon) Beacon(_ context.Context, round int64) (beacon.Beacon, error) {
	due := b.due()
	if round == 0 {
		round = due
	}
	if round < 1 || round > due {
		return beacon.Beacon{}, fmt.Errorf("round %d: %w", round, beacon.ErrNotYet)
	}
	return b.Sign(round), nil
}

// Sign returns any round, due or not, for logs that are made ahead of the clock.
func (b *Beacon) Sign(round int64) beacon.Beacon { return b.signer.Sign(round) }

func (b *Beacon) due() int64 { return b.chain.RoundAt(b.now().UnixMilli()) }
