package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// Roll logs the game's next roll. In an anchored draw it first waits for the
// drand round, so send the devices their entries before calling it: they check
// that they learn of the round before it is out.
func (g *Game) Roll(ctx context.Context) (*events.Entry, error) {
	if err := g.begin(ctx); err != nil {
		return nil, err
	}
	defer g.end()
	return g.roll(ctx, g.history.game.N(), events.Opt[events.Seat]{})
}

// roll logs roll n. If a seat asks for it, it must not be the other seat's, which
// would lose its chance to double. Only a Game that has caught up knows whose it is.
func (g *Game) roll(ctx context.Context, n int, asker events.Opt[events.Seat]) (*events.Entry, error) {
	state := g.history.game
	ready := func() bool {
		next := state.Next()
		return n == state.N() && (next == events.KindRoll || next == events.KindAnchor)
	}
	if n >= state.N() && !ready() {
		if err := g.fetch(ctx, g.client.page); err != nil {
			return nil, err
		}
	}
	if turn := state.OnTurn(); n == state.N() && asker.Set && turn.Set && turn != asker {
		return nil, events.Refusef(events.CodeForbidden, "game %d: roll %d is seat %d's to ask for", g.id, n, turn.V)
	}
	var anchor []byte
	if round := state.PendingRound(); round != 0 && ready() {
		signature, err := g.awaitRound(ctx, round)
		if err != nil && !errors.Is(err, errNoAnchor) {
			return nil, err
		}
		anchor = dice.Anchor(signature)
	}
	switch {
	case n >= 1 && n < state.N():
		return g.history.rollNumber(n), nil
	case state.Status() == game.Revealed:
		return nil, events.Refusef(events.CodeOrphan, "game %d: it is revealed, and takes no roll", g.id)
	case !ready(): // refused here, so that no seed leaves before its draw is complete
		return nil, events.Refusef(events.CodeOrder, "game %d: expected %s, not roll %d", g.id, state.Awaits(), n)
	}
	command := events.Command{Kind: events.KindRoll, N: n}
	if g.holdsSeeds() {
		g.addDice(&command, anchor)
	}
	return g.log(ctx, &command)
}

var errNoAnchor = errors.New("the game ended before its anchor")

// awaitRound returns once the ledger has a round. An array waits for its slowest
// command, so a roll joins none before that.
func (g *Game) awaitRound(ctx context.Context, round int64) (events.BeaconSignature, error) {
	late := fmt.Errorf("%w for %v: game %d waits for drand round %d", ErrUnanswered, g.client.patience, g.id, round)
	ctx, cancel := context.WithDeadlineCause(ctx, time.Now().Add(g.client.patience), late)
	defer cancel()
	signature, err := g.client.rounds.await(ctx, round, func() (signature events.BeaconSignature, err error) {
		if err := g.fetchUntil(ctx, func() bool { return g.history.game.PendingRound() != round }); err != nil {
			return signature, err
		}
		for _, e := range slices.Backward(g.history.entries) {
			if e.Kind == events.KindAnchor && e.Round == round {
				return e.Signature, nil
			}
		}
		return signature, errNoAnchor
	})
	if err != nil && errors.Is(context.Cause(ctx), late) {
		err = late
	}
	return signature, err
}

func (g *Game) holdsSeeds() bool { return g.seal.Custody == events.CustodyServer }

func (g *Game) seed(n int) events.Seed {
	return g.client.secret.Seed(g.client.genesis.Hash, g.seal.Server, g.seal.Match, g.seal.Number, n)
}

// addDice completes a roll in server custody. The anchor is the draw's, if the history still lacks it.
func (g *Game) addDice(roll *events.Command, anchor []byte) {
	draw := g.history.game.Draw()
	if draw.Anchor == nil {
		draw.Anchor = anchor
	}
	if g.history.game.PerRoll() {
		seed := g.seed(roll.N)
		roll.Dice, roll.Seed, roll.Next = new(draw.Roll(seed, roll.N)), &seed, new(dice.Commit(g.seed(roll.N+1)))
		return
	}
	if g.cup == nil {
		g.cup = new(draw.Cup(g.seed(1)))
	}
	roll.Dice = new(g.cup.Roll(roll.N))
}

// addLastSeed completes a reveal in server custody. It tries the reveal here
// first: one that the ledger refused would have shown it the seed of a game that goes on.
func (g *Game) addLastSeed(ctx context.Context, reveal *events.Command) error {
	if g.unsure {
		if err := g.fetch(ctx, g.client.page); err != nil {
			return err
		}
		g.unsure = false
	}
	trial := g.history.game.Bookmark() // it checks no dice: wrong ones are no reason to withhold the seed
	n := 1
	if trial.PerRoll() {
		n = trial.N()
	}
	reveal.Seed = new(g.seed(n))
	if trial.Status() == game.Revealed {
		return nil
	}
	last := trial.Last()
	e, refusal := trial.Complete(reveal, &game.Fill{Stamp: events.Stamp{I: last.I + 1, T: max(last.T, time.Now().UnixMilli())}})
	if refusal != nil {
		return refusal
	}
	if _, err := e.Spell(nil); err != nil {
		return events.Refusef(events.CodeInvalid, "game %d: %v", g.id, err)
	}
	if fault := trial.Apply(e, game.Trusting{}); fault != nil {
		return fault.Refusal()
	}
	return nil
}
