package verify

import (
	"crypto/ed25519"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// checks answers the state machine's slow questions from results that were worked
// out ahead. They were only a guess at what it would ask: any other question is
// worked out on the spot, so a wrong guess costs time and never changes a verdict.
type checks struct {
	*Judge
	signatures map[dice.Signed]bool
}

// Checks returns the slow checks for going on, entry by entry, with the state of
// a game that j has judged. They share its memory of beacons.
func (j *Judge) Checks() game.Checks { return &checks{Judge: j} }

func (c *checks) Beacon(round int64, signature events.BeaconSignature) bool {
	b := beacon.Beacon{Round: round, Signature: signature}
	valid, known := c.beacons.Get(b)
	if !known {
		valid = c.verifier.Verify(b)
		c.beacons.Add(b, valid)
	}
	return valid
}

func (c *checks) Signature(s dice.Signed) bool {
	if valid, known := c.signatures[s]; known {
		return valid
	}
	return s.Verify()
}

// slow holds, in order, those entries of a batch that some work is done for ahead.
type slow struct{ seals, contributions, anchors, witnesses []*events.Entry }

func pickSlow(entries []*events.Entry) (s slow) {
	for _, e := range entries {
		switch e.Kind {
		case events.KindSeal:
			s.seals = append(s.seals, e)
		case events.KindContribution:
			s.contributions = append(s.contributions, e)
		case events.KindAnchor:
			s.anchors = append(s.anchors, e)
		case events.KindWitness:
			s.witnesses = append(s.witnesses, e)
		}
	}
	return s
}

// runAhead checks the beacons and signatures of a batch, on all cores. Its games
// are sealed in it, or are in open.
func (j *Judge) runAhead(entries slow, open map[int64]*Game) *checks {
	j.checkBeacons(entries.anchors)
	claims := guessClaims(entries, open)
	valid := make([]bool, len(claims))
	inParallel(len(claims), func(i int) { valid[i] = claims[i].Verify() })
	c := &checks{j, make(map[dice.Signed]bool, len(claims))}
	for i, claim := range claims {
		c.signatures[claim] = valid[i]
	}
	return c
}

// checkBeacons checks in one batch the beacons that are new, each once however
// many games share it.
func (j *Judge) checkBeacons(anchors []*events.Entry) {
	var batch []beacon.Beacon
	seen := map[beacon.Beacon]bool{}
	for _, e := range anchors {
		b := beacon.Beacon{Round: e.Round, Signature: e.Signature}
		if seen[b] {
			continue
		}
		seen[b] = true
		if _, known := j.beacons.Get(b); !known {
			batch = append(batch, b)
		}
	}
	if len(batch) == 0 {
		return
	}
	for i, valid := range j.verifier.VerifyAll(batch) {
		j.beacons.Add(batch[i], valid)
	}
}

// A signing is what tells the message of a game's next signature. A draw's two
// contributions follow each other, and both sign the last of the first.
type signing struct {
	keys  [2]events.Hex
	after events.Hash // a contribution that has this as its last…
	state events.Hash // …signs this, and any other signs its own last
}

func hasKey(s *events.Seal) bool { return len(s.Keys[0])+len(s.Keys[1]) > 0 }

// guessClaims returns the signatures that the state machine will ask about.
func guessClaims(entries slow, open map[int64]*Game) (claims []dice.Signed) {
	games := map[int64]*signing{}
	for _, e := range entries.seals {
		if hasKey(e.Seal) {
			games[e.I] = &signing{keys: e.Seal.Keys}
		}
	}
	for _, e := range entries.contributions {
		s := games[e.Game]
		if s == nil {
			g := open[e.Game]
			if g == nil || g.Fault != nil || !hasKey(g.Seal) {
				continue
			}
			s = &signing{g.Seal.Keys, g.State.Last().Hash, g.State.State()}
			games[e.Game] = s
		}
		if e.Last != s.after {
			s.state = e.Last
		}
		s.after = e.Hash
		if key := s.keys[e.Seat.V]; len(key) > 0 && e.Sig != nil {
			claims = append(claims, dice.Signed{
				Key: [ed25519.PublicKeySize]byte(key), State: s.state, Seat: e.Seat.V,
				Value: string(e.Value), Sig: [ed25519.SignatureSize]byte(e.Sig),
			})
		}
	}
	return claims
}

// inParallel calls do for 0 to n-1, on all cores.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	workers.Wait()
}
