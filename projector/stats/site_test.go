package stats_test

import (
	"encoding/binary"
	"math/rand/v2"
	"strconv"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/projector/stats"
)

// A site plays seeded games on the real state machine, with real draws. It
// neither spells nor hashes their entries, which keeps a million rolls cheap.
//
// Its players choose moves at random, and are bad losers: they resign, drop,
// walk away or are cut off, above all after a bad roll.
type site struct {
	random  *rand.Rand
	rules   events.Rules
	schemes []events.Scheme
	players int

	load func(t *table, e *events.Entry) // may change a roll
	stop func(t *table) bool             // may abort a game in place of its next roll
}

func newSite(seed uint64) *site {
	return &site{random: rand.New(rand.NewPCG(seed, 7)), rules: events.RulesBackgammon, schemes: events.Schemes, players: 20}
}

type table struct {
	*site
	verify.Game
	observer stats.Observer
	secret   events.Seed
	entries  int64
	rolls    int
	last     events.Dice
}

// report plays games until they have so many rolls, and answers each query.
func (s *site) report(rolls int, queries ...stats.Query) (reports []*stats.Report) {
	var collectors []*stats.Collector
	for _, q := range queries {
		collectors = append(collectors, stats.NewCollector(q))
	}
	for k := 0; rolls > 0; k++ {
		t := s.play(k)
		rolls -= t.rolls
		for _, c := range collectors {
			c.Add(stats.LabelsOf(t.Seal), t.observer.Tally())
		}
	}
	for _, c := range collectors {
		reports = append(reports, c.Report())
	}
	return reports
}

// play plays game k. The house sits in every second game, and every human has paid or not.
func (s *site) play(k int) *table {
	t := &table{site: s, Game: verify.Game{ID: int64(k)}}
	binary.BigEndian.PutUint64(t.secret[:], s.random.Uint64())
	first := s.random.IntN(s.players)
	c := events.Command{Match: "m", Number: 1, Scheme: s.schemes[k%len(s.schemes)], Rules: s.rules, Tags: new([2][]string)}
	var players [2]string
	for seat, player := range []int{first, (first + 1 + s.random.IntN(s.players-1)) % s.players} {
		players[seat], c.Tags[seat] = "p"+strconv.Itoa(player), []string{[]string{"paid", "unpaid"}[player%2]}
	}
	if k%2 == 0 {
		c.House = new(events.Seat(s.random.IntN(2)))
		players[*c.House], c.Tags[*c.House] = "bot", nil
	}
	seal := game.CompleteSeal(&c, "club", players, t.fill())
	t.Seal = seal.Seal
	t.State, _ = game.Open(seal, &events.Chain{Genesis: 1, Period: 1})
	t.observer.Observe(seal, &t.Game)
	for e := t.next(); e != nil; e = t.next() {
		t.Fault = t.State.Apply(e, game.Trusting{})
		if t.Fault != nil && t.Fault.Code != events.CodeDice {
			panic(t.Fault)
		}
		if t.observer.Observe(e, &t.Game); e.Kind == events.KindReveal {
			break
		}
	}
	return t
}

// fill names round 1, which is due at 1,000 ms. Only anchors are dated then, which the state machine allows.
func (t *table) fill() *game.Fill {
	t.entries++
	return &game.Fill{Stamp: events.Stamp{I: t.entries}, Round: 1, Deal: t.deal}
}

func (t *table) deal(at events.Stamp) events.Seed {
	seed := t.secret
	binary.BigEndian.PutUint64(seed[8:], uint64(at.I))
	return seed
}

// peek returns the next roll, as the holder of the seed can.
func (t *table) peek() events.Dice {
	_, carrier := t.State.Commitment()
	return new(t.State.Draw()).Roll(t.deal(carrier), t.State.N())
}

func (t *table) housesTurn() bool { return t.Seal.House.Set && t.State.OnTurn() == t.Seal.House }

func (t *table) once(in int) bool { return t.random.IntN(in) == 0 }

// next returns the game's next entry, or nil if it is left open.
func (t *table) next() *events.Entry {
	g := t.State
	c := events.Command{Kind: g.Next(), N: g.N()}
	upset := t.last == events.Dice{2, 1} && t.once(20) || t.once(1000)
	switch {
	case c.Kind == events.KindReveal:
	case upset && t.once(4):
		return nil
	case upset && t.once(2), c.Kind == events.KindRoll && t.stop != nil && t.stop(t):
		c = events.Command{Kind: events.KindReveal, End: events.EndAbort}
	case upset, t.rules == events.RulesDice && g.N() > 50:
		c = events.Command{Kind: events.KindReveal, End: events.EndResign, Winner: new(events.Seat), Points: new(1)}
	case g.MayDouble() && t.last.Double() && t.once(20):
		c.Kind, c.Seat, c.Action = events.KindCube, new(g.OnTurn().V), events.ActionDouble
	case c.Kind == events.KindCube:
		c.Seat, c.Action = new(g.OnTurn().V.Other()), []events.Action{events.ActionTake, events.ActionDrop}[t.random.IntN(2)]
	case c.Kind == events.KindContribution:
		if c.Seat, c.Value = new(events.Seat), make([]byte, 16); !g.Contributes(0) {
			*c.Seat = 1
		}
	case c.Kind == events.KindAnchor:
		e := g.Step(events.KindAnchor, events.Stamp{T: 1000})
		e.N, e.Round = g.N(), 1
		return e
	case c.Kind == events.KindMove:
		turn, _ := g.MoveDue()
		c.N, c.Play = turn.N, new(events.Move)
		if plays := new(g.Board()).Plays(turn.Seat, turn.Dice); len(plays) > 0 {
			c.Play.Pairs = plays[t.random.IntN(len(plays))]
		}
	}
	e, refusal := g.Complete(&c, t.fill())
	if refusal != nil {
		panic(refusal)
	}
	if e.Kind == events.KindRoll {
		if t.load != nil {
			t.load(t, e)
		}
		t.rolls, t.last = t.rolls+1, e.Dice
	}
	return e
}

func (t *table) fairDice() events.Dice {
	return events.Dice{int8(1 + t.random.IntN(6)), int8(1 + t.random.IntN(6))}
}
