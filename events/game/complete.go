package game

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/events/dice"
)

// A Fill is what a ledger brings to a command. One serves one log's history, and one goroutine.
type Fill struct {
	events.Stamp // of the entry to be
	// Round is the one to name, should the command complete an anchored draw.
	// If it is 0, such a command is refused as unavailable.
	Round int64
	// Deal returns the ledger's seed for the commitment in the entry with a stamp.
	Deal func(events.Stamp) events.Seed

	cups map[int64]dice.Cup // by game
}

// CompleteSeal returns the entry that a seal command asks for, under the
// players' public names. Like [Game.Complete], it needs a command that passed
// its Check, and leaves the entry to be spelled and judged.
func CompleteSeal(c *events.Command, server string, players [2]string, f *Fill) *events.Entry {
	s := &events.Seal{
		Server:  server,
		Match:   c.Match,
		Number:  c.Number,
		Scheme:  cmp.Or(c.Scheme, events.SchemeSealed),
		Rules:   cmp.Or(c.Rules, events.RulesBackgammon),
		Variant: c.Variant,
		Options: slices.Sorted(slices.Values(c.Options)),
		First:   events.OptOf(c.First),
		Length:  orZero(c.Length),
		Score:   events.OptOf(c.Score),
		Players: players,
		Keys:    orZero(c.Keys),
		House:   events.OptOf(c.House),
		Tags:    orZero(c.Tags),
		TTL:     orZero(c.TTL),
	}
	if scheme, known := schemes[s.Scheme]; known && c.TTL == nil {
		s.TTL = scheme.ttl
	}
	if c.Commitment != nil {
		s.Custody, s.Commitment = events.CustodyServer, *c.Commitment
	} else {
		s.Custody, s.Commitment = events.CustodyLedger, dice.Commit(f.Deal(f.Stamp))
	}
	return &events.Entry{Stamp: f.Stamp, Kind: events.KindSeal, Seal: s}
}

func orZero[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// Step returns the start of the game's next entry.
func (g *Game) Step(kind events.Kind, at events.Stamp) *events.Entry {
	return &events.Entry{Stamp: at, Kind: kind, Game: g.id, Last: g.last.Hash}
}

// Complete returns the entry that a command asks for, which passed its Check.
// That entry has yet to be spelled, which checks its ranges, and applied, which
// checks the rules. It may hold a seed that is not due: if either step fails,
// nobody may see it.
func (g *Game) Complete(c *events.Command, f *Fill) (*events.Entry, *events.Refusal) {
	if g.seal.Custody == events.CustodyLedger && (c.Dice != nil || c.Seed != nil || c.Next != nil) {
		return nil, g.refuse(events.CodeInvalid, "the ledger holds its seeds, so leave out dice, seed and next")
	}
	e := g.Step(c.Kind, f.Stamp)
	e.N, e.Seat, e.Action = c.N, events.OptOf(c.Seat), c.Action
	var refusal *events.Refusal
	switch c.Kind {
	case events.KindContribution:
		refusal = g.completeContribution(e, c, f)
	case events.KindRoll:
		refusal = g.completeRoll(e, c, f)
	case events.KindMove:
		refusal = g.completeMove(e, c)
	case events.KindReveal:
		refusal = g.completeReveal(e, c, f)
	}
	if refusal != nil {
		return nil, refusal
	}
	return e, nil
}

func (g *Game) refuse(code events.Code, format string, args ...any) *events.Refusal {
	return events.Refusef(code, "game %d: "+format, append([]any{g.id}, args...)...)
}

func (g *Game) completeContribution(e *events.Entry, c *events.Command, f *Fill) *events.Refusal {
	e.Value, e.ByServer, e.Sig = c.Value, c.By == events.ByServer, c.Sig
	if e.Value == nil {
		// Derived, so that a repeat of the command gives the same entry.
		value := dice.Commit(f.Deal(f.Stamp))
		e.Value = value[:]
	}
	awaited := g.Next() == events.KindContribution && e.N == g.n &&
		(e.Seat.V == 0 || e.Seat.V == 1) && g.draw.awaited[e.Seat.V]
	if !awaited || !g.namesRound(e) {
		return nil
	}
	if e.Round = f.Round; e.Round == 0 {
		return g.refuse(events.CodeUnavailable, "the ledger has no fresh drand beacon, so it cannot name a round for this draw; try again")
	}
	return nil
}

func (g *Game) completeRoll(e *events.Entry, c *events.Command, f *Fill) *events.Refusal {
	if !e.Seat.Set {
		e.Seat = g.turn
	}
	switch {
	case g.seal.Custody == events.CustodyServer && c.Dice == nil:
		return g.refuse(events.CodeInvalid, "the game server holds its seeds, so a roll needs dice")
	case g.PendingRound() != 0 && e.N == g.n:
		return g.refuse(events.CodeAnchorPending, "roll %d waits for drand round %d; try again", e.N, g.draw.round)
	case g.seal.Custody == events.CustodyServer:
		e.Dice, e.Seed, e.Next = *c.Dice, events.OptOf(c.Seed), events.OptOf(c.Next)
		return nil
	}
	switch draw := g.Draw(); {
	case g.scheme.perRoll:
		seed := f.Deal(g.draw.carrier)
		e.Dice, e.Seed, e.Next = draw.Roll(seed, g.n), events.Some(seed), events.Some(dice.Commit(f.Deal(f.Stamp)))
	case g.draw.complete():
		e.Dice = f.cup(g).Roll(g.n)
	default:
		e.Dice = events.Dice{1, 1} // any will do: the roll is out of order
	}
	return nil
}

// mostCups bounds a Fill's memory.
const mostCups = 8192

// cup returns that of a sealed game's complete draw. Mixing one costs twice what a roll does.
func (f *Fill) cup(g *Game) dice.Cup {
	if cup, ok := f.cups[g.id]; ok {
		return cup
	}
	if f.cups == nil || len(f.cups) == mostCups {
		f.cups = map[int64]dice.Cup{}
	}
	draw := g.Draw()
	f.cups[g.id] = draw.Cup(f.Deal(g.draw.carrier))
	return f.cups[g.id]
}

func (g *Game) completeMove(e *events.Entry, c *events.Command) *events.Refusal {
	turn := g.due.V
	if !e.Seat.Set {
		e.Seat = events.Some(turn.Seat)
	}
	e.Play = c.Play.Pairs
	// Text has a meaning only for the move that is due. Any other is out of order, whatever it says.
	if c.Play.Text == "" || g.Next() != events.KindMove || e.N != turn.N || e.Seat.V != turn.Seat {
		return nil
	}
	var err error
	if e.Play, err = g.board.Parse(turn.Seat, turn.Dice, c.Play.Text); err == nil {
		return nil
	}
	code := events.CodeRules
	if errors.Is(err, backgammon.ErrSyntax) {
		code = events.CodeInvalid
	}
	return g.refuse(code, "seat %d cannot play %q with roll %d, %v: %v", turn.Seat, c.Play.Text, turn.N, turn.Dice, err)
}

func (g *Game) completeReveal(e *events.Entry, c *events.Command, f *Fill) *events.Refusal {
	e.End = cmp.Or(c.End, g.result.End)
	e.Winner, e.Points = events.OptOf(c.Winner), orZero(c.Points)
	if e.End.HasWinner() {
		e.Winner, e.Points = cmp.Or(e.Winner, g.result.Winner), cmp.Or(e.Points, g.result.Points)
	}
	switch {
	case e.End == "":
		return g.refuse(events.CodeInvalid, "play has not decided it, so its reveal needs an end, one of %v", events.Ends)
	case g.seal.Custody == events.CustodyLedger:
		e.Seed = events.Some(f.Deal(g.draw.carrier))
	case c.Seed == nil:
		return g.refuse(events.CodeInvalid, "the game server holds its seeds, so its reveal needs the seed of the newest commitment")
	default:
		e.Seed = events.Some(*c.Seed)
	}
	return nil
}
