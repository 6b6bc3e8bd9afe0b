package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/rollbook/rollbook/events"
)

// A call that fails gives an [*events.Refusal], which means that the ledger said
// no, or its context's error, or one of these. After anything but a refusal the
// step may or may not be in the log: make the same call again.
var (
	ErrUnanswered = errors.New("the ledger did not answer")
	ErrClosed     = errors.New("the client is closed")
)

// A lostError is a try that brought no answer of the ledger's.
type lostError struct {
	error
	retryAfter time.Duration // as a proxy asked
}

func (e *lostError) Unwrap() error { return e.error }

func lost(err error) error { return &lostError{error: err} }

// pause reports whether a try is worth repeating, and how soon that is allowed.
func pause(err error) (least time.Duration, again bool) {
	if e, ok := errors.AsType[*lostError](err); ok {
		return e.retryAfter, true
	}
	if r, ok := errors.AsType[*events.Refusal](err); ok {
		// A command is skipped for the fault of another call that shared its array.
		return time.Duration(r.RetryAfter) * time.Second, r.Temporary() || r.Code == events.CodeSkipped
	}
	return 0, false
}

// retry calls try until it succeeds, fails for good, or patience runs out.
func (c *Client) retry(ctx context.Context, try func() error) error {
	if err := c.stopped(ctx); err != nil {
		return err
	}
	err := try()
	if err == nil {
		return nil
	}
	deadline := time.Now().Add(c.patience)
	delays := backoff.ExponentialBackOff{
		InitialInterval: 20 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 2 * time.Second,
	}
	for ; err != nil; err = try() {
		if stop := c.stopped(ctx); stop != nil {
			return stop
		}
		least, again := pause(err)
		if !again {
			return err
		}
		delay := least + delays.NextBackOff()
		if time.Until(deadline) < delay {
			// Not wrapped: an earlier try may have got through, so this is no refusal.
			return fmt.Errorf("%w for %v: %s", ErrUnanswered, c.patience, err.Error())
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return fmt.Errorf("%w, after: %s", ctx.Err(), err.Error())
		case <-c.life.Done():
			return ErrClosed
		}
	}
	return nil
}

func (c *Client) stopped(ctx context.Context) error {
	if c.life.Err() != nil {
		return ErrClosed
	}
	return ctx.Err()
}
