package logtest

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// In milliseconds: how far ahead a named round is, and how soon the witness sees it named.
const (
	lead         = 3000
	witnessDelay = 900
)

// A table is an open game with its players' keys.
type table struct {
	*game.Game
	keys [2]ed25519.PrivateKey
}

type rounds struct {
	named       int64         // the newest round that a contribution has named
	unwitnessed int64         // the time of the oldest naming that the witness has not seen, or 0
	newest      beacon.Beacon // that was signed
}

// step logs one entry: whichever a ledger would have to log, or else any game's next.
func (l *Log) step(sealing bool) error {
	sealing = sealing && len(l.ready)+len(l.waiting) < l.config.AtOnce
	idle := !sealing && len(l.ready) == 0
	switch {
	case l.unwitnessed != 0 && (idle || l.next.T >= l.unwitnessed+witnessDelay):
		return l.witness()
	case len(l.waiting) > 0 && (idle || l.next.T >= l.Genesis.Genesis.Beacon.Time(l.waiting[0].PendingRound())):
		return l.anchor()
	case sealing:
		return l.seal()
	}
	i, last := l.random.IntN(len(l.ready)), len(l.ready)-1
	t := l.ready[i]
	l.ready[i], l.ready = l.ready[last], l.ready[:last]
	command := l.command(t)
	e, refusal := t.Complete(&command, l.fill())
	if refusal != nil {
		return refusal
	}
	return l.apply(t, e)
}

func (l *Log) witness() error {
	c, err := l.sign()
	if err != nil {
		return err
	}
	l.unwitnessed = 0
	return l.write(&events.Entry{Stamp: l.next, Kind: events.KindWitness, Checkpoint: c.Note})
}

func (l *Log) anchor() error {
	t := l.waiting[0]
	l.waiting = l.waiting[1:]
	round := t.PendingRound()
	if l.newest.Round != round {
		l.newest = l.Beacon.Sign(round)
	}
	l.next.T = max(l.next.T, l.Genesis.Genesis.Beacon.Time(round))
	e := t.Step(events.KindAnchor, l.next)
	e.N, e.Round, e.Signature = t.N(), round, l.newest.Signature
	return l.apply(t, e)
}

func (l *Log) fill() *game.Fill {
	round := l.Genesis.Genesis.Beacon.RoundAt(l.next.T+lead) + 1
	if l.config.OwnRounds {
		round = max(round, l.named+1)
	}
	return &game.Fill{Stamp: l.next, Round: round, Deal: l.deal}
}

func (l *Log) deal(at events.Stamp) events.Seed {
	return sha256.Sum256(binary.BigEndian.AppendUint64(l.Genesis.Hash[:], uint64(at.I)))
}

func (l *Log) seal() error {
	k, t := len(l.Games), new(table)
	first := l.random.IntN(len(l.players))
	seated := [2]int{first, (first + 1 + l.random.IntN(len(l.players)-1)) % len(l.players)}
	c := events.Command{
		Kind: events.KindSeal, Match: "m" + strconv.Itoa(k), Number: 1,
		Scheme: l.config.Schemes[k%len(l.config.Schemes)], Rules: l.config.Rules,
		Players: &[2]string{"player" + strconv.Itoa(seated[0]), "player" + strconv.Itoa(seated[1])},
	}
	server := Server
	if l.config.Seal != nil {
		server = cmp.Or(l.config.Seal(k, &c), server)
	}
	e := game.CompleteSeal(&c, server, *c.Players, l.fill())
	for seat, player := range seated {
		if l.config.Signed && e.Seal.House != events.Some(events.Seat(seat)) {
			t.keys[seat] = l.players[player]
			e.Seal.Keys[seat] = events.Hex(t.keys[seat][ed25519.SeedSize:])
		}
	}
	l.Games = append(l.Games, e.I)
	return l.apply(t, e)
}

// command returns what a game's players, who choose at random, do next.
func (l *Log) command(t *table) events.Command {
	c := events.Command{Kind: t.Next(), Game: t.ID(), N: t.N()}
	switch onTurn := t.OnTurn(); {
	case t.Seal().Rules == events.RulesDice && t.N() > l.config.Rolls:
		c = events.Command{Kind: events.KindReveal, End: events.EndResign, Winner: new(events.Seat(l.random.IntN(2))), Points: new(1)}
	case t.MayDouble() && l.random.IntN(80) == 0:
		c.Kind, c.Seat, c.Action = events.KindCube, &onTurn.V, events.ActionDouble
	case c.Kind == events.KindCube:
		c.Seat, c.Action = new(onTurn.V.Other()), events.ActionTake
		if l.random.IntN(4) == 0 {
			c.Action = events.ActionDrop
		}
	case c.Kind == events.KindContribution:
		seat := events.Seat(l.random.IntN(2))
		if !t.Contributes(seat) {
			seat = seat.Other()
		}
		c.Seat, c.Value = &seat, l.bytes(16)
		if key := t.keys[seat]; key != nil {
			c.Sig = dice.Sign(key, t.State(), seat, c.Value)
		}
	case c.Kind == events.KindMove:
		turn, _ := t.MoveDue()
		board := t.Board()
		c.N, c.Play = turn.N, new(events.Move)
		if plays := board.Plays(turn.Seat, turn.Dice); len(plays) > 0 {
			c.Play.Pairs = plays[l.random.IntN(len(plays))]
		}
	}
	return c
}

// apply logs a game's entry, and puts the game where it waits for its next.
func (l *Log) apply(t *table, e *events.Entry) error {
	if l.config.Cheat != nil {
		l.config.Cheat(e)
	}
	if err := l.write(e); err != nil {
		return err
	}
	var fault *events.Fault
	if e.Kind == events.KindSeal {
		t.Game, fault = game.Open(e, &l.Genesis.Genesis.Beacon)
	} else {
		fault = t.Apply(e, game.Trusting{})
	}
	switch {
	case fault != nil && l.config.Cheat == nil:
		return errors.Join(errors.New("logtest made a faulty entry"), fault)
	case e.Kind == events.KindReveal:
	case fault != nil:
		id, _ := e.GameID()
		return l.write(&events.Entry{Stamp: l.next, Kind: events.KindReveal, Game: id, Last: e.Hash, End: events.EndAbort})
	case t.PendingRound() != 0:
		l.waiting, l.named = append(l.waiting, t), e.Round
		if l.config.Witnessed {
			l.unwitnessed = cmp.Or(l.unwitnessed, e.T)
		}
	default:
		l.ready = append(l.ready, t)
	}
	return nil
}
