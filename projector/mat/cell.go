package mat

import (
	"strings"

	"github.com/rollbook/rollbook/events"
)

// A verb is what a cell of a transcript says.
type verb int8

const (
	unknown verb = iota
	rolls
	cubes
	wins
	loses
	remark // known, and of no account
)

// A cell is one column of one line.
type cell struct {
	verb   verb
	dice   events.Dice
	action events.Action
	text   string // what follows its first word; all of it if the verb is unknown
}

// starters are the words other than dice with which a cell starts.
var starters = map[string]cell{
	"doubles":  {verb: cubes, action: events.ActionDouble},
	"takes":    {verb: cubes, action: events.ActionTake},
	"accepts":  {verb: cubes, action: events.ActionTake},
	"drops":    {verb: cubes, action: events.ActionDrop},
	"passes":   {verb: cubes, action: events.ActionDrop},
	"rejects":  {verb: cubes, action: events.ActionDrop},
	"beavers":  {verb: cubes, action: events.ActionBeaver},
	"raccoons": {verb: cubes, action: events.ActionBeaver},
	"wins":     {verb: wins},
	"loses":    {verb: loses},
	"losses":   {verb: loses},
	"resigns":  {verb: remark},
}

// startCell returns the cell that a word starts, if it starts one.
func startCell(word string) (cell, bool) {
	isDie := func(c byte) bool { return c >= '1' && c <= '6' }
	if len(word) >= 3 && isDie(word[0]) && isDie(word[1]) && word[2] == ':' && !isTime(word) {
		return cell{verb: rolls, dice: events.Dice{int8(word[0] - '0'), int8(word[1] - '0')}, text: word[3:]}, true
	}
	c, ok := starters[strings.ToLower(word)]
	return c, ok
}

// isTime tells 12:45 from a roll with no space before its move, as in 31:8/5.
func isTime(word string) bool {
	return len(word) > 3 && word[3] >= '0' && word[3] <= '9' && !strings.Contains(word, "/")
}

// splitCells cuts text before each word that starts a cell. It does not look
// into the brackets of "Illegal play (…)", which hold the players' names.
func splitCells(text string) []cell {
	var cells []cell
	var words []string
	finish := func() {
		if len(cells) > 0 {
			cells[len(cells)-1].text = strings.TrimSpace(strings.Join(words, " "))
		}
	}
	bracketed := false
	for word := range strings.FieldsSeq(text) {
		if c, starts := startCell(word); starts && !bracketed {
			finish()
			cells, words = append(cells, c), append(words[:0], c.text)
			continue
		}
		if len(cells) == 0 {
			cells = append(cells, cell{})
		}
		words = append(words, word)
		bracketed = (bracketed || word[0] == '(') && !strings.Contains(word, ")")
	}
	finish()
	return cells
}
