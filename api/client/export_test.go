package client

import (
	"context"
	"errors"
)

// A Try sends one request to the ledger, and returns its answer.
type Try func(context.Context) ([]byte, error)

// ErrDropped is how an intercepted try reports an answer that never came.
var ErrDropped = lost(errors.New("the answer was dropped"))

// Intercept puts a test between a client that is idle and its transport.
// A request is a body, or else a path.
func (c *Client) Intercept(between func(ctx context.Context, request string, try Try) ([]byte, error)) {
	c.transport = intercepted{c.transport, between}
}

type intercepted struct {
	transport
	between func(context.Context, string, Try) ([]byte, error)
}

func (t intercepted) post(ctx context.Context, to route, body []byte) ([]byte, error) {
	return t.between(ctx, string(body), func(ctx context.Context) ([]byte, error) { return t.transport.post(ctx, to, body) })
}

func (t intercepted) get(ctx context.Context, path string) ([]byte, error) {
	return t.between(ctx, path, func(ctx context.Context) ([]byte, error) { return t.transport.get(ctx, path) })
}
