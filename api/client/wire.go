package client

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/rollbook/rollbook/events"
)

// appendCommand appends the JSON of a command that passed its Check.
func appendCommand(b []byte, c *events.Command) ([]byte, error) {
	grown, err := c.Append(b)
	switch size := len(grown) - len(b); {
	case err != nil:
		return nil, events.Refusef(events.CodeInvalid, "%v", err)
	case size > events.MaxCommandSize: // a larger one could have its whole array refused
		return nil, events.Refusef(events.CodeTooLarge, "the %s has %d bytes, and a command may have %d", c.Kind, size, events.MaxCommandSize)
	}
	return grown, nil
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
