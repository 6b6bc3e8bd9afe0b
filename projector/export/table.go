package export

import (
	"strings"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/projector/stats"
)

// A Table says what a row is.
type Table string

// The tables.
const (
	Entries Table = "entries" // each with its exact spelling, so that nothing is lost
	Rolls   Table = "rolls"   // each with who rolled it, and the chances of its position
	Games   Table = "games"   // in the order of their reveals, and then the open ones
)

// A game is what is kept of one until its reveal.
type game struct {
	*verify.Game
	sealed   int64
	rolls    int64
	observer stats.Observer
}

// A source is all that a row is made from. In the table of games, its entry is the
// reveal, or else empty.
type source struct {
	*events.Entry
	game    *game // nil for an entry of the log itself
	chances stats.Chances
	grade   verify.Grade
}

type column struct {
	name string
	kind kind
	of   func(*source) value
}

type layout struct {
	// takes is shown every entry, and reports whether it makes a row.
	takes   func(*source) bool
	columns []column
}

var layouts = map[Table]*layout{
	Entries: {
		func(*source) bool { return true },
		[]column{
			{"i", integer, func(s *source) value { return intValue(s.I) }},
			timeColumn,
			{"kind", text, func(s *source) value { return textValue(s.Kind) }},
			gameColumn, serverColumn, matchColumn, nColumn, seatColumn, playerColumn, dieColumn("die1", 0), dieColumn("die2", 1),
			{"entry", object, func(s *source) value { return bytesValue(s.Raw) }},
		},
	},
	Rolls: {
		func(s *source) bool {
			if s.game != nil {
				s.chances = s.game.observer.Observe(s.Entry, s.game.Game)
			}
			return s.Kind == events.KindRoll
		},
		[]column{
			gameColumn,
			{"entry", integer, func(s *source) value { return intValue(s.I) }},
			timeColumn, nColumn, seatColumn, dieColumn("die1", 0), dieColumn("die2", 1),
			{"opening", boolean, func(s *source) value { return boolValue(!s.Seat.Set) }},
			serverColumn, matchColumn, schemeColumn, playerColumn,
			ofSeat("opponent", text, func(s *events.Seal, seat events.Seat) value { return textValue(s.Players[seat.Other()]) }),
			ofSeat("house", boolean, func(s *events.Seal, seat events.Seat) value { return boolValue(s.House == events.Some(seat)) }),
			ofSeat("tags", text, tagsOf),
			{"on_bar", boolean, func(s *source) value { return only(s.chances.Known, boolValue(s.chances.OnBar)) }},
			{"enter_ways", integer, func(s *source) value { return only(s.chances.OnBar, intValue(s.chances.EnterWays)) }},
			{"entered", boolean, func(s *source) value { return only(s.chances.OnBar, boolValue(s.chances.Entered)) }},
			{"hit_ways", integer, func(s *source) value { return only(s.chances.Known, intValue(s.chances.HitWays)) }},
			{"can_hit", boolean, func(s *source) value { return only(s.chances.Known, boolValue(s.chances.CanHit)) }},
			{"bearing_off", boolean, func(s *source) value { return only(s.chances.Known, boolValue(s.chances.BearingOff)) }},
		},
	},
	Games: {
		func(s *source) bool {
			if s.Kind == events.KindRoll {
				s.game.rolls++
			}
			return s.Kind == events.KindReveal
		},
		[]column{
			gameColumn,
			{"sealed_at", timestamp, func(s *source) value { return intValue(s.game.sealed) }},
			serverColumn, matchColumn,
			ofSeal("number", integer, func(s *events.Seal) value { return intValue(s.Number) }),
			ofSeal("player0", text, func(s *events.Seal) value { return textValue(s.Players[0]) }),
			ofSeal("player1", text, func(s *events.Seal) value { return textValue(s.Players[1]) }),
			ofSeal("house", integer, func(s *events.Seal) value { return seatValue(s.House) }),
			ofSeal("tags0", text, func(s *events.Seal) value { return tagsOf(s, 0) }),
			ofSeal("tags1", text, func(s *events.Seal) value { return tagsOf(s, 1) }),
			schemeColumn,
			ofSeal("rules", text, func(s *events.Seal) value { return textValue(s.Rules) }),
			ofSeal("custody", text, func(s *events.Seal) value { return textValue(s.Custody) }),
			ofSeal("length", integer, func(s *events.Seal) value { return positive(s.Length) }),
			ofSeal("score0", integer, func(s *events.Seal) value { return only(s.Score.Set, intValue(s.Score.V[0])) }),
			ofSeal("score1", integer, func(s *events.Seal) value { return only(s.Score.Set, intValue(s.Score.V[1])) }),
			{"rolls", integer, func(s *source) value { return intValue(s.game.rolls) }},
			{"verdict", text, func(s *source) value { return textValue(s.game.Verdict) }},
			{"precedence", text, func(s *source) value { return textValue(s.grade.String()) }},
			ofFault("fault", text, func(f *events.Fault) value { return textValue(f.Code) }),
			ofFault("fault_entry", integer, func(f *events.Fault) value { return intValue(f.Entry) }),
			{"ended_at", timestamp, func(s *source) value { return only(s.End != "", intValue(s.T)) }},
			{"ending", text, func(s *source) value { return textValue(s.End) }},
			{"winner", integer, func(s *source) value { return seatValue(s.Winner) }},
			{"points", integer, func(s *source) value { return positive(s.Points) }},
			{"late", boolean, func(s *source) value { return boolValue(s.game.Late) }},
		},
	},
}

var (
	timeColumn   = column{"time", timestamp, func(s *source) value { return intValue(s.T) }}
	nColumn      = column{"n", integer, func(s *source) value { return positive(s.N) }}
	seatColumn   = column{"seat", integer, func(s *source) value { return seatValue(s.Seat) }}
	gameColumn   = ofGame("game", integer, func(s *source) value { return intValue(s.game.ID) })
	serverColumn = ofSeal("server", text, func(s *events.Seal) value { return textValue(s.Server) })
	matchColumn  = ofSeal("match", text, func(s *events.Seal) value { return textValue(s.Match) })
	schemeColumn = ofSeal("scheme", text, func(s *events.Seal) value { return textValue(s.Scheme) })
	playerColumn = ofSeat("player", text, func(s *events.Seal, seat events.Seat) value { return textValue(s.Players[seat]) })
)

func dieColumn(name string, die int) column {
	return column{name, integer, func(s *source) value { return positive(int(s.Dice[die])) }}
}

func tagsOf(s *events.Seal, seat events.Seat) value {
	return textValue(strings.Join(s.Tags[seat], " "))
}

// ofGame, ofSeal, ofSeat and ofFault return columns that are null for a row that has no such thing.
func ofGame(name string, k kind, of func(*source) value) column {
	return column{name, k, func(s *source) value {
		if s.game == nil {
			return null
		}
		return of(s)
	}}
}

func ofSeal(name string, k kind, of func(*events.Seal) value) column {
	return ofGame(name, k, func(s *source) value { return of(s.game.Seal) })
}

func ofSeat(name string, k kind, of func(*events.Seal, events.Seat) value) column {
	return ofGame(name, k, func(s *source) value { return only(s.Seat.Set, of(s.game.Seal, s.Seat.V)) })
}

func ofFault(name string, k kind, of func(*events.Fault) value) column {
	return ofGame(name, k, func(s *source) value {
		if s.game.Fault == nil {
			return null
		}
		return of(s.game.Fault)
	})
}
