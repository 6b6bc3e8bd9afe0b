package ledger_test

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/internal/testenv"
)

func openingPlay(d events.Dice) events.Play {
	board := backgammon.Start()
	return board.Plays(0, d)[0]
}

// Random commands, legal and not, are thrown at the ledger. Whatever it accepts
// the audit accepts, but for false dice in a sealed game of server custody.
func TestWhatTheLedgerAcceptsTheAuditAccepts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 300)
	w.must(w.start())
	monkeys := make([]*monkey, 48)
	var playing sync.WaitGroup
	for i := range monkeys {
		m := &monkey{world: w, Rand: rand.New(rand.NewPCG(2027, uint64(i))), name: i, seen: map[string]int{}}
		monkeys[i] = m
		playing.Go(func() {
			for range testenv.Size(250, 5000) {
				m.step()
			}
		})
	}
	playing.Wait()

	seen, loaded := map[string]int{}, map[int64]bool{}
	for _, m := range monkeys {
		for what, n := range m.seen {
			seen[what] += n
		}
		for _, game := range m.loaded {
			loaded[game] = true
		}
	}
	report := w.audit()
	for _, finding := range report.Findings {
		if finding.Fault != events.CodeDice || !loaded[finding.Game] {
			t.Errorf("the ledger accepted what the audit does not: %+v", finding)
		}
	}
	if report.Games.Verified == 0 {
		t.Error("no game was verified")
	}
	t.Log(seen, report.Counts)
	for _, what := range []string{"seal", "contribution", "roll", "move", "cube", "reveal",
		"!invalid", "!seal", "!order", "!rules", "!signature", "!commitment", "!dice", "!reuse", "!conflict", "!orphan", "!skipped"} {
		if seen[what] == 0 {
			t.Errorf("no command gave %s", what)
		}
	}
}

// A monkey knows the legal next command of its game, and often spoils it.
type monkey struct {
	*world
	*rand.Rand
	name, sealed int

	game   *game.Game
	sent   []events.Command
	loaded []int64 // games in which it may have logged false dice unseen
	seen   map[string]int
}

func pick[T any](m *monkey, choices ...T) T { return choices[m.IntN(len(choices))] }

var monkeyKeys = [2]ed25519.PrivateKey{ed25519.NewKeyFromSeed(make([]byte, 32)), ed25519.NewKeyFromSeed(append(make([]byte, 31), 1))}

// seed returns the monkey's seed for the draw that follows a number of rolls.
func (m *monkey) seed(number int64, rolls int) events.Seed {
	return events.Seed{byte(m.name), byte(number), byte(number >> 8), byte(rolls), byte(rolls >> 8)}
}

func (m *monkey) step() {
	commands := []events.Command{m.legal()}
	switch m.IntN(10) {
	case 0, 1, 2:
		m.spoil(&commands[0])
	case 3:
		commands = append([]events.Command{pick(m, append(m.sent, commands[0])...)}, commands...)
		if m.IntN(2) == 0 {
			m.spoil(&commands[0])
		}
	}
	ctx, cancel := context.WithTimeout(m.Context(), time.Second)
	defer cancel()
	for i, answer := range m.Submit(ctx, site, commands) {
		if answer.Error != nil {
			m.seen["!"+string(answer.Error.Code)]++
			continue
		}
		m.seen[string(answer.Entry.Kind)]++
		m.sent = append(m.sent[max(len(m.sent)-50, 0):], commands[i])
		if answer.Entry.Kind == events.KindSeal && (m.game == nil || answer.Entry.I > m.game.ID()) {
			m.game, _ = game.Open(answer.Entry, new(m.drand.Chain()))
		}
	}
	m.catchUp()
}

func (m *monkey) catchUp() {
	if m.game == nil {
		return
	}
	entries, err := m.Archive().GameAfter(m.Context(), m.game.ID(), m.game.Last().I)
	if err != nil {
		m.Error(err)
	}
	for _, e := range entries {
		_ = m.game.Apply(e, game.Trusting{}) // the audit is the judge
		if e.Kind == events.KindReveal || e.Kind == events.KindLapse {
			m.game = nil
			return
		}
	}
}

func (m *monkey) legal() events.Command {
	g := m.game
	if g == nil {
		return m.legalSeal()
	}
	seal, turn := g.Seal(), g.OnTurn().V
	c := events.Command{Kind: g.Next(), Game: g.ID(), N: g.N()}
	draw := 0
	if g.PerRoll() {
		draw = g.N() - 1
	}
	seed, theirs := m.seed(seal.Number, draw), seal.Custody == events.CustodyServer
	switch {
	case c.Kind == events.KindReveal || m.IntN(60) == 0:
		c = events.Command{Kind: events.KindReveal, Game: g.ID()}
		if _, decided := g.Result(); !decided {
			c.End, c.Winner, c.Points = events.EndResign, &turn, new(1)
		}
		if theirs {
			c.Seed = &seed
		}
	case g.MayDouble() && m.IntN(8) == 0:
		c.Kind, c.Seat, c.Action = events.KindCube, &turn, events.ActionDouble
	case c.Kind == events.KindCube:
		c.Seat, c.Action = new(turn.Other()), pick(m, events.ActionTake, events.ActionTake, events.ActionDrop, events.ActionBeaver)
	case c.Kind == events.KindMove:
		due, _ := g.MoveDue()
		board := g.Board()
		play := pick(m, append(board.Plays(due.Seat, due.Dice), events.Play{})...)
		c.N, c.Play = due.N, pick(m, &events.Move{Pairs: play}, &events.Move{Text: board.Format(due.Seat, play)})
	case c.Kind == events.KindContribution:
		seat := events.Seat(m.IntN(2))
		if !g.Contributes(seat) {
			seat = seat.Other()
		}
		c.Seat, c.Value = &seat, fmt.Appendf(nil, "%016x", m.Uint64())
		if m.IntN(8) == 0 {
			c.By, c.Value = events.ByServer, nil
		} else if len(seal.Keys[seat]) > 0 {
			c.Sig = dice.Sign(monkeyKeys[seat], g.State(), seat, c.Value)
		}
	default:
		if c.Kind = events.KindRoll; theirs {
			draw := g.Draw()
			if round := g.PendingRound(); round != 0 {
				draw.Anchor = anchorOf(m.drand.Sign(round))
			}
			if c.Dice = new(draw.Roll(seed, c.N)); g.PerRoll() {
				c.Seed, c.Next = &seed, new(dice.Commit(m.seed(seal.Number, c.N)))
			}
		}
	}
	return c
}

func anchorOf(b beacon.Beacon) []byte { return dice.Anchor(b.Signature) }

func (m *monkey) legalSeal() events.Command {
	m.sealed++
	c := events.Command{
		Kind: events.KindSeal, Match: fmt.Sprint("monkey", m.name), Number: int64(m.sealed), Players: &[2]string{"ann", "bob"},
		Scheme: pick(m, events.SchemeSealed, events.SchemeLive, events.SchemeLive, events.SchemeCorrespondence),
		Rules:  pick(m, events.RulesBackgammon, events.RulesBackgammon, events.RulesDice),
		TTL:    new(int64(pick(m, 60, 86400))),
	}
	switch m.IntN(6) {
	case 0:
		c.Length, c.Score, c.Options = new(5), &[2]int64{4, 1}, []events.Option{events.OptionReroll, events.OptionCrawford}
	case 1:
		c.First, c.Options = new(events.Seat(m.IntN(2))), []events.Option{events.OptionJacoby}
	case 2:
		c.House = new(events.Seat(m.IntN(2)))
	case 3:
		c.Keys = &[2]events.Hex{events.Hex(monkeyKeys[0][32:]), pick(m, nil, events.Hex(monkeyKeys[1][32:]))}
	}
	if m.IntN(2) == 0 {
		c.Commitment = new(dice.Commit(m.seed(c.Number, 0)))
	}
	return c
}

// spoil changes one field, of those that the command's kind takes as a rule.
func (m *monkey) spoil(c *events.Command) {
	seat, seed := new(events.Seat(m.IntN(3))), new(m.seed(int64(m.sealed), m.IntN(3)))
	step := func() { c.N += m.IntN(5) - 2 }
	pick(m, append(map[events.Kind][]func(){
		events.KindSeal: {
			func() { c.Number-- }, func() { c.House = seat }, func() { c.First = seat }, func() { c.Length = new(m.IntN(6)) },
			func() { c.Options = []events.Option{pick(m, events.Options...)} }, func() { c.Variant = "nardy" },
			func() { c.Keys = &[2]events.Hex{make([]byte, 32)} }, func() { c.Commitment = new(dice.Commit(m.seed(1, 0))) },
		},
		events.KindContribution: {
			step, func() { c.Seat = seat }, func() { c.Value = make([]byte, m.IntN(70)) }, func() { c.By = events.ByServer },
			func() { c.Sig = pick(m, nil, make([]byte, 64)) },
		},
		events.KindRoll: {
			step, func() { c.Seat = seat }, func() { c.Seed = pick(m, nil, seed) }, func() { c.Next = new(dice.Commit(*seed)) },
			func() { c.Dice = &events.Dice{int8(m.IntN(7)), int8(1 + m.IntN(6))} },
		},
		events.KindMove: {
			step, func() { c.Seat = seat }, func() { c.Play = &events.Move{Pairs: openingPlay(events.Dice{1, int8(1 + m.IntN(6))})} },
			func() { c.Play = &events.Move{Text: pick(m, "24/13", "bar/22", "6/off(2)", "pass it")} },
		},
		events.KindCube: {step, func() { c.Seat = seat }, func() { c.Action = pick(m, events.Actions...) }},
		events.KindReveal: {
			func() { c.End = pick(m, events.Ends...) }, func() { c.Winner = pick(m, nil, seat) },
			func() { c.Points = new(m.IntN(4)) }, func() { c.Seed = seed },
		},
	}[c.Kind], func() {
		*c = events.Command{Kind: events.KindCube, Game: c.Game, N: cmp.Or(c.N, 1), Seat: seat, Action: pick(m, events.Actions...)}
	}, func() {
		*c = events.Command{Kind: events.KindRoll, Game: c.Game, N: cmp.Or(c.N, 1) + m.IntN(2), Dice: c.Dice}
	})...)()
	if g := m.game; c.Dice != nil && g != nil && !g.PerRoll() {
		m.loaded = append(m.loaded, g.ID())
	}
}
