package pages_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// vary gives a seal any terms that make sense.
func vary(r *rand.Rand, c *events.Command) {
	seat := events.Seat(r.IntN(2))
	switch r.IntN(6) {
	case 0:
		c.First = &seat
	case 1:
		c.Options = []events.Option{oneOf(r, events.OptionJacoby, events.OptionReroll)}
	case 2:
		c.Length, c.Score, c.Options = new(5), &[2]int64{4, 1}, []events.Option{events.OptionCrawford}
	case 3:
		c.House = &seat
	}
}

// spoil changes one field of an entry, within its range. That may break a rule, or none.
// It leaves a move's play alone, whose legality the browser does not judge.
func spoil(r *rand.Rand, e *events.Entry) {
	seat := events.Some(events.Seat(r.IntN(2)))
	changes := []func(){
		func() { e.N = max(1, e.N+oneOf(r, -1, 1)) },
		func() { e.Seat = events.Some(e.Seat.V.Other()) },
	}
	switch e.Kind {
	case events.KindSeal:
		changes = []func(){
			func() { e.Seal.First = seat },
			func() { e.Seal.Options = []events.Option{oneOf(r, events.Options...)} },
			func() { e.Seal.Variant = "nardy" },
			func() { e.Seal.Players[1] = e.Seal.Players[0] },
		}
	case events.KindContribution:
		changes = append(changes,
			func() { e.Value = e.Value[:1] },
			func() { e.ByServer = !e.ByServer },
			func() { e.Sig = oneOf(r, nil, make(events.Hex, 64)) },
			func() { e.Round = oneOf[int64](r, 0, 1) })
	case events.KindAnchor:
		changes = append(changes, func() { e.Round++ }, func() { e.Signature[r.IntN(48)] ^= 0x20 })
	case events.KindRoll:
		changes = append(changes,
			func() { e.Dice[1] = e.Dice[1]%6 + 1 },
			func() { e.Seat.Set = !e.Seat.Set },
			func() { e.Seed.Set = !e.Seed.Set },
			func() { e.Seed.V[0]++ },
			func() { e.Next.Set = !e.Next.Set })
	case events.KindMove:
		changes = append(changes, func() { e.Kind, e.Action = events.KindCube, oneOf(r, events.Actions...) })
	case events.KindCube:
		changes = append(changes, func() { e.Action = oneOf(r, events.Actions...) })
	case events.KindReveal:
		changes = []func(){
			func() { e.End = oneOf(r, events.Ends...) },
			func() { e.Winner = seat },
			func() { e.Points = r.IntN(4) },
			func() { e.Seed.V[0]++ },
		}
	}
	oneOf(r, changes...)()
}

// sameFault treats order and rules as one, since the protocol lets a verifier give either.
func sameFault(a, b events.Code) bool {
	either := func(c events.Code) bool { return c == events.CodeOrder || c == events.CodeRules }
	return a == b || either(a) && either(b)
}

func TestBrowserAgreesWithGo(t *testing.T) {
	b := openOffline(t)
	r := rand.New(rand.NewPCG(1, 1))
	seen := map[string]int{}
	for _, config := range []logtest.Config{
		{Rules: events.RulesBackgammon, Schemes: []events.Scheme{events.SchemeSealed, events.SchemeLive}},
		{Rules: events.RulesDice, Rolls: 4, Signed: true},
		{Rules: events.RulesDice, Rolls: 4, Witnessed: true},
	} {
		// Each game is spoiled at most once, at an entry of a kind that is drawn for it.
		kinds := map[int64]events.Kind{}
		occurring := []events.Kind{events.KindSeal, events.KindContribution, events.KindAnchor, events.KindRoll, events.KindReveal}
		if config.Rules == events.RulesBackgammon {
			occurring = []events.Kind{events.KindMove, events.KindCube, events.KindReveal}
		}
		config.Games = testenv.Size(12, 200)
		config.Seal = func(_ int, c *events.Command) string {
			if vary(r, c); config.Signed {
				c.House = nil
			}
			return ""
		}
		config.Cheat = func(e *events.Entry) {
			game, _ := e.GameID()
			if e.Kind == events.KindSeal {
				kinds[game] = oneOf(r, occurring...)
			}
			if e.Kind == kinds[game] && r.IntN(4) > 0 {
				delete(kinds, game)
				spoil(r, e)
			}
		}
		s := newSite(t, logtest.Build(t, config), nil)
		b.enter("#record-text", "")
		b.enter("#policy-text", s.Trust.Policy.String())
		b.enter("#chain", s.Genesis.Genesis.Beacon.Hash.String())
		for _, game := range s.Games {
			text := s.get(fmt.Sprintf("/v1/games/%d/record", game)).body
			record, err := verify.ParseRecord([]byte(text))
			testenv.Check(t, err)
			want := verify.Check(record, s.Trust)
			var fault events.Code
			if want.Fault != nil {
				fault = want.Fault.Code
			}
			b.enter("#record-text", text)
			got := b.outcome()
			if got.Verdict != fmt.Sprint(want.Verdict) || got.Precedence != fmt.Sprint(want.Grade) || !sameFault(events.Code(got.Fault), fault) {
				t.Errorf("game %d: the browser has %+v, and Go %v, %v, %v", game, got, want.Verdict, want.Grade, want.Fault)
			}
			seen[fmt.Sprint(got)]++
		}
	}
	if t.Log(seen); len(seen) < 6 {
		t.Error("the games are too much alike to show agreement")
	}
}
