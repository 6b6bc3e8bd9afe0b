package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

const (
	beaconTimeout = 5 * time.Second
	// slowestPoll is the longest pause between two tries for a round that is late.
	slowestPoll = time.Second
)

// fetchBeacon returns a verified beacon of a round, or the newest for round 0.
func (l *Ledger) fetchBeacon(ctx context.Context, round int64) (beacon.Beacon, error) {
	ctx, cancel := context.WithTimeout(ctx, beaconTimeout)
	defer cancel()
	b, err := l.config.Beacons.Beacon(ctx, round)
	switch {
	case err != nil:
		return b, err
	case round != 0 && b.Round != round:
		return b, fmt.Errorf("asked for round %d, and got round %d", round, b.Round)
	case b.Round == 0 || b != l.newestBeacon.get() && !l.verifier.Verify(b):
		return b, fmt.Errorf("the beacon of round %d is not the chain's", b.Round)
	}
	return b, nil
}

// watchBeacons keeps the newest beacon, and with it the time. It closes tried after its first try.
func (l *Ledger) watchBeacons(ctx context.Context, tried chan<- struct{}) {
	period := time.Duration(l.chain.Period) * time.Second
	failure := l.trouble("fetching drand beacons")
	for {
		b, err := l.fetchBeacon(ctx, 0)
		failure.note(ctx, err)
		if err == nil && b.Round > l.newestBeacon.get().Round {
			l.time.saw(b.Round)
			l.newestBeacon.set(b)
		}
		if tried != nil {
			close(tried)
			tried = nil
		}
		pause := min(l.time.untilNextRound()+time.Millisecond, period)
		if pause <= 0 {
			pause = min(max(-pause/2, period/20), slowestPoll)
		}
		if !await(ctx, l.config.Clock.After(pause)) {
			return
		}
	}
}

// anchorGames logs each named round's beacon once it is out, and no other in its place.
func (s *sequencer) anchorGames(ctx context.Context) {
	failure := s.trouble("fetching a named round")
	for {
		newest, replaced := s.newestBeacon.watch()
		waiting := s.waitingFor(newest.Round)
		for _, round := range slices.Sorted(maps.Keys(waiting)) {
			b, err := newest, error(nil)
			if round != newest.Round {
				b, err = s.fetchBeacon(ctx, round)
			}
			if failure.note(ctx, err); err == nil {
				games := waiting[round]
				s.queue.do(ownLane, len(games), func(k int) { s.anchor(games[k], b) })
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-replaced:
		case <-s.config.Clock.After(slowestPoll):
		}
	}
}

// waitingFor returns the games that wait for each round up to newest.
func (s *sequencer) waitingFor(newest int64) map[int64][]*openGame {
	s.mu.RLock()
	defer s.mu.RUnlock()
	waiting := map[int64][]*openGame{}
	for _, g := range s.games.unanchored {
		if round := g.PendingRound(); round <= newest && !s.frozen(g) {
			waiting[round] = append(waiting[round], g)
		}
	}
	return waiting
}

func (s *sequencer) anchor(g *openGame, b beacon.Beacon) {
	if g.PendingRound() != b.Round {
		return // it was revealed meanwhile
	}
	e := g.Step(events.KindAnchor, s.fill.Stamp)
	e.N, e.Round, e.Signature = g.N(), b.Round, b.Signature
	s.mustAccept(s.advance(g, e, &checked{beacon: b}))
}
