package client

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
)

// appendCommand appends the JSON of a command that passed its Check. Plain rolls
// and moves are nearly all of a server's traffic, so they skip reflection.
func appendCommand(b []byte, c *events.Command) ([]byte, error) {
	plainRoll := c.Kind == events.KindRoll && c.Seed == nil && c.Next == nil
	plainMove := c.Kind == events.KindMove && c.Play.Text == ""
	if !plainRoll && !plainMove {
		return appendAnyCommand(b, *c)
	}
	b = append(append(b, `{"kind":"`...), c.Kind...)
	b = strconv.AppendInt(append(b, `","game":`...), c.Game, 10)
	b = strconv.AppendInt(append(b, `,"n":`...), int64(c.N), 10)
	if c.Seat != nil {
		b = strconv.AppendInt(append(b, `,"seat":`...), int64(*c.Seat), 10)
	}
	if c.Dice != nil {
		b = appendPair(append(b, `,"dice":`...), c.Dice[0], c.Dice[1])
	}
	if plainMove {
		b = append(b, `,"play":[`...)
		for i, step := range c.Play.Pairs.Steps() {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendPair(b, step.From, step.To)
		}
		b = append(b, ']')
	}
	return append(b, '}'), nil
}

func appendPair(b []byte, x, y int8) []byte {
	b = strconv.AppendInt(append(b, '['), int64(x), 10)
	return append(strconv.AppendInt(append(b, ','), int64(y), 10), ']')
}

// appendAnyCommand takes a copy, so that only this way puts a command on the heap.
func appendAnyCommand(b []byte, c events.Command) ([]byte, error) {
	text, err := json.Marshal(&c)
	switch {
	case err != nil:
		return nil, events.Refusef(events.CodeInvalid, "%v", err)
	case len(text) > events.MaxEntrySize: // it would have its whole array refused
		return nil, events.Refusef(events.CodeTooLarge, "the %s has %d bytes, and no entry more than %d", c.Kind, len(text), events.MaxEntrySize)
	}
	return append(b, text...), nil
}

// decodeAnswers reads the answer to an array of size commands. Each has an entry or an error.
func decodeAnswers(body []byte, size int) ([]events.Answer, error) {
	answers, ok := cutAnswers(body, size)
	if !ok {
		if err := decode(body, &answers); err != nil {
			return nil, err
		}
	}
	if len(answers) != size {
		return nil, lost(fmt.Errorf("%d commands got %d answers", size, len(answers)))
	}
	if slices.ContainsFunc(answers, func(a events.Answer) bool { return a.Entry == nil && a.Error == nil }) {
		return nil, lost(errors.New("an answer has neither entry nor error"))
	}
	return answers, nil
}

// cutAnswers reads entries as a ledger spells them, in one pass. It reports false
// for anything else, such as an array that holds a refusal.
func cutAnswers(body []byte, size int) ([]events.Answer, bool) {
	answers := make([]events.Answer, 0, size)
	for start := `[{"entry":`; ; start = `},{"entry":` {
		var a events.Answer
		if a.Entry, body = cutEntry(body, start); a.Entry == nil {
			break
		}
		a.Anchor, body = cutEntry(body, `,"anchor":`)
		answers = append(answers, a)
	}
	if string(bytes.TrimSpace(body)) != "}]" {
		return nil, false
	}
	return answers, true
}

// cutEntry reads start and an entry of a game, which ends at its first closing
// brace. If they are not there, it returns nil and body.
func cutEntry(body []byte, start string) (*events.Entry, []byte) {
	rest, ok := bytes.CutPrefix(body, []byte(start))
	if !ok {
		return nil, body
	}
	end := bytes.IndexByte(rest, '}') + 1
	e, err := events.Parse(bytes.Clone(rest[:end])) // a long game must not keep whole arrays alive
	if err != nil {
		return nil, body
	}
	return e, rest[end:]
}
