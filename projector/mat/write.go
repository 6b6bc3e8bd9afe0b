package mat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/internal/prose"
)

// ErrNoMoves is the error for a match that a transcript cannot show.
var ErrNoMoves = errors.New(`the match has no game under the rules "backgammon", so it has no moves to write`)

// Write writes the transcript of a match, from the entries of each of its games,
// the seal first. It leaves out games under the rules dice, and cuts a failed
// game short at a move that cannot be made. The players keep the columns of
// their seats in the first game.
func Write(w io.Writer, match [][]*events.Entry) error {
	var games []loggedGame
	for _, entries := range match {
		if g := follow(entries); g.hasMoves() {
			games = append(games, g)
		}
	}
	if len(games) == 0 {
		return ErrNoMoves
	}
	out := writer{players: games[0].seal.Seal.Players}
	out.header(games)
	// GNU Backgammon complains of a game with no roll, so a comment stands for
	// it, unless the file would then have no game.
	played := slices.ContainsFunc(games, func(g loggedGame) bool { return len(g.steps) > 0 })
	for _, g := range games {
		if played && len(g.steps) == 0 {
			out.mention(&g)
		}
	}
	out.printf("\n %d point match\n", games[0].seal.Seal.Length)
	for _, g := range games {
		if !played || len(g.steps) > 0 {
			out.game(&g)
		} else if winner, points, won := g.winner(); won {
			out.score[out.columns(g.seal.Seal)[winner]] += int64(points)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

type writer struct {
	bytes.Buffer
	players [2]string // by column
	score   [2]int64  // by column

	row      int  // the number of the last line begun
	leftOnly bool // that line has no right column yet
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func (w *writer) header(games []loggedGame) {
	first := games[0].seal
	tag := func(name, value string) { w.printf("; [%s %q]\n", name, value) }
	flag := func(name string, on bool) { tag(name, map[bool]string{true: "On", false: "Off"}[on]) }
	tag("Site", first.Seal.Server)
	tag("Match ID", first.Seal.Match)
	tag("Player 1", shortName(w.players[0]))
	tag("Player 2", shortName(w.players[1]))
	tag("EventDate", time.UnixMilli(first.T).UTC().Format(dateLayout))
	tag("EventTime", time.UnixMilli(first.T).UTC().Format("15.04"))
	tag("Variation", "Backgammon")
	if first.Seal.Length == 0 {
		flag("Jacoby", first.Seal.Has(events.OptionJacoby))
		flag("Beaver", true)
	} else {
		flag("Crawford", keepsCrawford(games))
	}
	tag("CubeLimit", fmt.Sprint(backgammon.CubeLimit))
}

func (w *writer) mention(g *loggedGame) {
	w.printf("; Game %d has no roll", g.seal.Seal.Number)
	if winner, points, won := g.winner(); won {
		w.printf(", and gives %s %s", g.seal.Seal.Players[winner], prose.Count(points, "point"))
	}
	w.printf("\n")
}

// keepsCrawford reports whether the first game with a player at match point, if there is one, is the Crawford game.
func keepsCrawford(games []loggedGame) bool {
	i := slices.IndexFunc(games, func(g loggedGame) bool {
		s := g.seal.Seal
		return slices.Contains(s.Score.V[:], int64(s.Length-1))
	})
	return i < 0 || games[i].seal.Seal.Has(events.OptionCrawford)
}

// shortName returns a name that GNU Backgammon can read: it ends a name at a
// colon, and has room for 31 bytes. A long name keeps both its ends.
func shortName(name string) string {
	const most, tail = 31, 8
	if len(name) > most {
		name = name[:most-tail-1] + "~" + name[len(name)-tail:]
	}
	return strings.ReplaceAll(name, ":", "_")
}

// columns returns each seat's column, which is also each column's seat.
func (w *writer) columns(s *events.Seal) [2]events.Seat {
	if s.Players[0] == w.players[1] || s.Players[1] == w.players[0] {
		return [2]events.Seat{1, 0}
	}
	return [2]events.Seat{0, 1}
}

func (w *writer) game(g *loggedGame) {
	seal := g.seal.Seal
	column := w.columns(seal)
	if seal.Score.Set {
		w.score = [2]int64{seal.Score.V[column[0]], seal.Score.V[column[1]]}
	}
	side := func(c int) string { return fmt.Sprintf("%s : %d", shortName(seal.Players[column[c]]), w.score[c]) }
	w.printf("\n Game %d\n %-*s %s\n", seal.Number, numberWidth+cellWidth-1, side(0), side(1))

	w.row = 0
	var cube backgammon.Cube
	for i := range g.steps {
		s := &g.steps[i]
		switch s.Action {
		case events.ActionDouble:
			w.cell(column[s.seat], fmt.Sprintf(" Doubles => %d", 2*cube.Value()))
		case events.ActionTake:
			cube = cube.Take(s.seat)
			w.cell(column[s.seat], " Takes")
		case events.ActionBeaver:
			cube = cube.Beaver(s.seat)
			w.cell(column[s.seat], fmt.Sprintf(" Beavers => %d", cube.Value()))
			if i == len(g.steps)-1 {
				// GNU Backgammon lets the next roll settle a beaver, and would carry this one into the next game.
				w.cell(column[s.seat.Other()], " Takes")
			}
		case events.ActionDrop:
			w.cell(column[s.seat], " Drops")
		default:
			w.cell(column[s.seat], rollText(s))
		}
	}
	if winner, points, won := g.winner(); won {
		w.result(column[winner], points)
	}
	w.endRow()
}

// The widths of "  1) " and of the left column, which the longest move fits.
const (
	numberWidth = 5
	cellWidth   = 32
)

func (w *writer) cell(column events.Seat, text string) {
	if column == 1 && w.leftOnly {
		w.printf(" %s\n", text)
		w.leftOnly = false
		return
	}
	w.endRow()
	w.row++
	if column == 0 {
		w.printf("%3d) %-*s", w.row, cellWidth, text)
		w.leftOnly = true
	} else {
		w.printf("%3d) %*s %s\n", w.row, cellWidth, "", text)
	}
}

func (w *writer) endRow() {
	if w.leftOnly {
		w.Truncate(len(bytes.TrimRight(w.Bytes(), " ")))
		w.printf("\n")
		w.leftOnly = false
	}
}

func (w *writer) result(column events.Seat, points int) {
	w.score[column] += int64(points)
	text := " Wins " + prose.Count(points, "point")
	if column == 1 && w.leftOnly {
		w.cell(column, text) // on a line of its own, GNU Backgammon would count it a second time after a drop
		return
	}
	w.endRow()
	w.printf("%*s%s\n", numberWidth+int(column)*(cellWidth+1), "", text)
}

// rollText writes each step by itself, with 25 for the bar and 0 for off, which every program reads.
func rollText(s *loggedStep) string {
	d := highFirst(s.Dice)
	text := fmt.Appendf(nil, "%d%d:", d[0], d[1])
	if s.move == nil {
		return string(text) + " ????"
	}
	var landed [events.Bar]bool
	for _, step := range s.move.Play.Steps() {
		text = fmt.Appendf(text, " %d/%d", step.From, step.To)
		if step.To != events.Off && !landed[step.To] && s.before.Against(s.seat, step.To) == 1 {
			text = append(text, '*')
		}
		landed[step.To] = true
	}
	return string(text)
}
