package mat

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rollbook/rollbook/events"
)

// MaxSize is the most text that a transcript may have, in bytes: about a million rolls.
const MaxSize = 32 << 20

// ErrNoGames is the error for a file that is no transcript.
var ErrNoGames = errors.New(`it is not a .mat transcript: it has no line such as "Game 1"`)

var (
	headerLine = regexp.MustCompile(`^;\s*\[(Site|EventDate)\s+"(.*)"\s*\]`)
	gameLine   = regexp.MustCompile(`(?i)^game\s+(\d{1,15})$`)
	lengthLine = regexp.MustCompile(`(?i)^\d+\s+point\s+match`)
	// A name may be empty, or have spaces and colons in it.
	scoreLine = regexp.MustCompile(`^(.*?)\s*:\s*(\d{1,15})\s+([^\s:].*?)??\s*:\s*(\d{1,15})$`)
)

// Read returns the games of a transcript, or of several in one file. It takes
// any line ends, and UTF-8 or, after a byte order mark, UTF-16. It does not
// judge moves: see [Game.Turns].
func Read(r io.Reader) ([]*Game, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > MaxSize:
		return nil, fmt.Errorf("a transcript may have at most %d MiB; split it between games", MaxSize>>20)
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is not a .mat transcript: it is binary, or UTF-16 with no byte order mark; save it as UTF-8 text")
	}
	var p parser
	for line := range strings.Lines(plainText.Replace(string(text))) {
		p.line++
		p.read(line)
	}
	if len(p.games) == 0 {
		return nil, ErrNoGames
	}
	return p.games, nil
}

// plainText gives every line one kind of end and of space. A byte order mark
// stands in mid-text where files were joined.
var plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "        ", "\u00a0", " ", "\ufeff", "", "\x1a", "")

type parser struct {
	games []*Game
	line  int

	site   string
	date   time.Time
	game   *Game // nil between matches
	scored bool  // the game's score line is past
}

func (p *parser) read(line string) {
	trimmed := strings.TrimSpace(line)
	if cells, numbered := cutMoveNumber(line); numbered && p.game != nil {
		p.readCells(cells, true)
		return
	}
	if trimmed == "" || p.readScore(trimmed) {
		return
	}
	if m := gameLine.FindStringSubmatch(trimmed); m != nil {
		p.game, p.scored = &Game{Site: p.site, Date: p.date, Number: number(m[1])}, false
		p.games = append(p.games, p.game)
		return
	}
	switch {
	case trimmed[0] == ';' || trimmed[0] == '#':
		p.readHeader(trimmed)
	case lengthLine.MatchString(trimmed):
		p.endMatch()
	case p.game != nil:
		p.readCells(line, false)
	}
}

// endMatch keeps one match's header from passing for the next one's.
func (p *parser) endMatch() {
	if p.game != nil {
		p.game, p.site, p.date = nil, "", time.Time{}
	}
}

func (p *parser) readHeader(line string) {
	m := headerLine.FindStringSubmatch(line)
	if m == nil {
		return
	}
	if p.game != nil && (len(p.game.Steps) > 0 || p.game.Winner.Set) {
		p.endMatch()
	}
	if m[1] == "Site" {
		p.site = m[2]
	} else {
		p.date, _ = time.Parse(dateLayout, strings.ReplaceAll(m[2], "-", ".")) // any other form is no date
	}
}

const dateLayout = "2006.01.02"

func (p *parser) readScore(line string) bool {
	if p.game == nil || p.scored {
		return false
	}
	m := scoreLine.FindStringSubmatch(line)
	if m != nil {
		p.game.Players, p.game.Score = [2]string{m[1], m[3]}, [2]int64{number(m[2]), number(m[4])}
		p.scored = true
	}
	return m != nil
}

// number returns the value of digits, or 0.
func number(digits string) int64 {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// cutMoveNumber returns what follows the "12)" that starts a line.
func cutMoveNumber(line string) (string, bool) {
	digits := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(digits, "0123456789")
	cells, found := strings.CutPrefix(rest, ")")
	return cells, found && len(rest) < len(digits)
}

// rightColumn is the least indent of the right column. Programs put it between 25 and 40.
const rightColumn = 16

// readCells reads a line's two columns. A long move may leave one space between
// them, so only a cell that stands alone is placed by its indent.
func (p *parser) readCells(text string, numbered bool) {
	cells := splitCells(text)
	if len(cells) > 0 && cells[0].verb == unknown && !numbered {
		return // a remark, even if somebody wins or doubles in it
	}
	indent := len(text) - len(strings.TrimLeft(text, " "))
	for i, c := range cells {
		seat := events.Seat(min(i, 1))
		if len(cells) == 1 && indent >= rightColumn {
			seat = 1
		}
		switch step := (Step{Line: p.line, Seat: seat, Dice: c.dice, Action: c.action, Text: c.text}); {
		case c.verb == wins || c.verb == loses:
			p.game.readResult(seat, c)
		case c.verb != remark:
			p.game.add(step)
			p.scored = true
		}
	}
}

func (g *Game) add(s Step) {
	// A lone first roll is the right column's if the left one rolls next, even where its indent was lost.
	if len(g.Steps) == 1 && s.Seat == 0 && g.Steps[0].Line != s.Line {
		g.Steps[0].Seat = 1
	}
	g.Steps = append(g.Steps, s)
}

func (g *Game) readResult(seat events.Seat, c cell) {
	if c.verb == loses {
		seat = seat.Other()
	}
	points, _, _ := strings.Cut(c.text, " ")
	g.Winner, g.Points = events.Some(seat), int(min(number(points), 1<<30))
}
