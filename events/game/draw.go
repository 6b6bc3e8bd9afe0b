package game

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

// A draw is the newest commitment, with what has been mixed into it so far.
type draw struct {
	commitment events.Commitment
	carrier    events.Stamp // of the entry that carries the commitment

	values [2][]byte   // by seat
	state  events.Hash // what its contributions sign, once it has one

	round  int64 // 0 until one is named
	named  int64 // the index of the contribution that named it
	anchor []byte

	awaited  [2]bool // by seat
	byServer bool    // some value is the server's
	unsigned bool    // some value has no signature
	rolled   bool
}

func (d *draw) begun() bool       { return d.values[0] != nil || d.values[1] != nil }
func (d *draw) contributed() bool { return d.awaited == [2]bool{} }
func (d *draw) unanchored() bool  { return d.round != 0 && d.anchor == nil }
func (d *draw) complete() bool    { return d.contributed() && !d.unanchored() }

// beginDraw needs the turn to be that of the draw's first roll.
func (g *Game) beginDraw(commitment events.Commitment, carrier events.Stamp) {
	awaited := [2]bool{true, true}
	switch house := g.seal.House; {
	case house.Set:
		awaited[house.V] = false // so the other seat contributes to the house's rolls too
	case g.scheme.perRoll && g.turn.Set:
		awaited[g.turn.V.Other()] = false
	}
	g.draw = draw{commitment: commitment, carrier: carrier, awaited: awaited}
}

// drawing reports whether roll n's draw may go on: no move or answer is due first.
func (g *Game) drawing(n int) bool { return n == g.n && !g.due.Set && !g.doubled }

// namesRound reports whether a contribution completes an anchored draw.
func (g *Game) namesRound(e *events.Entry) bool {
	return !g.draw.awaited[e.Seat.V.Other()] && (g.scheme.anchored || g.draw.byServer || e.ByServer)
}

func (g *Game) contribute(e *events.Entry, checks Checks) *events.Fault {
	seat := e.Seat.V
	switch names := g.namesRound(e); {
	case g.seal.House == e.Seat:
		return g.fault(events.CodeOrder, e, "seat %d is the house, which never contributes", seat)
	case !g.drawing(e.N) || !g.draw.awaited[seat]:
		return g.outOfOrder(e)
	case len(e.Value) < g.scheme.leastValue:
		return g.fault(events.CodeOrder, e, "a value in %s has at least %d bytes, not %d", g.seal.Scheme, g.scheme.leastValue, len(e.Value))
	case names && e.Round == 0:
		return g.fault(events.CodeOrder, e, "this contribution completes an anchored draw, but names no round")
	case !names && e.Round != 0:
		return g.fault(events.CodeOrder, e, "this contribution names a round, but does not complete an anchored draw")
	case names && g.chain.Time(e.Round) <= e.T:
		return g.fault(events.CodeRound, e, "round %d must lie in the future, but was due %d ms before it was named", e.Round, e.T-g.chain.Time(e.Round))
	}
	if fault := g.checkSignature(e, checks); fault != nil {
		return fault
	}
	d := &g.draw
	d.state = g.State()
	d.awaited[seat], d.values[seat] = false, e.Value
	d.byServer = d.byServer || e.ByServer
	d.unsigned = d.unsigned || e.Sig == nil
	if e.Round != 0 {
		d.round, d.named = e.Round, e.I
	}
	return nil
}

func (g *Game) checkSignature(e *events.Entry, checks Checks) *events.Fault {
	seat := e.Seat.V
	signs := len(g.seal.Keys[seat]) > 0 && !e.ByServer
	switch {
	case signs && e.Sig == nil:
		return g.fault(events.CodeSignature, e, "seat %d has a key, so its contribution needs a sig", seat)
	case !signs && e.Sig != nil:
		return g.fault(events.CodeSignature, e, "a contribution has no sig where its seat has no key or the server made the value")
	}
	if claim, ok := g.Claim(seat, e.Value, e.Sig); ok && !checks.Signature(claim) {
		return g.fault(events.CodeSignature, e, "the sig is not seat %d's for this value and the state %v", seat, claim.State)
	}
	return nil
}

// Claim returns what [Checks] will be asked about a contribution that comes
// next. It reports false if the seat has no key or sig is no signature.
func (g *Game) Claim(seat events.Seat, value, sig []byte) (claim dice.Signed, ok bool) {
	if seat != 0 && seat != 1 || len(g.seal.Keys[seat]) == 0 || len(sig) != len(claim.Sig) {
		return claim, false
	}
	return dice.Signed{Key: [32]byte(g.seal.Keys[seat]), State: g.State(), Seat: seat, Value: string(value), Sig: [64]byte(sig)}, true
}

func (g *Game) anchor(e *events.Entry, checks Checks) *events.Fault {
	switch round := g.draw.round; {
	case !g.drawing(e.N) || !g.draw.unanchored():
		return g.outOfOrder(e)
	case e.Round != round:
		return g.fault(events.CodeRound, e, "the anchor is of round %d, but round %d was named", e.Round, round)
	case e.T < g.chain.Time(round):
		return g.fault(events.CodeRound, e, "the anchor is dated %d ms before round %d was due", g.chain.Time(round)-e.T, round)
	case !checks.Beacon(round, e.Signature):
		return g.fault(events.CodeBeacon, e, "the anchor's signature is not the chain's for round %d", round)
	}
	g.draw.anchor = dice.Anchor(e.Signature)
	return nil
}
