package backgammon

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/rollbook/rollbook/events"
)

// ErrSyntax is wrapped by the error for text that is no move in any position.
var ErrSyntax = errors.New("not move text")

// NoMove is how the empty play is written.
const NoMove = "Cannot Move"

// Format writes a legal play step by step, in its own order, as in
// "bar/22* 6/off(2)". [Board.Parse] gives the same play back.
func (b *Board) Format(seat events.Seat, p events.Play) string {
	if p.Len() == 0 {
		return NoMove
	}
	var words []string
	after := *b
	for steps := p.Steps(); len(steps) > 0; {
		s := steps[0]
		word := stepName(s)
		if after.hits(seat, s) {
			word += "*"
		}
		times := 0
		for ; len(steps) > 0 && steps[0] == s; steps = steps[1:] {
			after.move(seat, s)
			times++
		}
		if times > 1 {
			word += fmt.Sprintf("(%d)", times)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func stepName(s events.Step) string { return pointName(s.From) + "/" + pointName(s.To) }

func pointName(point int8) string {
	switch point {
	case events.Bar:
		return "bar"
	case events.Off:
		return "off"
	}
	return strconv.Itoa(int(point))
}

// A leg is a checker's way between two points that the text names. It takes one die or more.
type leg struct {
	events.Step
	starred bool
}

// scan returns the legs of a move text. It keeps at most one more than any play has.
func scan(text string) ([]leg, error) {
	if strings.EqualFold(strings.TrimSpace(text), NoMove) {
		return nil, nil
	}
	legs := make([]leg, 0, events.MaxSteps+1)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		var ok bool
		if legs, ok = scanWord(legs, word); !ok {
			return nil, fmt.Errorf("%.24q is %w: write a move as in 24/18 13/11, bar/22* or 6/off(2)", word, ErrSyntax)
		}
	}
	return legs, nil
}

// scanWord appends the legs of a word such as 8/5*/3(2).
func scanWord(legs []leg, word string) ([]leg, bool) {
	path, times := word, 1
	if before, count, found := strings.Cut(word, "("); found {
		count = strings.TrimSuffix(count, "*")
		if len(count) != 2 || count[0] < '1' || count[0] > '0'+events.MaxSteps || count[1] != ')' {
			return nil, false
		}
		path, times = before, int(count[0]-'0')
	}
	start, rest, _ := strings.Cut(path, "/")
	for range times {
		from := scanPoint(start)
		for name := range strings.SplitSeq(rest, "/") {
			name, starred := strings.CutSuffix(name, "*")
			to := scanPoint(name)
			if from <= events.Off || to < events.Off || to == events.Bar {
				return nil, false
			}
			if len(legs) < cap(legs) {
				legs = append(legs, leg{events.Step{From: from, To: to}, starred})
			}
			from = to
		}
	}
	return legs, true
}

// scanPoint returns the point with a name, or -1.
func scanPoint(name string) int8 {
	switch {
	case strings.EqualFold(name, "bar"):
		return events.Bar
	case strings.EqualFold(name, "off"):
		return events.Off
	}
	point, err := strconv.ParseUint(name, 10, 8)
	if err != nil || point > events.Bar {
		return -1
	}
	return int8(point)
}
