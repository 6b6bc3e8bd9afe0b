package ledger

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

const (
	sweepEvery = time.Second
	// longestSweep is the most time between two sweeps that counts as served. A
	// process that took longer was frozen or suspended.
	longestSweep = 3 * sweepEvery
	// saveUptimeEvery is the most served time that a crash can take off an idle ledger's count.
	saveUptimeEvery = 15 * time.Second
)

// loadUptime returns the uptime as the last writer left it. Where that is lost,
// no time so far counts as served.
func (s *sequencer) loadUptime(ctx context.Context) (*uptimes, error) {
	saved, err := s.shared.Uptime.Get(ctx)
	if err != nil {
		return nil, err
	}
	u := new(uptimes)
	if saved != nil && json.Unmarshal(saved, u) != nil {
		u = new(uptimes)
	}
	u.advance(max(s.fill.T, s.time.now()), 0, false)
	return u, nil
}

// closeSilentGames ends the games whose ttl has run out.
func (s *sequencer) closeSilentGames(ctx context.Context, u *uptimes) {
	clock, failure := s.config.Clock, s.trouble("saving the ledger's uptime")
	swept := clock.Elapsed()
	saved := swept
	for await(ctx, clock.After(sweepEvery)) {
		now := clock.Elapsed()
		served, serving := min(now-swept, longestSweep), s.Ready() == nil
		if swept = now; !serving {
			served = 0
		}
		t := s.time.now()
		_, noRound := s.time.roundFor(t)
		u.advance(t, served.Milliseconds(), noRound == nil)
		if !serving {
			continue
		}
		if now-saved >= saveUptimeEvery {
			text, _ := json.Marshal(u) // integers alone cannot fail
			failure.note(ctx, s.shared.Uptime.Put(ctx, text))
			saved = now
		}
		s.closeGames(events.EndExpired, func(g *openGame) bool { return u.silent(g, s.frozen(g)) })
	}
}

// frozen reports whether g was open when the stream was restored from a copy.
// Rolls that were shown may be missing from that copy, so nobody plays on.
func (s *sequencer) frozen(g *openGame) bool { return g.ID() < s.stream.Restored() }

// revealFrozenGames ends the frozen games whose seeds the ledger holds.
func (s *sequencer) revealFrozenGames() {
	s.closeGames(events.EndAbort, func(g *openGame) bool {
		return s.frozen(g) && g.Seal().Custody == events.CustodyLedger
	})
}

// closeGames reveals each open game that is due, with its result or else with
// end. One whose seed the ledger does not hold lapses.
func (s *sequencer) closeGames(end events.End, due func(*openGame) bool) {
	type silent struct {
		*openGame
		last game.Link
	}
	var games []silent
	s.mu.RLock()
	for _, g := range s.games.all {
		if due(g) {
			games = append(games, silent{g, g.Last()})
		}
	}
	s.mu.RUnlock()
	if len(games) == 0 {
		return
	}
	s.queue.do(ownLane, len(games), func(k int) {
		g := games[k]
		early := end == events.EndExpired && s.fill.T-g.last.T < g.Seal().TTL*1000 // the clock went back
		if s.games.all[g.ID()] != nil && g.Last() == g.last && !early {
			s.mustAccept(s.close(g.openGame, end))
		}
	})
}

func (s *sequencer) close(g *openGame, end events.End) *events.Refusal {
	if g.Seal().Custody == events.CustodyServer {
		return s.advance(g, g.Step(events.KindLapse, s.fill.Stamp), nil)
	}
	reveal := events.Command{Kind: events.KindReveal, Game: g.ID()}
	if _, decided := g.Result(); !decided {
		reveal.End = end
	}
	e, refusal := g.Complete(&reveal, &s.fill)
	if refusal != nil {
		return refusal
	}
	return s.advance(g, e, nil)
}
