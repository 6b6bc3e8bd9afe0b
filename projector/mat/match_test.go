package mat_test

import (
	"math/rand/v2"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/internal/testenv"
)

// A match plays random games, and has only the fields of their entries that a transcript shows.
type match struct {
	random   *rand.Rand
	seal     events.Seal // of the next game
	crawford bool        // the Crawford game is still to come
	ends     []events.End

	games [][]*events.Entry
	score [2]int64 // of the players of seats 0 and 1 in game 1
}

// playMatch plays to a length, or 4 games for money. One game in three stops early, in one of ends.
func playMatch(seed uint64, length int, options []events.Option, ends ...events.End) *match {
	m := &match{random: rand.New(rand.NewPCG(seed, 0)), crawford: seed%4 != 0, ends: ends}
	players := [2]string{"ann:" + "0123456789abcdefghijklmnopqrstuvwxyz", "bob"}
	for n := int64(1); length == 0 && n <= 4 || max(m.score[0], m.score[1]) < int64(length); n++ {
		first := m.random.IntN(2) * min(int(n)-1, 1) // seats may change between games
		m.seal = events.Seal{
			Server: "club", Match: "m1", Number: n, Rules: events.RulesBackgammon, Length: length,
			Options: slices.Clone(options), Players: [2]string{players[first], players[1-first]},
		}
		if length > 0 {
			m.seal.Score = events.Some([2]int64{m.score[first], m.score[1-first]})
		}
		if m.crawford && length > 1 && slices.Contains(m.score[:], int64(length-1)) {
			m.crawford, m.seal.Options = false, append(m.seal.Options, events.OptionCrawford)
		}
		reveal := m.playGame()
		m.score[int(reveal.Winner.V)^first] += int64(reveal.Points)
	}
	return m
}

type table struct {
	*match
	entries []*events.Entry
	board   backgammon.Board
	cube    backgammon.Cube
	n       int
}

func (t *table) log(e events.Entry) *events.Entry {
	e.I, e.T, e.N = int64(len(t.entries)), 1_800_000_000_000, t.n
	t.entries = append(t.entries, &e)
	return &e
}

func (t *table) roll(seat events.Opt[events.Seat]) events.Dice {
	t.n++
	d := events.Dice{int8(1 + t.random.IntN(6)), int8(1 + t.random.IntN(6))}
	return t.log(events.Entry{Kind: events.KindRoll, Seat: seat, Dice: d}).Dice
}

func (m *match) playGame() *events.Entry {
	t := table{match: m, board: backgammon.Start()}
	t.log(events.Entry{Kind: events.KindSeal, Seal: new(m.seal)})
	end, winner, points := t.play()
	reveal := events.Entry{Kind: events.KindReveal, End: end}
	if end.HasWinner() {
		reveal.Winner, reveal.Points = events.Some(winner), points
	}
	t.log(reveal)
	m.games = append(m.games, t.entries)
	return &reveal
}

func (t *table) play() (events.End, events.Seat, int) {
	stop := -1 // the number of entries at which the game stops
	if len(t.ends) > 0 && t.random.IntN(3) == 0 {
		stop = 1 + t.random.IntN(6)*t.random.IntN(12)
	}
	stopped := func() bool { return stop > 0 && len(t.entries) >= stop }
	var seat events.Seat
	var d events.Dice
	for !stopped() && d.Double() {
		d = t.roll(events.Opt[events.Seat]{})
	}
	if d[1] > d[0] {
		seat = 1
	}
	if !stopped() && t.seal.Has(events.OptionReroll) {
		d = t.roll(events.Some(seat))
	}
	for !stopped() {
		var p events.Play
		if plays := t.board.Plays(seat, d); len(plays) > 0 {
			p = plays[t.random.IntN(len(plays))]
		}
		testenv.Must(0, t.board.Play(seat, d, p))
		t.log(events.Entry{Kind: events.KindMove, Seat: events.Some(seat), Play: p})
		if t.board.Won(seat) {
			if t.seal.Has(events.OptionJacoby) && !t.cube.Owner().Set {
				return events.EndBearoff, seat, 1
			}
			return events.EndBearoff, seat, t.board.Multiple(seat) * t.cube.Value()
		}
		if seat = seat.Other(); !stopped() && t.double(seat, stopped) {
			return events.EndDrop, seat, t.cube.Value()
		}
		if !stopped() {
			d = t.roll(events.Some(seat))
		}
	}
	return t.ends[t.random.IntN(len(t.ends))], events.Seat(t.random.IntN(2)), t.cube.Value() * (1 + t.random.IntN(2))
}

// double now and then has seat double, and reports whether that was dropped.
func (t *table) double(seat events.Seat, stopped func() bool) bool {
	if t.random.IntN(25) > 0 || t.cube.MayDouble(seat) != nil || t.seal.Has(events.OptionCrawford) {
		return false
	}
	t.log(events.Entry{Kind: events.KindCube, Seat: events.Some(seat), Action: events.ActionDouble})
	if stopped() {
		return false
	}
	answer := events.ActionTake
	switch luck := t.random.IntN(4); {
	case luck == 0:
		answer = events.ActionDrop
	case luck == 1 && t.seal.Length == 0:
		answer, t.cube = events.ActionBeaver, t.cube.Beaver(seat.Other())
	default:
		t.cube = t.cube.Take(seat.Other())
	}
	t.log(events.Entry{Kind: events.KindCube, Seat: events.Some(seat.Other()), Action: answer})
	return answer == events.ActionDrop
}
