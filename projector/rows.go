package projector

import (
	"strconv"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/projector/stats"
)

// A table is one of the schema rollbook_store that is filled by COPY.
type table int

// Those before tableCheckpoints hold the entries between a seal and its reveal.
const (
	tableContributions table = iota
	tableAnchors
	tableRolls
	tableMoves
	tableCubeActions
	tableLapses
	tableCheckpoints
	tableGames
	tableTallies
	tableCount
)

var tableNames = [tableCount]string{
	"contributions", "anchors", "rolls", "moves", "cube_actions", "lapses", "checkpoints", "games", "tallies",
}

// tables holds rows for each table, with the columns of migrations/00001_tables.sql.
type tables [tableCount]rows

// addStep adds the row of an entry between a seal and its reveal.
func (t *tables) addStep(e *events.Entry, chances stats.Chances) {
	begin := func(to table) *rows { return t[to].add().bigint(e.Game).bigint(e.I).time(e.T) }
	switch e.Kind {
	case events.KindContribution:
		begin(tableContributions).smallint(e.N).seat(e.Seat).positive(e.Round).
			boolean(e.ByServer).boolean(len(e.Sig) > 0).bytes(e.Value)
	case events.KindAnchor:
		begin(tableAnchors).smallint(e.N).integer(e.Round).bytes(e.Signature[:])
	case events.KindRoll:
		begin(tableRolls).smallint(e.N).seat(e.Seat).smallint(int(e.Dice[0])).smallint(int(e.Dice[1])).
			positive(packChances(chances)).bytesIf(e.Seed.Set, e.Seed.V[:]).bytesIf(e.Next.Set, e.Next.V[:])
	case events.KindMove:
		var text [len("25/24 ") * events.MaxSteps]byte
		begin(tableMoves).smallint(e.N).seat(e.Seat).bytes(appendPlay(text[:0], e.Play))
	case events.KindCube:
		begin(tableCubeActions).smallint(e.N).seat(e.Seat).text(string(e.Action))
	case events.KindLapse:
		begin(tableLapses)
	}
}

// packChances returns 0 where the position is not known. The view rollbook.rolls is its inverse.
func packChances(c stats.Chances) int64 {
	bits := int64(c.HitWays<<16 | c.EnterWays<<8)
	for place, set := range [...]bool{c.OnBar, c.Entered, c.CanHit, c.BearingOff, c.Known} {
		if set {
			bits |= 1 << place
		}
	}
	return bits
}

// appendPlay spells each step as it is logged: "25/22 6/0".
func appendPlay(text []byte, p events.Play) []byte {
	for i, step := range p.Steps() {
		if i > 0 {
			text = append(text, ' ')
		}
		text = append(strconv.AppendInt(text, int64(step.From), 10), '/')
		text = strconv.AppendInt(text, int64(step.To), 10)
	}
	return text
}

func (t *tables) addCheckpoint(e *events.Entry) error {
	c, err := trust.Peek(e.Checkpoint)
	if err == nil {
		t[tableCheckpoints].add().bigint(e.I).time(e.T).bigint(c.Size).bytes(c.Root[:]).bytes(c.Note)
	}
	return err
}

// addGame adds a game's row. The reveal is nil if there is none yet.
func (t *tables) addGame(g *verify.Game, sealed int64, reveal *events.Entry) {
	s := g.Seal
	r := t[tableGames].add().bigint(g.ID).time(sealed).text(s.Server).text(s.Match).bigint(s.Number).
		text(s.Players[0]).text(s.Players[1]).seat(s.House).texts(s.Tags[0]).texts(s.Tags[1]).bytes(s.Keys[0]).bytes(s.Keys[1]).
		text(string(s.Scheme)).text(string(s.Rules)).text(s.Variant).
		boolean(s.Has(events.OptionCrawford)).boolean(s.Has(events.OptionJacoby)).boolean(s.Has(events.OptionReroll)).
		seat(s.First).positive(int64(s.Length))
	if s.Score.Set {
		r.bigint(s.Score.V[0]).bigint(s.Score.V[1])
	} else {
		r.nulls(2)
	}
	r.text(string(s.Custody)).integer(s.TTL).bytes(s.Commitment[:]).
		text(string(g.Verdict)).text(g.Grade.String()).boolean(g.Late)
	if f := g.Fault; f != nil {
		r.text(string(f.Code)).bigint(f.Entry).text(f.Detail)
	} else {
		r.nulls(3)
	}
	if e := reveal; e != nil {
		r.time(e.T).bigint(e.I).text(string(e.End)).seat(e.Winner).positive(int64(e.Points)).bytes(e.Seed.V[:])
	} else {
		r.nulls(6)
	}
}

func (t *tables) addTally(g *openGame) {
	r := t[tableTallies].add().bigint(g.ID).bigint(g.rolls)
	if deadline, ok := g.observer.Deadline(); ok {
		r.time(deadline)
	} else {
		r.nulls(1)
	}
	r.text(g.labels).bytes(encodeTally(g.observer.Tally()))
}
