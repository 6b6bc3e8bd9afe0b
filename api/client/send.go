package client

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rollbook/rollbook/events"
)

// anchorWait is how long a ledger lets a roll wait for its anchor.
const anchorWait = 15 * time.Second

// Send makes one request and one try, for tools that do their own gathering and
// retrying. It returns an answer for each command. One command goes alone, not in
// an array, and its refusal is in its answer all the same.
func (c *Client) Send(ctx context.Context, list []events.Command) ([]events.Answer, error) {
	if len(list) == 0 {
		return nil, nil
	}
	array, err := appendArray(make([]byte, 0, 64*len(list)), list)
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.bound(ctx, c.timeout+anchorWait)
	defer cancel()
	if len(list) > 1 {
		body, err := c.transport.post(ctx, commands, array)
		if err != nil {
			return nil, err
		}
		return decodeAnswers(body, len(list))
	}
	body, err := c.transport.post(ctx, commands, array[1:len(array)-1])
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		return []events.Answer{{Error: refusal}}, nil
	}
	if err != nil {
		return nil, err
	}
	return decodeAnswers(slices.Concat([]byte("["), bytes.TrimSpace(body), []byte("]")), 1)
}

func appendArray(b []byte, list []events.Command) (_ []byte, err error) {
	before := byte('[')
	for i := range list {
		if refusal := list[i].Check(); refusal != nil {
			return nil, refusal
		}
		if b, err = appendCommand(append(b, before), &list[i]); err != nil {
			return nil, err
		}
		before = ','
	}
	return append(b, ']'), nil
}
